#include "connectors/records/format_definition.h"

#include "connectors/avro/avro_decoder.h"
#include "connectors/debezium/debezium_decoder.h"
#include "core/spelling.h"

namespace tideline::connectors {

namespace {

using FormatKind = sql::ast::Format::Kind;

LocalSpelling spelling_options(const ConnectorOptions& options) {
    LocalSpelling spelling{.null_text = options.text("null_text"),
                           .has_exact_times = options.flag("exact_times") == true};
    if (const auto mark = options.choice("decimal_mark", kDecimalMarks))
        spelling.decimal_mark = kDecimalMarks.at(*mark).front();
    if (const auto order = options.choice("date_order", kDateOrderNames))
        spelling.date_order = static_cast<DateOrder>(*order);
    return spelling;
}

SourceColumns own_columns(const sql::ast::Format& format) {
    if (format.kind == FormatKind::Text) return {{"text", TypeId::Text}};
    if (format.kind == FormatKind::Bytes) return {{"data", TypeId::Bytea}};
    if (format.kind == FormatKind::Regex) return regex_columns(format.argument);
    SourceColumns columns;
    if (format.columns) check_column_count(*format.columns, 0);
    while (columns.size() < format.columns.value_or(0))
        columns.push_back({fmt::format("column{}", columns.size() + 1)});
    return columns;
}

std::unique_ptr<Decoder> make_json_decoder(DecoderRequest request, const DecodingContext& context) {
    const ConnectorOptions& options = context.options;
    SourceColumns& columns = request.columns;
    const bool unpacks = !request.is_key && options.flag("unpack").value_or(!columns.empty());
    if (!unpacks && columns.empty()) columns.push_back({request.is_key ? "key" : "data"});
    if (!unpacks && columns.front().type.is(TypeId::Unknown)) columns.front().type = TypeId::Jsonb;
    check_column_count(unpacks ? columns.size() : 1, columns.size());
    require_types(columns);
    if (context.envelope != sql::ast::EnvelopeClause::Kind::Debezium)
        return std::make_unique<DocumentDecoder>(std::move(columns), unpacks, spelling_options(options));
    if (request.is_key) return make_debezium_key_decoder(columns.front());
    return make_debezium_decoder(std::move(columns), unpacks, spelling_options(options),
                                 DebeziumModes::from(options));
}

}  // namespace

OptionTable format_options(const sql::ast::CreateSource& statement, const sql::ast::Format& format,
                           bool reads_files) {
    OptionTable names;
    const auto add = [&](bool applies, std::initializer_list<KnownOption> more) {
        if (applies) names.insert(names.end(), more);
    };
    const bool is_text = format.kind != FormatKind::Bytes && !format.is_avro();
    add(reads_files, {"max_expansion"});
    add(reads_files && is_text, {"encoding", "skip_lines", "comment"});
    add(is_text, {"decimal_mark", "date_order", "exact_times"});
    add(is_text && format.kind != FormatKind::Json, {"null_text"});
    add(format.kind == FormatKind::Csv, {"trim", "escape"});
    add(reads_files && format.kind == FormatKind::Csv, {"blank_rows"});
    add(reads_files && format.kind == FormatKind::Csv && !format.columns, {"header_rows", "match_header"});
    add(format.kind == FormatKind::Json, {"unpack"});
    add(reads_files && format.kind == FormatKind::Json, {"json_layout", "json_member"});
    add(format.kind == FormatKind::Json &&
            statement.envelope.kind == sql::ast::EnvelopeClause::Kind::Debezium,
        {"time_precision_mode", "decimal_handling_mode", "binary_handling_mode"});
    const sql::ast::Format& key = statement.key_format ? *statement.key_format : format;
    const auto has_own_schema = [](const sql::ast::Format& given) {
        return given.is_avro() && given.kind != FormatKind::AvroRegistry;
    };
    add(!reads_files && (has_own_schema(format) || has_own_schema(key)), {"confluent_wire_format"});
    add(format.kind == FormatKind::AvroRegistry || key.kind == FormatKind::AvroRegistry,
        {"registry_username", secret_option("registry_password")});
    return names;
}

bool has_backslash_escapes(const ConnectorOptions& options) {
    constexpr std::array<std::string_view, 2> kEscapes{"\"", "\\"};
    return options.choice("escape", kEscapes) == 1U;
}

SourceColumns format_columns(const sql::ast::Format& format, SourceColumns declared) {
    SourceColumns own = own_columns(format);
    if (declared.empty()) return own;
    if (!own.empty()) check_column_count(own.size(), declared.size());
    for (std::size_t i = 0; i < own.size(); ++i) {
        if (declared[i].type.is(TypeId::Unknown)) declared[i].type = own[i].type;
    }
    return declared;
}

std::unique_ptr<Decoder> make_decoder(DecoderRequest request, const DecodingContext& context) {
    const ConnectorOptions& options = context.options;
    const sql::ast::Format& format = request.format;
    if (format.is_avro()) return make_avro_decoder(std::move(request), context);
    if (request.is_key) request.columns.clear();
    if (format.kind == FormatKind::Json) return make_json_decoder(std::move(request), context);

    SourceColumns columns = format_columns(format, std::move(request.columns));
    for (SourceColumn& column : columns) {
        // A stream has no data yet to infer a type from, and text changes no value.
        if (column.type.is(TypeId::Unknown)) column.type = TypeId::Text;
        if (request.is_key) column.name = columns.size() == 1 ? "key" : "key_" + column.name;
    }
    const LocalSpelling spelling = request.is_key ? LocalSpelling() : spelling_options(options);
    switch (format.kind) {
        case FormatKind::Text: return make_text_decoder(columns.front(), spelling);
        case FormatKind::Bytes: return make_bytes_decoder(columns.front());
        case FormatKind::Regex: return make_regex_decoder(columns, format.argument, spelling);
        default:
            return make_csv_decoder(columns, format.delimiter.value_or(','), has_backslash_escapes(options),
                                    options.flag("trim") == true, spelling);
    }
}

std::string format_clause(const sql::ast::Format& format) {
    const std::string argument = quote_literal(format.argument);
    switch (format.kind) {
        case FormatKind::Json: return "JSON";
        case FormatKind::Text: return "TEXT";
        case FormatKind::Bytes: return "BYTES";
        case FormatKind::Regex: return "REGEX " + argument;
        case FormatKind::AvroSchema: return "AVRO USING SCHEMA " + argument;
        case FormatKind::AvroSchemaFile: return "AVRO USING SCHEMA FILE " + argument;
        case FormatKind::AvroOwnSchema: return "AVRO";
        case FormatKind::AvroRegistry:
            return fmt::format("AVRO USING CONFLUENT SCHEMA REGISTRY {}{}", argument,
                               format.seed ? " SEED SCHEMA " + quote_literal(*format.seed) : "");
        case FormatKind::Csv: break;
    }
    const char delimiter = format.delimiter.value_or(',');
    return fmt::format("CSV WITH {} DELIMITED BY {}",
                       format.columns ? fmt::format("{} COLUMNS", *format.columns) : "HEADER",
                       delimiter == '\t' ? "E'\\t'" : quote_literal({&delimiter, 1}));
}

}  // namespace tideline::connectors
