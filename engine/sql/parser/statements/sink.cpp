// The clauses of CREATE SINK.
#include "sql/parser/grammar.h"
#include "sql/parser/statements/connector_clauses.h"

namespace tideline::sql::parser {

namespace {

ast::Destination parse_destination(Cursor& in) {
    if (in.accept("postgres"))
        return ast::PostgresDestination{string_after(in, "connection"), string_after(in, "table")};
    if (in.accept("file")) return ast::FileDestination{in.string()};
    if (in.accept("kafka")) return parse_kafka_topic(in);
    throw in.syntax_error("FILE, KAFKA or POSTGRES");
}

ast::SinkFormat parse_sink_format(Cursor& in) {
    if (!in.accept("format")) throw in.syntax_error("FORMAT JSON, FORMAT CSV or FORMAT AVRO");
    ast::SinkFormat format{.position = in.position()};
    format.kind = parse_clause_kind<ast::SinkFormat>(in);
    if (format.kind == ast::SinkFormat::Kind::Avro && in.accept("using confluent schema registry"))
        format.registry = in.string();
    // A file has one in any case.
    if (format.kind == ast::SinkFormat::Kind::Csv) in.accept("with header");
    return format;
}

}  // namespace

void parse_sink_definition(Cursor& in, ast::CreateSink& sink) {
    in.expect("from");
    sink.relation = in.name();
    in.expect("into");
    sink.destination = parse_destination(in);
    const bool is_stream = !std::holds_alternative<ast::PostgresDestination>(sink.destination);
    if (is_stream && in.accept("key")) sink.key = in.name_list();
    sink.options = in.with_options();
    if (!is_stream) return;
    sink.format = parse_sink_format(in);
    if (in.accept("envelope")) {
        sink.envelope.position = in.position();
        sink.envelope.kind = parse_clause_kind<ast::EnvelopeClause>(in);
    }
    // Later versions of Materialize put the options last.
    if (sink.options.empty()) sink.options = in.with_options();
}

}  // namespace tideline::sql::parser
