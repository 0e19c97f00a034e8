#include "export/dialects/common.h"

namespace tideline::exporting {

namespace {

std::string column_definition(Job& job, const Grammar& grammar, const Object& input, std::size_t place) {
    const auto& [name, type] = input.columns[place];
    const std::vector<bool>& not_null = input.constraints().not_null;
    const bool is_required = place < not_null.size() && not_null[place];
    std::string definition =
        fmt::format("{} {}{}", grammar.name(name), grammar.type(type), is_required ? " NOT NULL" : "");
    if (const std::string_view loss = grammar.loss(type); !loss.empty())
        job.caution(describe_column(input, place), std::string(loss));
    return definition;
}

}  // namespace

std::vector<std::string> column_definitions(Job& job, const Grammar& grammar, const Object& input) {
    if (input.columns.empty()) throw grammar.lacks("a table with no columns");
    std::vector<std::string> columns;
    columns.reserve(input.columns.size());
    for (std::size_t place = 0; place < input.columns.size(); ++place)
        columns.push_back(column_definition(job, grammar, input, place));
    return columns;
}

std::vector<std::string> definable_columns(Job& job, const Grammar& grammar, const Object& input) {
    std::vector<std::string> columns;
    for (std::size_t place = 0; place < input.columns.size(); ++place) {
        try {
            columns.push_back(column_definition(job, grammar, input, place));
        } catch (const Inexpressible& obstacle) {
            job.omit_column(input, place, obstacle.explanation);
        }
    }
    return columns.empty() ? column_definitions(job, grammar, input) : columns;
}

std::string listed(const std::vector<std::string>& items) {
    return enclosed(joined(items, ",\n"));
}

std::string schemas_and_objects(Job& job, const Grammar& grammar, const Job::Write& write) {
    std::string text;
    for (const std::string& schema : job.schemas()) {
        // Each object in a schema that cannot be named is reported.
        if (schema.find_first_of("\r\n") == std::string::npos)
            text += fmt::format("CREATE SCHEMA IF NOT EXISTS {};\n", grammar.name(schema));
    }
    return (text.empty() ? "" : "\n" + text) + job.script(write);
}

void caution_about_stand_in(Job& job, const Grammar& grammar, const Object& input) {
    const catalog::Constraints& rules = input.constraints();
    if (input.kind() == Kind::Source) {
        job.caution("its connector",
                    fmt::format("{} cannot read it as Tideline does, so this is a table that nothing fills.",
                                grammar.title()));
    } else if (!rules.keys.empty() || !rules.checks.empty() || !rules.identities.empty() ||
               std::ranges::any_of(rules.defaults,
                                   [](const catalog::Default& each) { return each.value != nullptr; })) {
        job.caution("its keys, checks and defaults", "They are not written, so nothing enforces them.");
    }
}

std::string stand_in_table(Job& job, const Grammar& grammar, const Object& input) {
    caution_about_stand_in(job, grammar, input);
    return fmt::format("CREATE TABLE {} {}", grammar.relation(input),
                       listed(definable_columns(job, grammar, input)));
}

std::string view_statement(Job& job, const Grammar& grammar, const Object& view, bool is_materialized) {
    return fmt::format("CREATE {}VIEW {} AS\n{};\n", is_materialized ? "MATERIALIZED " : "",
                       grammar.relation(view), QueryWriter(job, grammar).view(view));
}

std::string index_statement(Job& job, const Grammar& grammar, const Object& index) {
    const Definition<ast::CreateIndex> definition(index);
    const Object& indexed = job.catalog().get(*index.owner);
    if (indexed.is_builtin()) throw Inexpressible(indexed.name.to_string(), "It is built into Tideline.");
    QueryWriter writer(job, grammar);
    std::vector<std::string> key;
    for (const ast::ExprPtr& part : *definition->key) {
        const std::string text = writer.over_columns(*part, indexed).text;
        key.push_back(part->as<ast::ColumnRef>() != nullptr ? text : "(" + text + ")");
    }
    const bool is_unique = index.as<catalog::Index>()->key.unique && grammar.has(Feature::Everything);
    if (!is_unique) skip_index(job, index);
    return fmt::format("CREATE {}INDEX {} ON {} ({});\n", is_unique ? "UNIQUE " : "",
                       grammar.name(index.name.name), grammar.relation(indexed), joined(key));
}

std::string skip_index(Job& job, const Object& index) {
    if (index.as<catalog::Index>()->key.unique) job.caution("UNIQUE", "Nothing enforces it.");
    return comment("Not needed.");
}

}  // namespace tideline::exporting
