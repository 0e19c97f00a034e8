// Reads a run of tokens from the front, for the statements that PostgreSQL's grammar lacks.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "core/error.h"
#include "sql/ast/statement.h"
#include "sql/parser/lexer.h"

namespace tideline::sql::parser {

/// A phrase is tokens in lower case with spaces between them: "if not exists".
class Cursor {
public:
    /// `following` is the token after the run; at the end of the statement, an empty one.
    Cursor(std::string_view statement, std::span<const Token> tokens, Token following)
        : statement_(statement), tokens_(tokens), following_(following) {}

    std::string_view statement() const { return statement_; }
    std::span<const Token> tokens() const { return tokens_; }
    std::size_t size() const { return tokens_.size(); }
    bool done() const { return tokens_.empty(); }
    const Token& following() const { return following_; }
    Token peek(std::size_t ahead = 0) const { return ahead < size() ? tokens_[ahead] : Token{}; }
    std::size_t offset_of(const Token& token) const { return token.start - statement_.data(); }
    std::size_t position() const { return offset_of(done() ? following_ : tokens_.front()); }
    /// From the first remaining token to the last.
    std::string_view text() const;

    bool at(std::string_view phrase, std::size_t ahead = 0) const { return match(phrase, ahead) > 0; }
    bool accept(std::string_view phrase);
    void expect(std::string_view phrase);
    void expect_end() const;
    /// How far ahead the phrase next occurs outside brackets, from `ahead` on; `size()` if it does not.
    std::size_t find(std::string_view phrase, std::size_t ahead = 0) const;

    Cursor take(std::size_t count);
    Cursor take_rest() { return take(size()); }
    /// What lies between the next parenthesis and its partner, both of which are consumed.
    Cursor take_parenthesized();

    bool at_identifier() const;
    std::string identifier();
    ast::Name unqualified_name();
    ast::Name name();
    /// `(a, b)`
    std::vector<ast::Name> name_list();
    std::string string();
    std::size_t count();
    /// A string, a name or a number, as text.
    std::string option_value();
    /// `(name = value, …)`
    ast::Options options(bool takes_lists = false);
    /// The rest, as options with no parentheses. With `takes_lists`, a value may be `(a, b)`, which gives
    /// "a,b".
    ast::Options bare_options(bool takes_lists = false);
    /// `WITH (…)`, if it comes next.
    ast::Options with_options();

    Error syntax_error(std::string_view expected = {}) const;
    Error refusal(std::string_view construct) const { return unsupported(construct).at(position()); }
    /// Throws `unsupported` if any of the phrases comes next, naming it after `context`.
    void refuse_any(std::initializer_list<std::string_view> phrases, std::string_view context = {}) const;

private:
    std::size_t match(std::string_view phrase, std::size_t ahead) const;

    std::string_view statement_;
    std::span<const Token> tokens_;
    Token following_;
};

/// The contents of a quoted token in which a doubled quote is the only escape; otherwise nothing.
std::optional<std::string> unquote(const Token& token);

Error syntax_error_near(std::string_view token);

/// Throws if there is one of that name already.
void add_option(ast::Options& options, ast::Option option);

}  // namespace tideline::sql::parser
