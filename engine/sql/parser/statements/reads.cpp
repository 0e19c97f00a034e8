// The statements that read: SELECT … AS OF, SUBSCRIBE, EXPLAIN, COPY and cursors.
#include "sql/parser/converter.h"

namespace tideline::sql::parser {

namespace {

using ReadSource = std::variant<ast::SelectStatement, ast::Subscribe>;

std::size_t find_as_of(const Cursor& in) {
    std::size_t at = in.find("as of");
    while (at + 2 < in.size() && !in.peek(at + 2).could_start_time()) at = in.find("as of", at + 2);
    return at + 2 < in.size() ? at : in.size();
}

ast::SelectStatement parse_select(Cursor in) {
    ast::SelectStatement select{parse_query(in.take(find_as_of(in)))};
    if (in.accept("as of")) select.as_of = parse_expression(in);
    return select;
}

bool at_subscribe(const Cursor& in) {
    return in.peek().is_any({"subscribe", "tail"});
}

ReadSource parse_read_source(const Cursor& in) {
    if (at_subscribe(in)) return parse_subscribe(in);
    return parse_select(in);
}

/// `SELECT columns FROM relation`, or `SELECT *` if there are none.
ast::QueryPtr select_from(const ast::Name& relation, const std::vector<ast::Name>& columns = {}) {
    ast::Select select;
    for (const ast::Name& column : columns) {
        select.items.push_back(
            {std::make_shared<ast::Expr>(ast::Expr{ast::ColumnRef{{column.name}}, column.position})});
    }
    if (columns.empty())
        select.items.push_back(
            {std::make_shared<ast::Expr>(ast::Expr{ast::ColumnRef{.star = true}, relation.position})});
    select.from.push_back(std::make_shared<ast::FromItem>(ast::FromItem{relation, {}, relation.position}));
    return std::make_shared<ast::Query>(ast::Query{.body = std::move(select)});
}

}  // namespace

StatementNode parse_select_or_write(const Cursor& in) {
    if (find_as_of(in) < in.size()) return parse_select(in);
    return parse_standard_statement(in);
}

ast::Subscribe parse_subscribe(Cursor in) {
    in.take(1);
    in.accept("to");
    ast::Subscribe subscribe;
    if (in.at("select")) throw in.syntax_error("a name, or a query in parentheses");
    subscribe.query = in.at("(") ? parse_query(in.take_parenthesized()) : select_from(in.name());
    if (in.accept("envelope")) {
        const bool upsert = in.accept("upsert");
        if (!upsert && !in.accept("debezium")) throw in.syntax_error("UPSERT or DEBEZIUM");
        subscribe.envelope = upsert ? ast::Subscribe::Envelope::Upsert : ast::Subscribe::Envelope::Debezium;
        in.expect("( key");
        subscribe.key = in.name_list();
        in.expect(")");
    }
    in.refuse_any({"within timestamp order by"});
    subscribe.options = in.with_options();
    in.refuse_any({"as of at least"});
    if (in.accept("as of")) subscribe.as_of = parse_expression(in.take(in.find("up to")));
    if (in.accept("up to")) subscribe.up_to = parse_expression(in.take_rest());
    in.expect_end();
    return subscribe;
}

ast::Explain parse_explain(Cursor in) {
    in.expect("explain");
    ast::Explain explain;
    explain.analyzes = in.accept("analyze") || in.accept("analyse") || in.accept("( analyze )");
    in.refuse_any({"verbose", "raw plan", "decorrelated plan", "insert", "update", "delete"}, "EXPLAIN ");
    if (in.at("(") && !in.peek(1).starts_query()) throw in.refusal("EXPLAIN with options");
    if (explain.analyzes) in.refuse_any({"timestamp", "subscribe", "tail", "create"}, "EXPLAIN ANALYZE ");
    explain.timestamp = in.accept("timestamp");
    if (explain.timestamp || in.accept("optimized plan") || in.accept("physical plan") || in.accept("plan"))
        in.expect("for");

    if (in.accept("view") || in.accept("materialized view") || in.accept("index") || in.accept("check")) {
        explain.object = in.name();
        in.expect_end();
    } else if (at_subscribe(in)) {
        const ast::Subscribe subscribe = parse_subscribe(in);
        explain.maintained = true;
        explain.select = {subscribe.query, subscribe.as_of};
    } else if (in.at("create")) {
        const StatementNode created = parse_create(in);
        const auto* view = std::get_if<ast::CreateView>(&created);
        if (view == nullptr) throw in.refusal("EXPLAIN of creating anything but a view");
        explain.maintained = view->materialized;
        explain.select.query = view->query;
    } else {
        explain.select = parse_select(in);
    }
    return explain;
}

StatementNode parse_copy(Cursor in) {
    in.expect("copy");
    Excerpt excerpt;
    excerpt.add("COPY");
    std::optional<ReadSource> source;
    if (in.at("(")) {
        source = parse_read_source(in.take_parenthesized());
        if (!in.at("to")) throw in.syntax_error("TO");
        excerpt.add("t");
    }
    Converter converter(excerpt.add(in));
    const PgQuery__CopyStmt& node = *converter.root().copy_stmt;
    ast::CopyFrom copy = converter.copy(node);
    if (node.is_from) return copy;
    const std::optional<ast::Name> whole_table =
        !source && copy.columns.empty() ? std::optional(copy.table) : std::nullopt;
    if (!source) source = ast::SelectStatement{select_from(copy.table, copy.columns)};
    return ast::CopyTo{std::move(*source), std::move(copy.path), std::move(copy.options), whole_table};
}

ast::DeclareCursor parse_declare(Cursor in) {
    in.expect("declare");
    std::string name = in.identifier();
    // These spell out how every cursor behaves.
    while (in.accept("no scroll") || in.accept("insensitive") || in.accept("asensitive")) {
    }
    in.refuse_any({"binary", "scroll"}, "DECLARE … ");
    in.expect("cursor");
    in.refuse_any({"with hold"}, "a cursor ");
    in.accept("without hold");
    in.expect("for");
    return {std::move(name), parse_read_source(in)};
}

ast::Fetch parse_fetch(Cursor in) {
    in.expect("fetch");
    ast::Fetch fetch;
    // A lone word is the cursor's name, whatever it is.
    if (in.size() > 1) {
        in.refuse_any({"prior", "first", "last", "absolute", "relative", "backward"}, "FETCH ");
        if (!in.accept("next")) in.accept("forward");
        if (in.at("-")) throw in.refusal("fetching backward");
        if (in.accept("all")) {
            fetch.count.reset();
        } else if (in.peek().kind == Token::Kind::Number) {
            fetch.count = in.count();
        }
        if (!in.accept("from")) in.accept("in");
    }
    fetch.cursor = in.identifier();
    fetch.options = in.with_options();
    in.expect_end();
    return fetch;
}

}  // namespace tideline::sql::parser
