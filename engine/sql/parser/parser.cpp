#include "sql/parser/parser.h"

#include "core/values/utf8.h"
#include "sql/parser/grammar.h"
#include "sql/parser/nesting.h"
#include "sql/parser/secrets.h"

namespace tideline::sql {
namespace parser {
namespace {

void check_statement_text(std::string_view text) {
    if (text.size() > kMaxStatementBytes) {
        throw Error(sqlstate::kProgramLimitExceeded, "statement is longer than {} MiB",
                    kMaxStatementBytes >> 20)
            .with_hint("Split it into several statements, or read the data from a file with CREATE SOURCE.");
    }
    if (const std::size_t bad = utf8::find_invalid(text); bad != std::string_view::npos) {
        throw Error(sqlstate::kCharacterNotInRepertoire,
                    "invalid byte sequence for encoding \"UTF8\": 0x{:02x}",
                    static_cast<unsigned char>(text[bad]))
            .at(bad);
    }
}

std::string_view describe_unterminated(const Token& token) {
    switch (*token.start) {
        case '"': return "quoted identifier";
        case '$': return "dollar-quoted string";
        case '/': return "/* comment";
        default: return "quoted string";
    }
}

/// Without the semicolons around it.
std::vector<Token> statement_tokens(std::string_view text) {
    std::vector<Token> tokens;
    bool ended = false;
    Lexer lexer(text);
    while (const auto token = lexer.next()) {
        const std::size_t position = token->start - text.data();
        if (token->kind == Token::Kind::Unterminated) {
            throw Error(sqlstate::kSyntaxError, "unterminated {}", describe_unterminated(*token))
                .at(position);
        }
        if (token->is(";")) {
            ended = !tokens.empty();
        } else if (ended) {
            throw Error(sqlstate::kSyntaxError, "expected one statement, but found several").at(position);
        } else {
            tokens.push_back(*token);
        }
    }
    return tokens;
}

StatementNode parse_any_statement(const Cursor& in) {
    if (in.done()) throw in.syntax_error("a statement");
    const Token first = in.peek();
    if (first.starts_query()) return parse_select_or_write(in);
    if (first.is("insert")) return parse_insert(in);
    if (first.is_any({"subscribe", "tail"})) return parse_subscribe(in);
    if (first.is("explain")) return parse_explain(in);
    if (first.is("copy")) return parse_copy(in);
    if (first.is("declare")) return parse_declare(in);
    if (first.is("fetch")) return parse_fetch(in);
    if (first.is("create")) return parse_create(in);
    if (first.is("drop")) return parse_drop(in);
    if (first.is("show")) return parse_show(in);
    if (first.is("alter")) return parse_alter(in);
    if (first.is("call")) return parse_call(in);
    return parse_standard_statement(in);
}

}  // namespace
}  // namespace parser

std::vector<TextSpan> split_statements(std::string_view script) {
    std::vector<TextSpan> statements;
    bool open = false;
    parser::Lexer lexer(script);
    // Even within parentheses a semicolon ends a statement, so that an unfinished one spoils no other.
    while (const auto token = lexer.next()) {
        const std::size_t offset = token->start - script.data();
        if (token->is(";")) {
            open = false;
            continue;
        }
        if (!std::exchange(open, true)) statements.push_back({offset});
        statements.back().length = offset + token->length - statements.back().offset;
    }
    return statements;
}

ast::Name parse_name(std::string_view text) {
    try {
        const std::vector<parser::Token> tokens = parser::statement_tokens(text);
        parser::Cursor in(text, tokens, {text.data() + text.size()});
        const ast::Name name = in.name();
        in.expect_end();
        return {name.schema, name.name, {}};
    } catch (const Error&) {
        throw Error(sqlstate::kSyntaxError, "\"{}\" is not a valid name", text);
    }
}

ast::StatementPtr parse_statement(std::string_view text) try {
    parser::check_statement_text(text);
    const std::vector<parser::Token> tokens = parser::statement_tokens(text);
    const char* end = tokens.empty() ? text.data() : tokens.back().start + tokens.back().length;
    const parser::Cursor statement(text, tokens, {end});
    parser::check_nesting(statement);
    try {
        return std::make_shared<ast::Statement>(
            ast::Statement{parser::parse_any_statement(statement), std::string(text)});
    } catch (const Error& error) {
        if (error.state == sqlstate::kSyntaxError)
            parser::refuse_foreign_spellings(statement, error.position);
        throw;
    }
} catch (Error& error) {
    hide_secrets_of(text, error);
    throw;
}

}  // namespace tideline::sql
