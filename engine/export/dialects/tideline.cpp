// Tideline's own: each definition as it was written, with what a session or this computer supplied for it.
#include "catalog/saved_form.h"
#include "core/spelling.h"
#include "export/dialects/dialects.h"
#include "export/dialects/recreation.h"
#include "expr/scalars/quoting.h"
#include "sql/ddl/table_text.h"
#include "sql/parser/lexer.h"

namespace tideline::exporting {

namespace {

using sql::parser::Token;

std::vector<Token> tokens_of(std::string_view text) {
    std::vector<Token> tokens;
    for (sql::parser::Lexer lexer(text); const auto token = lexer.next();) tokens.push_back(*token);
    return tokens;
}

/// A stored secret's key means nothing elsewhere, and a replication slot serves only one source.
std::string portable_definition(const Object& object) {
    const std::vector<Token> tokens = tokens_of(object.definition);
    std::string text;
    const char* copied = object.definition.data();
    const auto replace = [&](const char* start, const char* end, const std::string& replacement) {
        text.append(copied, start).append(replacement);
        copied = end;
    };
    const auto end_of = [&](std::size_t token) { return tokens[token].start + tokens[token].length; };
    for (std::size_t i = 4; i + 1 < tokens.size(); ++i) {
        const Token& name = tokens[i - 1];
        if (tokens[i + 1].kind != Token::Kind::String || !tokens[i].is_any({"secret", "="})) continue;
        if (tokens[i].is("secret")) {
            // A subscribe key is the one that is not an option.
            replace(tokens[i].start, end_of(i + 1),
                    (name.is("key") ? "" : "= ") + quote_literal(placeholder(object, name.text())));
        } else if (name.is("slot") && tokens[i - 2].is(",")) {
            replace(tokens[i - 2].start, end_of(i + 1), "");
        } else if (name.is("slot")) {
            const bool is_alone = tokens.at(i + 2).is(")");
            replace(is_alone ? end_of(i - 4) : name.start, is_alone ? end_of(i + 2) : tokens.at(i + 3).start,
                    "");
        }
    }
    return text.append(copied);
}

/// Nothing for the main cluster, while it is as every workspace starts with it.
std::string cluster_statements(const catalog::Catalog& catalog, const catalog::Cluster& cluster) {
    const std::vector<const catalog::Replica*> replicas = catalog.replicas_of(cluster.name);
    if (cluster.name == catalog::kMainCluster && cluster.sizing == catalog::Sizing() &&
        replicas.size() == 1 && replicas.front()->sizing == catalog::Sizing())
        return {};
    std::string text = catalog::definition_of(cluster).sql + ";\n";
    for (const catalog::Replica* replica : replicas) text += catalog::definition_of(*replica).sql + ";\n";
    return text;
}

/// A table is written afresh if it names others, which may not exist yet.
std::string own_statements(const Object& object, const catalog::Catalog& catalog) {
    if (object.is<catalog::Sequence>()) return unowned_sequence(object);
    if (!object.is<catalog::Table>() || object.links().empty())
        return qualified_definition(object, object.definition, catalog) + ";\n";
    sql::TableText text(object, catalog);
    text.partition.reset();
    std::erase_if(text.constraints, [](const sql::TableText::Constraint& each) {
        return each.kind == ast::Constraint::Kind::ForeignKey;
    });
    return qualified_definition(object, text.to_sql(), catalog) + ";\n" + attachment(object);
}

class TidelineWriter {
public:
    explicit TidelineWriter(Job& job) : job_(job) {}

    std::string containers() const {
        std::string text;
        for (const std::string& schema : job_.schemas())
            text += fmt::format("CREATE SCHEMA {};\n", expr::quote_name_if_needed(schema));
        const auto is_used = [&](const std::string& name, std::string Object::* member) {
            return job_.covers_everything() || std::ranges::count(job_.objects(), name, member) > 0;
        };
        for (const auto* timeline : job_.catalog().all<catalog::Timeline>()) {
            if (catalog::is_saved(*timeline) && is_used(timeline->name, &Object::timeline))
                text += catalog::definition_of(*timeline).sql + ";\n";
        }
        for (const auto* cluster : job_.catalog().all<catalog::Cluster>()) {
            if (catalog::is_saved(*cluster) && is_used(cluster->name, &Object::cluster))
                text += cluster_statements(job_.catalog(), *cluster);
        }
        return text.empty() ? "" : "\n" + text;
    }

    std::string write(const Object& object) {
        const bool is_connector = object.kind() == Kind::Source || object.kind() == Kind::Sink;
        if (object.is_part()) return {};
        std::string text;
        if (!object.cluster.empty() && object.cluster != catalog::kIntrospectionCluster &&
            std::exchange(cluster_, object.cluster) != object.cluster)
            text += fmt::format("SET cluster = {};\n", quote_literal(object.cluster));
        if (object.is<catalog::View>() &&
            std::exchange(recursion_limit_, object.recursion_limit) != object.recursion_limit)
            text += fmt::format("SET max_recursive_iterations = {};\n", object.recursion_limit);
        if (const std::string zone = object.time_zone.empty() ? "UTC" : object.time_zone;
            std::exchange(zone_, zone) != zone)
            text += fmt::format("SET timezone = {};\n", quote_literal(zone));
        const std::string comments = comment_statements(object, object.kind());
        if (!is_connector) return text + own_statements(object, job_.catalog()) + comments;

        if (object.kind() == Kind::Sink &&
            std::holds_alternative<ast::FileDestination>(Definition<ast::CreateSink>(object)->destination))
            job_.caution("its file", "A new sink starts from a snapshot, and is refused a file that exists.");
        std::string definition = portable_definition(object);
        // Its indexes follow as objects of their own, if they are still there.
        if (const Token second = tokens_of(definition).at(1); second.is("materialized"))
            definition.erase(second.start - definition.data(), second.length + 1);
        return text + qualified_definition(object, definition, job_.catalog()) + ";\n" + comments;
    }

    std::string ending() const {
        return closing_statements(job_) + (zone_ == "UTC" ? "" : "\nRESET timezone;\n");
    }

private:
    Job& job_;
    std::string cluster_ = "main";
    std::string zone_ = "UTC";
    Word recursion_limit_ = sql::OptimizerSettings().max_recursive_iterations;
};

}  // namespace

std::vector<File> write_tideline(Job& job) {
    job.keep_event_time();
    TidelineWriter writer(job);
    const std::string head =
        comment("Tideline definitions, with no rows. Fill in each secret, written as '<…>'.");
    const std::string objects = job.script([&](const Object& object) { return writer.write(object); });
    return {{"tideline.sql", head + unchecked_bodies(job) + writer.containers() + objects + writer.ending()}};
}

}  // namespace tideline::exporting
