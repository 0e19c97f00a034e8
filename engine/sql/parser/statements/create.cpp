// CREATE, for every kind of object.
#include "sql/parser/grammar.h"

namespace tideline::sql::parser {

namespace {

std::optional<ast::Name> parse_cluster(Cursor& in) {
    if (!in.accept("in cluster")) return std::nullopt;
    return in.unqualified_name();
}

/// Where the one of these phrases that ends the statement starts; with none, the end.
std::size_t start_of_suffix(const Cursor& in, std::initializer_list<std::string_view> suffixes) {
    for (const std::string_view suffix : suffixes) {
        const std::size_t words = std::ranges::count(suffix, ' ') + 1;
        if (in.size() > words && in.at(suffix, in.size() - words)) return in.size() - words;
    }
    return in.size();
}

ast::CreateTableAs parse_table_as(Cursor& in, ast::CreateTableAs table) {
    if (table.or_replace) throw in.refusal("CREATE OR REPLACE TABLE … AS");
    if (in.at("(")) table.columns = in.name_list();
    in.refuse_any({"with", "using", "without oids", "on commit", "tablespace"}, "CREATE TABLE … AS with ");
    in.expect("as");
    table.query = parse_query(in.take(start_of_suffix(in, {"with data", "with no data"})));
    table.with_data = !in.accept("with no data");
    in.accept("with data");
    return table;
}

StatementNode parse_table(Cursor& in, ast::CreateTable table) {
    parse_new_name(in, table);
    if (in.find("as") < in.size()) return parse_table_as(in, {table});
    in.refuse_any({"of", "partition of"}, "CREATE TABLE … ");
    parse_table_elements(in.take_parenthesized(), table);
    table.is_append_only = in.accept("append only");
    table.options = in.with_options();
    table.is_append_only |= in.accept("append only");
    in.refuse_any({"inherits", "partition by", "using", "without oids", "on commit", "tablespace"},
                  "CREATE TABLE … ");
    return table;
}

ast::CreateView parse_view(Cursor& in, ast::CreateView view) {
    parse_new_name(in, view);
    if (in.at("(")) {
        for (ast::Name& column : in.name_list()) view.columns.push_back(std::move(column.name));
    }
    if (view.materialized) view.cluster = parse_cluster(in);
    in.refuse_any({"using", "tablespace"}, "a view with ");
    view.options = in.with_options();
    in.expect("as");
    Cursor query = in.take(start_of_suffix(in, {"with data", "with no data", "with check option",
                                                "with local check option", "with cascaded check option"}));
    view.query = parse_query(
        query.take(view.materialized ? start_of_suffix(query, {"emit on window close"}) : query.size()));
    if (!query.done()) {
        auto closing = std::make_shared<ast::Query>(*view.query);
        closing->emits_on_close = true;
        view.query = std::move(closing);
    }
    if (view.materialized) in.accept("with data");
    in.refuse_any(
        {"with no data", "with check option", "with local check option", "with cascaded check option"});
    return view;
}

ast::CreateIndex parse_index(Cursor& in, ast::CreateIndex index) {
    const bool default_key = in.accept("default");
    index.unique = !default_key && in.accept("unique");
    in.expect("index");
    in.refuse_any({"concurrently"}, "CREATE INDEX ");
    index.if_not_exists = in.accept("if not exists");
    index.name.position = in.position();
    if (!in.at("on") && !in.at("in cluster")) index.name = in.name();
    index.cluster = parse_cluster(in);
    in.expect("on");
    index.relation = in.name();
    if (in.accept("using") && !in.accept("btree") && !in.accept("hash") && !in.accept("arrangement")) {
        throw in.refusal(fmt::format("index method \"{}\"", in.peek().text()));
    }
    if (!default_key) {
        const Cursor key = in.take_parenthesized();
        index.key = key.done() && !index.unique ? ast::Exprs{} : parse_index_key(key);
    }
    in.accept("nulls distinct");
    index.options = in.with_options();
    in.refuse_any({"include", "nulls not distinct", "tablespace", "where"}, "an index with ");
    return index;
}

ast::CreateSink parse_sink(Cursor& in, ast::CreateSink sink) {
    parse_new_name(in, sink);
    sink.cluster = parse_cluster(in);
    parse_sink_definition(in, sink);
    return sink;
}

/// For objects that belong to no schema.
ast::Create parse_global_name(Cursor& in, ast::Create create) {
    create.if_not_exists = in.accept("if not exists");
    in.refuse_any({"authorization"});
    create.name = in.unqualified_name();
    in.refuse_any({"authorization", "create", "grant"}, "CREATE SCHEMA … ");
    return create;
}

ast::Options parse_sizing(Cursor& in) {
    return in.at("(") ? in.options() : in.with_options();
}

StatementNode parse_definition(Cursor& in) {
    const Cursor whole = in;
    in.expect("create");
    const ast::Create create{.or_replace = in.accept("or replace")};
    in.refuse_any(
        {"temp", "temporary", "local", "global", "unlogged", "recursive view", "connection", "secret"},
        "CREATE ");
    const bool materialized = in.accept("materialized");
    if (in.accept("view")) return parse_view(in, {create, materialized});
    if (in.accept("source")) {
        ast::CreateSource source{create, materialized};
        parse_new_name(in, source);
        parse_source_definition(in, source);
        return source;
    }
    if (materialized) throw in.syntax_error("VIEW or SOURCE");
    if (in.accept("sink")) return parse_sink(in, {create});
    if (in.accept("table")) return parse_table(in, {create});
    if (in.at("index") || in.at("unique") || in.at("default index")) return parse_index(in, {create});
    if (in.accept("schema")) return ast::CreateSchema{parse_global_name(in, create)};
    if (in.accept("timeline")) {
        ast::CreateTimeline timeline{parse_global_name(in, create)};
        timeline.options = in.with_options();
        return timeline;
    }
    if (in.accept("cluster replica")) {
        ast::CreateReplica replica{create};
        parse_new_name(in, replica);
        if (replica.name.schema.empty()) throw in.syntax_error("the cluster before the name, as in main.r2");
        replica.options = parse_sizing(in);
        return replica;
    }
    if (in.accept("cluster")) {
        ast::CreateCluster cluster{parse_global_name(in, create)};
        cluster.options = parse_sizing(in);
        return cluster;
    }
    return parse_standard_statement(whole);
}

}  // namespace

void parse_new_name(Cursor& in, ast::Create& create) {
    if (create.or_replace && in.at("if not exists")) {
        throw Error(sqlstate::kSyntaxError, "OR REPLACE and IF NOT EXISTS cannot be used together")
            .at(in.position());
    }
    create.if_not_exists = in.accept("if not exists");
    create.name = in.name();
}

StatementNode parse_create(Cursor in) {
    StatementNode statement = parse_definition(in);
    in.expect_end();
    return statement;
}

}  // namespace tideline::sql::parser
