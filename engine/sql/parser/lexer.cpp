#include "sql/parser/lexer.h"

#include <algorithm>
#include "core/values/ascii.h"

namespace tideline::sql::parser {

namespace {

bool starts_word(char c) {
    return ascii::is_letter(c) || c == '_' || !ascii::is_ascii(c);
}

}  // namespace

bool Token::could_start_time() const {
    return !is_any({",",     ";",      "as",    "from",  "where",   "group",     "having", "window", "order",
                    "limit", "offset", "fetch", "for",   "union",   "intersect", "except", "join",   "inner",
                    "left",  "right",  "full",  "cross", "natural", "on",        "using"});
}

bool Token::is_any(std::initializer_list<std::string_view> spellings) const {
    return std::ranges::any_of(spellings, [&](std::string_view spelling) { return is(spelling); });
}

std::optional<Token> Lexer::next() {
    while (at_ < text_.size()) {
        const std::size_t start = at_;
        Token::Kind kind = Token::Kind::Unterminated;
        if (ascii::is_space(peek()) && peek() != '\v') {
            ++at_;
            continue;
        }
        if (!at_comment()) {
            kind = scan();
        } else if (skip_comment()) {
            continue;
        }
        return Token{&text_[start], static_cast<std::uint32_t>(at_ - start), kind};
    }
    return std::nullopt;
}

bool Lexer::skip_comment() {
    if (peek() == '-') {
        while (at_ < text_.size() && peek() != '\n' && peek() != '\r') ++at_;
        return true;
    }
    for (std::size_t depth = 0; at_ < text_.size();) {
        if (peek() == '/' && peek(1) == '*') {
            at_ += 2;
            ++depth;
        } else if (peek() == '*' && peek(1) == '/') {
            at_ += 2;
            if (--depth == 0) return true;
        } else {
            ++at_;
        }
    }
    return false;
}

/// Two strings with only a line break between them are one.
bool Lexer::skip_string_continuation() {
    const std::size_t start = at_;
    bool line_break = false;
    for (; ascii::is_space(peek()); ++at_) line_break |= peek() == '\n' || peek() == '\r';
    const bool continues = line_break && peek() == '\'';
    at_ = continues ? at_ + 1 : start;
    return continues;
}

Token::Kind Lexer::scan() {
    const char first = peek();
    if (first == '\'' || first == '"') return scan_quoted(false);
    if ((first == 'e' || first == 'E') && peek(1) == '\'') {
        ++at_;
        return scan_quoted(true);
    }
    if (starts_word(first)) {
        while (starts_word(peek()) || ascii::is_digit(peek()) || peek() == '$') ++at_;
        return Token::Kind::Word;
    }
    if (ascii::is_digit(first) || (first == '.' && ascii::is_digit(peek(1)))) return scan_number();
    if (first == '$') return scan_dollar();
    if (first == ':' && peek(1) == ':') {
        at_ += 2;
        return Token::Kind::Operator;
    }
    if (ascii::is_operator(first)) return scan_operator();
    ++at_;
    return Token::Kind::Punctuation;
}

Token::Kind Lexer::scan_quoted(bool backslash_escapes) {
    const char quote = text_[at_++];
    while (at_ < text_.size()) {
        const char c = text_[at_++];
        if ((c == '\\' && backslash_escapes) || (c == quote && peek() == quote)) {
            ++at_;
        } else if (c == quote) {
            if (quote == '"') return Token::Kind::QuotedName;
            if (!skip_string_continuation()) return Token::Kind::String;
        }
    }
    at_ = text_.size();
    return Token::Kind::Unterminated;
}

Token::Kind Lexer::scan_dollar() {
    std::size_t length = 1;
    while (starts_word(peek(length)) || (length > 1 && ascii::is_digit(peek(length)))) ++length;
    if (peek(length) != '$') {
        ++at_;
        return Token::Kind::Punctuation;
    }
    const std::string_view tag = text_.substr(at_, length + 1);
    const std::size_t close = text_.find(tag, at_ + tag.size());
    at_ = close == std::string_view::npos ? text_.size() : close + tag.size();
    return close == std::string_view::npos ? Token::Kind::Unterminated : Token::Kind::String;
}

Token::Kind Lexer::scan_number() {
    const auto skip_digits = [&] {
        while (ascii::is_digit(peek())) ++at_;
    };
    skip_digits();
    if (peek() == '.' && peek(1) != '.') {
        ++at_;
        skip_digits();
    }
    const std::size_t exponent = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if ((peek() == 'e' || peek() == 'E') && ascii::is_digit(peek(exponent))) {
        at_ += exponent;
        skip_digits();
    }
    return Token::Kind::Number;
}

/// A sign always starts a token, so that `=-1` is read as two and `+-+-1` shows its whole depth.
Token::Kind Lexer::scan_operator() {
    ++at_;
    while (ascii::is_operator(peek()) && peek() != '+' && peek() != '-' && !at_comment()) ++at_;
    return Token::Kind::Operator;
}

std::string Lexer::take_phrase(const std::function<bool(const Token&)>& ends) {
    std::optional<Token> token = next();
    if (!token) return {};
    const char* start = token->start;
    const char* end = start;
    for (int depth = 0; token && (depth > 0 || end == start || !ends(*token)); token = next()) {
        if (token->is_any({"(", "[", "case"})) ++depth;
        if (token->is_any({")", "]", "end"})) --depth;
        end = token->start + token->length;
    }
    return {start, end};
}

}  // namespace tideline::sql::parser
