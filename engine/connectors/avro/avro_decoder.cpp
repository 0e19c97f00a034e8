#include "connectors/avro/avro_decoder.h"

#include "connectors/avro/avro_columns.h"
#include "connectors/avro/avro_datum.h"
#include "connectors/avro/schema_registry.h"
#include "connectors/formats/document_decoder.h"
#include "connectors/framing/input_file.h"
#include "core/big_endian.h"

namespace tideline::connectors {

namespace {

/// Confluent's framing: a zero, then the id of the writer's schema in four bytes.
constexpr std::size_t kFrameBytes = 5;

struct AvroSettings {
    std::optional<SchemaRegistry> registry;
    std::optional<bool> is_framed;  ///< Nothing if the messages are to say.
    bool is_in_container = false;
    bool carries_times = false;
};

class AvroDecoder final : public DocumentDecoder {
public:
    AvroDecoder(AvroColumns matched, AvroSettings settings)
        : DocumentDecoder(std::move(matched.columns), matched.unpacks),
          schema_(std::move(matched.schema)),
          settings_(std::move(settings)) {
        for (const std::size_t column : matched.json_texts) expect_json_text(column);
    }

    std::string parse(std::string_view bytes) override {
        std::string json = settings_.is_in_container ? std::string(bytes) : parse_message(bytes);
        if (!settings_.carries_times) return json;
        JsonObjectBuilder message;
        message.set(Json(json).is(Json::Kind::Array) ? "updates" : "progress", json);
        return message.finish();
    }

    std::optional<std::string> parse_key(std::string_view bytes) override {
        if (!settings_.registry || !has_frame(bytes)) return std::nullopt;
        AvroType reader = writer_of(bytes).without_null();
        for (AvroField& field : reader.fields) {
            if (const auto column = column_for(field.name)) field.column = columns()[*column].type;
        }
        return decode_avro(bytes.substr(kFrameBytes), writer_of(bytes), reader);
    }

private:
    const AvroType& writer_of(std::string_view framed) {
        if (!settings_.registry) return schema_.root();
        return settings_.registry->schema_by_id(big_endian::load<std::uint32_t>(framed.substr(1)), stop)
            .root();
    }

    static bool has_frame(std::string_view bytes) {
        return bytes.size() >= kFrameBytes && bytes.front() == 0;
    }

    std::string parse_as(bool is_framed, std::string_view bytes) {
        const AvroType& reader = schema_.root();
        if (!is_framed) return decode_avro(bytes, reader, reader);
        if (!has_frame(bytes))
            throw Error(sqlstate::kInvalidBinaryRepresentation,
                        "it does not start with a zero and a schema's id, as Confluent's framing does");
        return decode_avro(bytes.substr(kFrameBytes), writer_of(bytes), reader);
    }

    std::string parse_message(std::string_view bytes) {
        if (settings_.is_framed) return parse_as(*settings_.is_framed, bytes);
        // A datum must fill its message exactly, so hardly any message can be read both ways.
        std::optional<std::string> bare;
        try {
            bare = parse_as(false, bytes);
        } catch (const Error&) {
            if (!has_frame(bytes)) throw;
            return parse_as(true, bytes);
        }
        try {
            if (!has_frame(bytes) || parse_as(true, bytes) == bare) return *bare;
        } catch (const Error&) {
            return *bare;
        }
        throw Error(
            sqlstate::kInvalidBinaryRepresentation,
            "it can be read with or without Confluent's framing; the option confluent_wire_format decides");
    }

    AvroSchema schema_;
    AvroSettings settings_;
};

}  // namespace

void take_in_schema_file(sql::ast::Format& format) {
    if (format.kind != sql::ast::Format::Kind::AvroSchemaFile) return;
    InputFile file(format.argument);
    Transcoder transcoder;
    format = {sql::ast::Format::Kind::AvroSchema, format.position};
    for (std::string_view piece; !(piece = file.read()).empty() && format.argument.size() <= kMaxRecordBytes;)
        format.argument += transcoder.convert(piece, false);
}

std::unique_ptr<Decoder> make_avro_decoder(DecoderRequest request, const DecodingContext& context) {
    using enum sql::ast::Format::Kind;
    sql::ast::Format& format = request.format;
    take_in_schema_file(format);
    std::optional<SchemaRegistry> registry;
    if (format.kind == AvroRegistry) {
        registry.emplace(format.argument, context.registry_login);
        if (!format.seed)
            format.seed =
                registry->latest_schema(context.topic + (request.is_key ? "-key" : "-value"), context.stop);
    }
    const std::string& schema = format.seed ? *format.seed : format.argument;
    const std::optional<bool> is_framed = registry ? true : context.options.flag("confluent_wire_format");
    return std::make_unique<AvroDecoder>(
        request.is_key ? AvroColumns::of_key(schema, request.columns)
                       : AvroColumns::of_value(schema, std::move(request.columns), context.envelope),
        AvroSettings{std::move(registry), is_framed, context.reads_files,
                     !request.is_key && context.envelope == sql::ast::EnvelopeClause::Kind::Materialize});
}

}  // namespace tideline::connectors
