// Where each statement of a script ends. A script may be a dump, with rows and psql's commands in it.
#pragma once

#include <optional>
#include <vector>

#include "sql/parser/lexer.h"

namespace tideline::sql::parser {

class ScriptReader {
public:
    struct Statement {
        std::size_t offset = 0;
        std::size_t length = 0;             ///< To its last token, or to the `\.` that ends its rows.
        std::optional<std::size_t> data{};  ///< Where the rows of a COPY start, if they follow it.
    };

    explicit ScriptReader(std::string_view script) : script_(script), lexer_(script) {}

    /// Nothing at the end of the script. The statement's tokens are added to `tokens`, if that is given.
    std::optional<Statement> next(std::vector<Token>* tokens = nullptr);

private:
    std::size_t offset_of(const Token& token) const { return token.start - script_.data(); }
    void take_rows(Statement& copy, std::size_t semicolon);
    void go_on_from(std::size_t offset) { lexer_ = Lexer(script_.substr(offset)); }

    std::string_view script_;
    Lexer lexer_;
};

}  // namespace tideline::sql::parser
