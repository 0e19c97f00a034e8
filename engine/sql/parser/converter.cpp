#include "sql/parser/converter.h"

#include <fmt/ranges.h>
#include "core/values/ascii.h"

namespace tideline::sql::parser {

namespace {

/// An operator class changes nothing in an index that is a hash table. Its name ends in `_ops` by custom.
Cursor without_operator_class(Cursor key) {
    for (std::size_t at = 1; at < key.size(); ++at) {
        const bool is_qualified = at > 2 && key.peek(at - 1).is(".");
        const Token before = key.peek(at - (is_qualified ? 3 : 1));
        const bool follows_value = before.is(")") ||
                                   (at == (is_qualified ? 3U : 1U) && before.kind != Token::Kind::Operator) ||
                                   before.kind == Token::Kind::QuotedName;
        if (follows_value && key.peek(at).text().ends_with("_ops"))
            return key.take(at - (is_qualified ? 2 : 0));
    }
    return key;
}

}  // namespace

std::vector<std::string> strings_of(PgNodes nodes) {
    std::vector<std::string> strings;
    for (const PgNode* node : nodes) strings.emplace_back(node->string->sval);
    return strings;
}

std::string builtin_name(PgNodes parts) {
    if (parts.size() == 2 && parts[0]->string->sval == std::string_view("pg_catalog")) parts = parts.last(1);
    return fmt::to_string(fmt::join(strings_of(parts), "."));
}

ast::Position Converter::locate(int location) {
    if (location >= 0) last_location_ = location;
    return excerpt_.statement_offset(last_location_);
}

void Converter::refuse(std::string_view construct, int location) {
    throw unsupported(construct).at(locate(location));
}

StatementNode parse_standard_statement(const Cursor& in) {
    if (auto statement = Converter(Excerpt().add(in)).statement()) return std::move(*statement);
    std::string kind(in.peek().text());
    if (in.at("create") || in.at("drop") || in.at("alter"))
        kind += fmt::format(" {}", in.peek(in.at("or replace", 1) ? 3 : 1).text());
    if (in.at("alter table")) throw in.refusal("this form of ALTER TABLE");
    const bool would_change_results =
        in.at("create") &&
        std::ranges::any_of(std::array{" trigger", " rule", " policy"},
                            [&](const char* word) { return ascii::lowered(kind).ends_with(word); });
    throw in.refusal(in.at("with") ? "MERGE" : ascii::uppered(kind))
        .with_hint(would_change_results ? "Writes and reads here go on without it." : "");
}

ast::QueryPtr parse_query(const Cursor& in) {
    if (!in.peek().starts_query()) throw in.syntax_error("a query");
    Excerpt excerpt;
    Converter converter(excerpt.add(in));
    return converter.query(converter.root());
}

ast::ExprPtr parse_expression(const Cursor& in) {
    for (const std::string_view stray : {",", ")"}) {
        Cursor rest = in;
        rest.take(rest.find(stray));
        rest.expect_end();
    }
    Excerpt excerpt;
    Converter converter(excerpt.add("VALUES (").add(in).add(")"));
    return converter.expression(items_of(converter.root().select_stmt->values_lists[0]).front());
}

void parse_table_elements(const Cursor& in, ast::CreateTable& table, std::string_view lead) {
    Excerpt excerpt;
    excerpt.add("CREATE TABLE t (").add(lead);
    // PostgreSQL's grammar gets all but a watermark.
    Cursor rest = in;
    std::string_view separator;
    do {
        const Cursor element = rest.take(rest.find(","));
        if (at_watermark(element)) {
            parse_watermark(element, table.watermark);
        } else {
            excerpt.add(std::exchange(separator, ",")).add(element);
        }
    } while (rest.accept(","));
    Converter converter(excerpt.add(rest).add(")"));
    const PgQuery__CreateStmt& create = *converter.root().create_stmt;
    for (const PgNode* element : PgNodes(create.table_elts, create.n_table_elts))
        converter.table_element(*element, table);
}

ast::Exprs parse_index_key(const Cursor& in) {
    Excerpt excerpt;
    excerpt.add("CREATE INDEX ON t (");
    // PostgreSQL wants parentheses around an expression, and Materialize does not.
    for (Cursor rest = in;; excerpt.add(",")) {
        Cursor part = rest.take(rest.find(","));
        const Cursor value = part.take(std::min(
            {part.find("asc"), part.find("desc"), part.find("nulls first"), part.find("nulls last")}));
        // A lone name goes in them too, since only an expression has a location.
        const Cursor bare = without_operator_class(value);
        excerpt.add(bare.done() ? "" : "(").add(bare).add(bare.done() ? "" : ")").add(part);
        if (!rest.accept(",")) break;
    }
    Converter converter(excerpt.add(")"));
    const PgQuery__IndexStmt& index = *converter.root().index_stmt;
    ast::Exprs key;
    for (const PgNode* element : PgNodes(index.index_params, index.n_index_params)) {
        key.push_back(converter.index_element(*element->index_elem));
    }
    return key;
}

}  // namespace tideline::sql::parser
