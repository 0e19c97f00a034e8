#include "sql/parser/parser.h"

#include "core/values/utf8.h"
#include "sql/parser/grammar.h"
#include "sql/parser/nesting.h"
#include "sql/parser/script.h"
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

/// The only statement in a text.
struct Scanned {
    explicit Scanned(std::string_view text) {
        ScriptReader reader(text);
        data = reader.next(&tokens).value_or(ScriptReader::Statement()).data;
        std::vector<Token> others;
        const std::optional<ScriptReader::Statement> second = reader.next(&others);
        for (const std::vector<Token>* each : {&tokens, &others}) {
            if (each->empty() || each->back().kind != Token::Kind::Unterminated ||
                (each == &others && others.size() > 1))
                continue;
            throw Error(sqlstate::kSyntaxError, "unterminated {}", describe_unterminated(each->back()))
                .at(each->back().start - text.data());
        }
        if (second)
            throw Error(sqlstate::kSyntaxError, "expected one statement, but found several")
                .at(second->offset);
    }

    std::vector<Token> tokens;  ///< Without the semicolons around it.
    std::optional<std::size_t> data;
};

/// A dump is wrapped in two of these, which only limit what psql itself will do.
ast::Inert parse_psql_command(const Cursor& in) {
    const std::string_view line = in.statement().substr(in.position());
    const std::string_view command = line.substr(0, line.find_first_of(" \t\r\n"));
    if (command == "\\restrict" || command == "\\unrestrict") return {"SET", false};
    throw in.refusal(fmt::format("psql's command {}", utf8::clip(command, kMaxNameBytes)));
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
    if (first.is("comment")) return parse_comment(in);
    if (first.is("\\")) return parse_psql_command(in);
    return parse_standard_statement(in);
}

}  // namespace
}  // namespace parser

std::vector<TextSpan> split_statements(std::string_view script) {
    std::vector<TextSpan> statements;
    parser::ScriptReader reader(script);
    while (const auto statement = reader.next()) statements.push_back({statement->offset, statement->length});
    return statements;
}

Error repeated_option(std::string_view name) {
    return Error(sqlstate::kSyntaxError, "option \"{}\" is given more than once", name);
}

ast::Name parse_name(std::string_view text) {
    try {
        const std::vector<parser::Token> tokens = parser::Scanned(text).tokens;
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
    const auto [tokens, data] = parser::Scanned(text);
    const char* end = tokens.empty() ? text.data() : tokens.back().start + tokens.back().length;
    const parser::Cursor statement(text, tokens, {end});
    parser::check_nesting(statement);
    try {
        parser::StatementNode node = parser::parse_any_statement(statement);
        if (auto* copy = std::get_if<ast::CopyFrom>(&node)) copy->data = data;
        return std::make_shared<ast::Statement>(ast::Statement{std::move(node), std::string(text)});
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
