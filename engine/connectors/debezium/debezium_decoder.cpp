#include "connectors/debezium/debezium_decoder.h"

namespace tideline::connectors {

namespace {

class DebeziumDecoder final : public DocumentDecoder {
public:
    DebeziumDecoder(SourceColumns columns, bool unpacks, LocalSpelling spelling, DebeziumModes modes)
        : DocumentDecoder(std::move(columns), unpacks, std::move(spelling)), modes_(modes) {
        for (std::size_t i = 0; unpacks && i < this->columns().size(); ++i) expect_json_text(i);
    }

    std::string parse(std::string_view bytes) override {
        std::string message = read_json(bytes);
        const ConnectSchema* schema = value_schemas_.schema_of(Json(message));
        const Json change = connect_payload(Json(message));
        if (!change.is(Json::Kind::Object)) return std::string(change.bytes());
        const bool is_from_sink = change.find("mz_timestamp").has_value();
        std::optional<std::string> respelled = with_parts_respelled(change, [&](std::size_t i) {
            const std::string_view side = change.key(i);
            if (side != "before" && side != "after") return std::optional<std::string>();
            return respell_row(change[i], schema != nullptr ? schema->field(side) : nullptr, is_from_sink);
        });
        if (respelled) return std::move(*respelled);
        if (change.bytes().size() == message.size()) return message;
        return std::string(change.bytes());
    }

    std::optional<std::string> parse_key(std::string_view bytes) override {
        const std::optional<std::string> message = bytes.starts_with('{') ? try_json(bytes) : std::nullopt;
        if (!message) return std::nullopt;
        const Json key = Json(*message).find("schema") ? connect_payload(Json(*message)) : Json(*message);
        return respell_row(key, key_schemas_.schema_of(Json(*message)), false)
            .value_or(std::string(key.bytes()));
    }

private:
    std::optional<std::string> respell_row(Json row, const ConnectSchema* schema, bool is_from_sink) const {
        if (!row.is(Json::Kind::Object)) return std::nullopt;
        if (!unpacks()) return respell_connect_value(row, schema, {}, modes_);
        return with_parts_respelled(row, [&](std::size_t i) -> std::optional<std::string> {
            const std::optional<std::size_t> column = column_for(row.key(i));
            if (!column) return std::nullopt;
            const Type& type = columns()[*column].type;
            if (is_from_sink) return respell_own(row[i], type);
            try {
                return respell_connect_value(row[i], schema != nullptr ? schema->field(row.key(i)) : nullptr,
                                             type, modes_);
            } catch (const Error& error) {
                throw in_column(*column, error);
            }
        });
    }

    /// Tideline's sinks spell values as SQL does, and write a jsonb as itself and not as its text.
    static std::optional<std::string> respell_own(Json value, const Type& type) {
        if (type.id != TypeId::Jsonb && type.id != TypeId::Json) return std::nullopt;
        if (value.is(Json::Kind::String)) return json_string(value.to_string());
        if (!type.array) return std::nullopt;
        return with_parts_respelled(value,
                                    [&](std::size_t i) { return respell_own(value[i], type.element()); });
    }

    DebeziumModes modes_;
    ConnectSchemaCache value_schemas_;
    ConnectSchemaCache key_schemas_;
};

class DebeziumKeyDecoder final : public DocumentDecoder {
public:
    explicit DebeziumKeyDecoder(SourceColumn column) : DocumentDecoder({std::move(column)}, false) {}

    std::string parse(std::string_view bytes) override {
        return unwrap_connect_key(Json(read_json(bytes)), schemas_);
    }

private:
    ConnectSchemaCache schemas_;
};

}  // namespace

std::unique_ptr<Decoder> make_debezium_decoder(SourceColumns columns, bool unpacks, LocalSpelling spelling,
                                               DebeziumModes modes) {
    return std::make_unique<DebeziumDecoder>(std::move(columns), unpacks, std::move(spelling), modes);
}

std::unique_ptr<Decoder> make_debezium_key_decoder(SourceColumn column) {
    return std::make_unique<DebeziumKeyDecoder>(std::move(column));
}

}  // namespace tideline::connectors
