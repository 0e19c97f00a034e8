// The clauses on event time, and other engines' spellings of them.
#include "sql/parser/grammar.h"

namespace tideline::sql::parser {

bool at_watermark(const Cursor& in) {
    return in.at("watermark for");
}

void parse_watermark(Cursor in, std::optional<ast::Watermark>& watermark) {
    if (watermark)
        throw Error(sqlstate::kSyntaxError, "a relation can have only one watermark").at(in.position());
    const std::string text(in.text());
    in.expect("watermark for");
    const ast::Name column = in.unqualified_name();
    in.expect("as");
    watermark = {column, parse_expression(in), text};
}

void refuse_foreign_spellings(const Cursor& statement, ast::Position position) {
    for (Cursor in = statement; !in.done() && in.position() <= position; in.take(1)) {
        if ((in.at("table (") && in.peek(2).is_any({"tumble", "hop", "session", "cumulate"})) ||
            (in.peek().is_any({"tumble", "hop", "session"}) && in.at("( table", 1))) {
            throw in.refusal("Flink's and Feldera's spelling of a window")
                .with_hint(
                    "Write FROM TUMBLE(events, at, INTERVAL '1 minute'), HOP(events, at, slide, size) or "
                    "SESSION(events, at, gap, key), with neither TABLE nor DESCRIPTOR.");
        }
        if (in.at("lateness") && (in.at("interval", 1) || in.peek(1).kind == Token::Kind::Number)) {
            throw in.refusal("Feldera's LATENESS")
                .with_hint("After the columns, write WATERMARK FOR at AS at - INTERVAL '5 seconds'.");
        }
        if (in.at("emit on window close")) {
            throw Error(sqlstate::kSyntaxError,
                        "EMIT ON WINDOW CLOSE can only end a materialized view's query")
                .with_hint("Closed windows must be stored. Create the view, and read or subscribe to that.")
                .at(in.position());
        }
    }
}

}  // namespace tideline::sql::parser
