#include "connectors/avro/avro_decoder.h"

#include "connectors/avro/avro_datum.h"
#include "connectors/file/input_file.h"
#include "connectors/formats/document_decoder.h"
#include "core/big_endian.h"

namespace tideline::connectors {

namespace {

/// Confluent's framing: a zero, then the id of the writer's schema in four bytes.
constexpr std::size_t kFrameBytes = 5;

struct AvroSettings {
    AvroSchema schema;
    std::optional<SchemaRegistry> registry;
    std::optional<bool> is_framed;  ///< Nothing if the messages are to say.
    bool is_in_container = false;
    bool carries_times = false;
};

class AvroDecoder final : public DocumentDecoder {
public:
    AvroDecoder(SourceColumns columns, bool unpacks, AvroSettings settings)
        : DocumentDecoder(std::move(columns), unpacks), settings_(std::move(settings)) {}

    std::string parse(std::string_view bytes) override {
        std::string json = settings_.is_in_container ? std::string(bytes) : parse_message(bytes);
        if (!settings_.carries_times) return json;
        JsonObjectBuilder message;
        message.set(Json(json).is(Json::Kind::Array) ? "updates" : "progress", json);
        return message.finish();
    }

private:
    static bool has_frame(std::string_view bytes) {
        return bytes.size() >= kFrameBytes && bytes.front() == 0;
    }

    std::string parse_as(bool is_framed, std::string_view bytes) {
        const AvroType& reader = settings_.schema.root();
        if (!is_framed) return decode_avro(bytes, reader, reader);
        if (!has_frame(bytes))
            throw Error(sqlstate::kInvalidBinaryRepresentation,
                        "it does not start with a zero and a schema's id, as Confluent's framing does");
        const auto id = big_endian::load<std::uint32_t>(bytes.substr(1));
        const AvroType& writer =
            settings_.registry ? settings_.registry->schema_by_id(id, stop).root() : reader;
        return decode_avro(bytes.substr(kFrameBytes), writer, reader);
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

    AvroSettings settings_;
};

const AvroType& field_type(const AvroType* record, std::string_view name, std::string_view requirement) {
    const AvroField* field = record == nullptr ? nullptr : record->field(name);
    if (field == nullptr)
        throw Error(sqlstate::kInvalidParameterValue, "the Avro schema must be {}", requirement);
    return field->type->without_null();
}

/// The part of a message that becomes a row.
const AvroType& row_type(const AvroType& message, sql::ast::EnvelopeClause::Kind envelope) {
    if (envelope == sql::ast::EnvelopeClause::Kind::Debezium)
        return field_type(&message.without_null(), "after",
                          R"(a record with "before" and "after", for ENVELOPE DEBEZIUM)");
    if (envelope != sql::ast::EnvelopeClause::Kind::Materialize) return message.without_null();
    const auto branch = [&](AvroType::Kind kind) {
        const auto found = std::ranges::find(message.branches, kind, &AvroType::kind);
        return found == message.branches.end() ? nullptr : *found;
    };
    constexpr std::string_view kRequirement =
        "a union of an array of updates and a progress record, for ENVELOPE MATERIALIZE";
    const AvroType* updates = branch(AvroType::Kind::Array);
    for (const std::string_view name : {"lower", "upper", "counts"})
        field_type(branch(AvroType::Kind::Record), name, kRequirement);
    return field_type(updates == nullptr ? nullptr : updates->items, "data", kRequirement);
}

SourceColumns avro_columns(const AvroType& row, SourceColumns declared, bool is_key) {
    if (row.kind != AvroType::Kind::Record) {
        check_column_count(1, declared.size());
        if (declared.empty()) declared.push_back({is_key ? "key" : "data"});
        if (declared.front().type.is(TypeId::Unknown)) declared.front().type = row.sql_type();
        return declared;
    }
    std::vector<std::string> names;
    std::ranges::transform(row.fields, std::back_inserter(names), &AvroField::name);
    names = fold_distinct_names(names);
    if (declared.empty())
        std::ranges::transform(names, std::back_inserter(declared),
                               [](const std::string& name) { return SourceColumn{name}; });
    for (SourceColumn& column : declared) {
        const auto folded = std::ranges::find(names, column.name);
        const auto field = folded != names.end()
                               ? row.fields.begin() + (folded - names.begin())
                               : std::ranges::find(row.fields, column.name, &AvroField::name);
        if (field == row.fields.end())
            throw Error(sqlstate::kUndefinedColumn, "the Avro schema has no field \"{}\"", column.name);
        if (column.type.is(TypeId::Unknown)) column.type = field->type->sql_type();
    }
    return declared;
}

}  // namespace

void take_in_schema_file(sql::ast::Format& format) {
    if (format.kind != sql::ast::Format::Kind::AvroSchemaFile) return;
    InputFile file(format.argument);
    Transcoder transcoder(Encoding::Utf8);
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
    const auto envelope = request.is_key ? sql::ast::EnvelopeClause::Kind::None : context.envelope;
    const std::optional<bool> is_framed = registry ? true : context.options.flag("confluent_wire_format");
    AvroSettings settings{connectors::AvroSchema(format.seed.value_or(format.argument)), std::move(registry),
                          is_framed, context.reads_files,
                          envelope == sql::ast::EnvelopeClause::Kind::Materialize};
    const AvroType& row = row_type(settings.schema.root(), envelope);
    SourceColumns columns = avro_columns(row, std::move(request.columns), request.is_key);
    return std::make_unique<AvroDecoder>(std::move(columns), row.kind == AvroType::Kind::Record,
                                         std::move(settings));
}

}  // namespace tideline::connectors
