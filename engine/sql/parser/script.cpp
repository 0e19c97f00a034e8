#include "sql/parser/script.h"

#include <algorithm>
#include <utility>

namespace tideline::sql::parser {

std::optional<ScriptReader::Statement> ScriptReader::next(std::vector<Token>* tokens) {
    std::optional<Token> token = lexer_.next();
    while (token && token->is(";")) token = lexer_.next();
    if (!token) return {};
    Statement statement{offset_of(*token)};
    if (token->is("\\")) {
        // One of psql's commands, which ends with its line.
        statement.length =
            std::min(script_.find_first_of("\r\n", statement.offset), script_.size()) - statement.offset;
        go_on_from(statement.offset + statement.length);
        if (tokens != nullptr) tokens->push_back(*token);
        return statement;
    }

    // Even within parentheses a semicolon ends a statement, so that an unfinished one spoils no other. Only
    // the body of a function, from BEGIN ATOMIC to its END, can hold one.
    const Token first = *token;
    int open_blocks = 0;
    bool reads_stdin = false;
    for (Token last; token && (open_blocks > 0 || !token->is(";"));
         last = *std::exchange(token, lexer_.next())) {
        if (first.is("copy")) reads_stdin |= last.is("from") && token->is("stdin");
        if (first.is("create") && last.is("begin") && token->is("atomic")) open_blocks = 1;
        if (open_blocks > 0) open_blocks += int{token->is("case")} - int{token->is("end")};
        statement.length = offset_of(*token) + token->length - statement.offset;
        if (tokens != nullptr) tokens->push_back(*token);
    }
    if (token && reads_stdin) take_rows(statement, offset_of(*token));
    return statement;
}

/// They start on the next line. With no `\.` to end them there are none, and they are to come from a client.
void ScriptReader::take_rows(Statement& copy, std::size_t semicolon) {
    constexpr std::string_view kEnd = "\n\\.";
    const std::size_t line_end = script_.find('\n', semicolon);
    for (std::size_t at = script_.find(kEnd, semicolon); at != std::string_view::npos;
         at = script_.find(kEnd, at + 1)) {
        const std::size_t end = at + kEnd.size();
        if (end < script_.size() && script_[end] != '\n' && script_[end] != '\r') continue;
        copy.data = line_end + 1;
        copy.length = end - copy.offset;
        return go_on_from(end);
    }
}

}  // namespace tideline::sql::parser
