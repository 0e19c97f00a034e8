// Finds where tokens start and end, by PostgreSQL's rules. Unlike its scanner this one never fails
// and allocates nothing, so it suits unfinished text. Judging the tokens is left to the grammar.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace tideline::sql::parser {

struct Token {
    /// Punctuation is one of `()[],;.:`. An Unterminated quote or comment runs to the end of the text.
    enum class Kind : std::uint8_t { Word, QuotedName, String, Number, Operator, Punctuation, Unterminated };

    std::string_view text() const { return {start, length}; }
    /// Whether this is the given punctuation, operator, or keyword in lower case.
    bool is(std::string_view spelling) const {
        if (length != spelling.size()) return false;
        for (std::size_t i = 0; i < length; ++i) {
            const bool upper = start[i] >= 'A' && start[i] <= 'Z';
            if ((upper ? start[i] - 'A' + 'a' : start[i]) != spelling[i]) return false;
        }
        return true;
    }
    bool is_any(std::initializer_list<std::string_view> spellings) const;
    bool starts_query() const { return is_any({"select", "with", "values", "table", "("}); }
    /// After `AS OF`. If not, `of` is an alias.
    bool could_start_time() const;

    const char* start = nullptr;
    std::uint32_t length = 0;
    Kind kind = Kind::Punctuation;
};

class Lexer {
public:
    explicit Lexer(std::string_view text) : text_(text) {}

    /// Skips spaces and comments. Nothing at the end of the text.
    std::optional<Token> next();
    /// The text from the next token up to a later one that `ends` it outside any brackets, or else to the
    /// end.
    std::string take_phrase(const std::function<bool(const Token&)>& ends);

private:
    char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
    bool at_comment() const { return (peek() == '-' && peek(1) == '-') || (peek() == '/' && peek(1) == '*'); }

    bool skip_comment();
    bool skip_string_continuation();
    Token::Kind scan();
    Token::Kind scan_quoted(bool backslash_escapes);
    Token::Kind scan_dollar();
    Token::Kind scan_number();
    Token::Kind scan_operator();

    std::string_view text_;
    std::size_t at_ = 0;
};

}  // namespace tideline::sql::parser
