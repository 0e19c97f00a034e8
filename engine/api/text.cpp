// What can be said of SQL text without an engine.

#include <algorithm>
#include <array>
#include <utility>

#include "core/spelling.h"
#include "core/values/csv_text.h"
#include "core/values/json/json.h"
#include "expr/scalars/quoting.h"
#include "sql/parser/lexer.h"
#include "sql/parser/parser.h"
#include "sql/parser/secrets.h"
#include "tideline/tideline.h"

namespace tideline::api {
namespace {

using sql::parser::Lexer;
using sql::parser::Token;

/// The keywords that only the streaming statements have.
constexpr std::array kStreamingWords{"cluster", "envelope", "if", "of", "replica", "set", "up"};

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
            const auto next = Lexer(lexer).next();
            if (next && next->could_start_time()) return text_between(first, before);
        }
        before = std::exchange(last, *token);
    }
    return text_between(first, last);
}

std::vector<TextSpan> public_spans(const std::vector<sql::TextSpan>& found) {
    std::vector<TextSpan> spans;
    spans.reserve(found.size());
    for (const auto [offset, length] : found) spans.push_back({offset, length});
    return spans;
}

}  // namespace

std::vector<TextSpan> split_statements(std::string_view script) {
    return public_spans(sql::split_statements(script));
}

std::vector<TextSpan> find_secrets(std::string_view sql) {
    return public_spans(sql::find_secrets(sql));
}

std::string hide_secrets(std::string_view sql) {
    return sql::hide_secrets(sql);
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
    if (first && first->starts_query()) return selected_query(*first, lexer);
    return {};
}

std::string quote_identifier(std::string_view name) {
    return std::ranges::count(kStreamingWords, name) > 0 ? tideline::quote_identifier(name)
                                                         : expr::quote_name_if_needed(name);
}

std::string quote_literal(std::string_view text) {
    return tideline::quote_literal(text);
}

std::string quote_json(std::string_view text) {
    return quoted_json(text);
}

std::string quote_csv_field(std::string_view text, char delimiter, bool force_quotes) {
    std::string field;
    append_csv_field(text, {.delimiter = delimiter}, force_quotes, field);
    return field;
}

}  // namespace tideline::api
