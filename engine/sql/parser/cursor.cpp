#include "sql/parser/cursor.h"

#include <charconv>

#include "core/values/ascii.h"
#include "core/values/utf8.h"
#include "sql/parser/grammar.h"
#include "sql/parser/parser.h"

namespace tideline::sql::parser {

namespace {

constexpr std::size_t kLongestQuotedToken = 60;

int bracket_step(const Token& token) {
    if (token.kind != Token::Kind::Punctuation) return 0;
    if (token.is("(") || token.is("[")) return 1;
    return token.is(")") || token.is("]") ? -1 : 0;
}

bool at_named_secret(Cursor in) {
    in.accept("=");
    return in.accept("secret") && in.at_identifier();
}

std::string read_list(Cursor in) {
    std::string values = in.option_value();
    while (in.accept(",")) values += "," + in.option_value();
    in.expect_end();
    return values;
}

ast::Option read_option(Cursor in, bool takes_lists) {
    ast::Option option{.value = "true", .position = in.position()};
    option.name = ascii::lowered(in.identifier());
    if (in.accept(".")) option.name += "." + in.identifier();
    // In `name value`, a last word is the value; in `two words 'value'`, it is not.
    while (in.size() > 1 && in.peek().kind == Token::Kind::Word && !in.at("for") && !at_named_secret(in))
        option.name += " " + in.identifier();
    const bool names_secret = at_named_secret(in);
    const bool equals = in.accept("=");
    if (names_secret) {
        in.expect("secret");
        option = {option.name + " secret", "", option.position, in.name()};
    } else if (takes_lists && in.at("(")) {
        option.value = read_list(in.take_parenthesized());
    } else if (in.accept("for") || equals || !in.done()) {
        option.value = in.option_value();
    }
    in.expect_end();
    return option;
}

}  // namespace

std::string_view Cursor::text() const {
    if (done()) return {};
    return {tokens_.front().start, tokens_.back().start + tokens_.back().length};
}

std::size_t Cursor::match(std::string_view phrase, std::size_t ahead) const {
    for (std::size_t matched = 0;; ++matched) {
        const std::size_t space = phrase.find(' ');
        if (!peek(ahead + matched).is(phrase.substr(0, space))) return 0;
        if (space == std::string_view::npos) return matched + 1;
        phrase.remove_prefix(space + 1);
    }
}

bool Cursor::accept(std::string_view phrase) {
    return !take(match(phrase, 0)).done();
}

void Cursor::expect(std::string_view phrase) {
    if (!accept(phrase)) throw syntax_error(ascii::uppered(phrase));
}

void Cursor::expect_end() const {
    if (!done()) throw syntax_error();
}

std::size_t Cursor::find(std::string_view phrase, std::size_t ahead) const {
    for (int depth = 0; ahead < size(); ++ahead) {
        if (depth == 0 && at(phrase, ahead)) return ahead;
        depth += bracket_step(tokens_[ahead]);
    }
    return size();
}

Cursor Cursor::take(std::size_t count) {
    const Cursor taken(statement_, tokens_.first(count), count < size() ? tokens_[count] : following_);
    tokens_ = tokens_.subspan(count);
    return taken;
}

Cursor Cursor::take_parenthesized() {
    expect("(");
    const Cursor inside = take(find(")"));
    expect(")");
    return inside;
}

bool Cursor::at_identifier() const {
    return peek().kind == Token::Kind::Word || peek().kind == Token::Kind::QuotedName;
}

std::string Cursor::identifier() {
    if (!at_identifier() || at("\"\"")) throw syntax_error("a name");
    const Token token = take(1).peek();
    const bool quoted = token.kind == Token::Kind::QuotedName;
    const std::string name = quoted ? *unquote(token) : ascii::lowered(token.text());
    return std::string(utf8::clip(name, kMaxNameBytes));
}

ast::Name Cursor::unqualified_name() {
    const std::size_t start = position();
    return {.name = identifier(), .position = start};
}

ast::Name Cursor::name() {
    // These would be taken for a name that was left out.
    if (peek().is_any({"as", "from", "in", "on", "select", "with"})) throw syntax_error("a name");
    ast::Name name = unqualified_name();
    if (accept(".")) name.schema = std::exchange(name.name, identifier());
    // There is one database, which answers to any name.
    if (accept(".")) name.schema = std::exchange(name.name, identifier());
    return name;
}

std::vector<ast::Name> Cursor::name_list() {
    std::vector<ast::Name> names;
    expect("(");
    do names.push_back(unqualified_name());
    while (accept(","));
    expect(")");
    return names;
}

std::string Cursor::string() {
    if (peek().kind != Token::Kind::String) throw syntax_error("a string in single quotes");
    const Cursor literal = take(1);
    if (auto plain = unquote(literal.peek())) return std::move(*plain);
    return parse_expression(literal)->as<ast::Literal>()->text;
}

std::size_t Cursor::count() {
    const Token token = peek();
    std::size_t value = 0;
    const auto [end, failure] = std::from_chars(token.start, token.start + token.length, value);
    if (failure != std::errc{} || end != token.start + token.length) throw syntax_error("a whole number");
    take(1);
    return value;
}

std::string Cursor::option_value() {
    if (done()) throw syntax_error("a value");
    if (peek().kind == Token::Kind::String) return string();
    if (at_identifier()) return identifier();
    const std::string sign = accept("-") ? "-" : "";
    if (peek().kind != Token::Kind::Number) throw syntax_error("a value");
    return sign + std::string(take(1).text());
}

void add_option(ast::Options& options, ast::Option option) {
    if (std::ranges::count(options, option.name, &ast::Option::name) > 0)
        throw repeated_option(option.name).at(option.position);
    options.push_back(std::move(option));
}

ast::Options Cursor::options(bool takes_lists) {
    return take_parenthesized().bare_options(takes_lists);
}

ast::Options Cursor::bare_options(bool takes_lists) {
    ast::Options options;
    do {
        add_option(options, read_option(take(find(",")), takes_lists));
    } while (accept(","));
    return options;
}

ast::Options Cursor::with_options() {
    return accept("with") ? options() : ast::Options{};
}

Error Cursor::syntax_error(std::string_view expected) const {
    return syntax_error_near((done() ? following_ : peek()).text())
        .with_hint(expected.empty() ? "" : fmt::format("Expected {}.", expected))
        .at(position());
}

void Cursor::refuse_any(std::initializer_list<std::string_view> phrases, std::string_view context) const {
    for (const std::string_view phrase : phrases) {
        if (at(phrase)) throw refusal(std::string(context) + ascii::uppered(phrase));
    }
}

std::optional<std::string> unquote(const Token& token) {
    const std::string_view text = token.text();
    const char quote = text.front();
    if (quote != '\'' && quote != '"') return std::nullopt;
    std::string contents;
    contents.reserve(text.size() - 2);
    for (std::size_t i = 1; i + 1 < text.size(); ++i) {
        contents += text[i];
        if (text[i] != quote) continue;
        if (text[++i] != quote) return std::nullopt;
    }
    return contents;
}

Error syntax_error_near(std::string_view token) {
    if (token.empty()) return Error(sqlstate::kSyntaxError, "syntax error at end of input");
    return Error(sqlstate::kSyntaxError, "syntax error at or near \"{}\"",
                 utf8::clip(token, kLongestQuotedToken));
}

}  // namespace tideline::sql::parser
