// What can be said of SQL text without an engine.

#include <utility>

#include "core/spelling.h"
#include "sql/parser/lexer.h"
#include "sql/parser/parser.h"
#include "tideline/tideline.h"

namespace tideline::api {
namespace {

using sql::parser::Lexer;
using sql::parser::Token;

/// PostgreSQL's keywords that cannot be a name everywhere, and then those of the streaming statements.
constexpr std::string_view kWordsToQuote =
    " all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean "
    "both "
    "case cast char character check coalesce collate collation column concurrently constraint create cross "
    "current_catalog current_date current_role current_schema current_time current_timestamp current_user "
    "dec "
    "decimal default deferrable desc distinct do else end except exists extract false fetch float for "
    "foreign "
    "freeze from full grant greatest group grouping having ilike in initially inner inout int integer "
    "intersect "
    "interval into is isnull join lateral leading least left like limit localtime localtimestamp national "
    "natural "
    "nchar none normalize not notnull null nullif numeric offset on only or order out outer overlaps overlay "
    "placing position precision primary real references returning right row select session_user setof "
    "similar "
    "smallint some substring symmetric table tablesample then time timestamp to trailing treat trim true "
    "union "
    "unique user using values varchar variadic verbose when where window with "
    "cluster envelope if of replica set up ";

bool needs_quotes(std::string_view name) {
    return name.empty() || (name.front() >= '0' && name.front() <= '9') || name.starts_with("xml") ||
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string_view::npos ||
           kWordsToQuote.find(' ' + std::string(name) + ' ') != std::string_view::npos;
}

std::string text_between(const Token& first, const Token& last) {
    return {first.start, last.start + last.length};
}

std::string subscribed_query(Lexer& lexer) {
    std::optional<Token> first = lexer.next();
    if (first && first->is("to")) first = lexer.next();
    if (!first) return {};
    Token last = *first;
    if (!first->is("(")) {
        for (auto dot = lexer.next(); dot && dot->is("."); dot = lexer.next())
            last = lexer.next().value_or(*dot);
        return "SELECT * FROM " + text_between(*first, last);
    }
    first = lexer.next();
    int depth = 1;
    for (auto token = first; token; token = lexer.next()) {
        depth += int{token->is("(")} - int{token->is(")")};
        if (depth == 0) return text_between(*first, last);
        last = *token;
    }
    return {};
}

std::string selected_query(const Token& first, Lexer& lexer) {
    Token before = first;
    Token last = first;
    int depth = int{first.is("(")};
    for (auto token = lexer.next(); token && !token->is(";"); token = lexer.next()) {
        depth += int{token->is("(")} - int{token->is(")")};
        if (depth == 0 && last.is("as") && token->is("of")) {
            // A column may be named "of".
            const auto next = Lexer(lexer).next();
            if (next && !next->is_any({",", "from", ";"})) return text_between(first, before);
        }
        before = std::exchange(last, *token);
    }
    return text_between(first, last);
}

}  // namespace

std::vector<TextSpan> split_statements(std::string_view script) {
    std::vector<TextSpan> spans;
    for (const auto [offset, length] : sql::split_statements(script)) spans.push_back({offset, length});
    return spans;
}

std::vector<TextSpan> split_tokens(std::string_view text) {
    std::vector<TextSpan> spans;
    Lexer lexer(text);
    while (const auto token = lexer.next())
        spans.push_back({static_cast<std::size_t>(token->start - text.data()), token->length});
    return spans;
}

std::string query_of(std::string_view statement) {
    Lexer lexer(statement);
    const auto first = lexer.next();
    if (first && first->is_any({"subscribe", "tail"})) return subscribed_query(lexer);
    if (first && first->is_any({"select", "with", "values", "table", "("}))
        return selected_query(*first, lexer);
    return {};
}

std::string quote_identifier(std::string_view name) {
    return needs_quotes(name) ? tideline::quote_identifier(name) : std::string(name);
}

std::string quote_literal(std::string_view text) {
    return tideline::quote_literal(text);
}

}  // namespace tideline::api
