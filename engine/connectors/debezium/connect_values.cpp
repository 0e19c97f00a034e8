#include "connectors/debezium/connect_values.h"

#include <absl/strings/escaping.h>

#include "connectors/debezium/placeholder.h"
#include "connectors/formats/document_decoder.h"
#include "core/values/bytea.h"

namespace tideline::connectors {

namespace {

constexpr std::array<std::string_view, 5> kTimePrecisionModes{"adaptive", "adaptive_time_microseconds",
                                                              "connect", "microseconds", "nanoseconds"};
constexpr std::array<std::string_view, 3> kDecimalHandlingModes{"precise", "string", "double"};
constexpr std::array<std::string_view, 4> kBinaryHandlingModes{"bytes", "base64", "base64-url-safe", "hex"};

using Respelled = std::optional<std::string>;

template <class Mode>
std::optional<Mode> as_mode(std::optional<std::size_t> choice) {
    return choice ? std::optional(static_cast<Mode>(*choice)) : std::nullopt;
}

bool is_base64(std::string_view text) {
    const auto is_in_alphabet = [](char c) {
        return ascii::is_letter(c) || ascii::is_digit(c) || c == '+' || c == '/';
    };
    return text.size() % 4 == 0 &&
           std::ranges::all_of(text.substr(0, text.find_last_not_of('=') + 1), is_in_alphabet);
}

/// As a jsonb with a bytea's spelling.
std::string base64_as_json(std::string_view text, bool is_url_safe = false) {
    std::string bytes;
    const absl::string_view given(text.data(), text.size());
    if (is_url_safe ? !absl::WebSafeBase64Unescape(given, &bytes)
                    : !is_base64(text) || !absl::Base64Unescape(given, &bytes))
        throw Error(sqlstate::kInvalidTextRepresentation, "it is not base64");
    return json_string(format_bytea(bytes));
}

Error undecided(Json sent, std::string_view readings, std::string_view option) {
    constexpr std::size_t kLongestQuoted = 24;
    return Error(sqlstate::kDataException, "with no schema, {:.{}} could be {}; the option {} decides",
                 sent.to_string(), kLongestQuoted, readings, option);
}

Word nanos_per_unit(Json sent, const Type& column, std::optional<DebeziumModes::Time> mode) {
    using enum DebeziumModes::Time;
    constexpr Word kMicro = 1000;
    constexpr Word kMilli = 1'000'000;
    if (column.is(TypeId::Date) || column.is(TypeId::Interval)) return kMicro;
    if (!mode) throw undecided(sent, "milliseconds, microseconds or nanoseconds", "time_precision_mode");
    if (mode == Nanoseconds) return 1;
    if (mode == Microseconds || (mode == AdaptiveTimeMicroseconds && column.is(TypeId::TimeOfDay)))
        return kMicro;
    // The adaptive modes go by the column's precision.
    return mode == Connect || (column.precision >= 0 && column.precision <= 3) ? kMilli : kMicro;
}

Respelled respell_bare_decimal(Json sent, const Type& column, std::optional<DebeziumModes::Decimal> mode) {
    const std::string_view text = sent.string();
    if (text == "NaN" || text.ends_with("Infinity")) return std::nullopt;
    if (!mode && is_base64(text))
        throw undecided(sent, "a decimal in base64 or in digits",
                        "decimal_handling_mode ('precise' or 'string')");
    if (mode != DebeziumModes::Decimal::Precise) return std::nullopt;
    if (!column.is_integer() && (!column.is(TypeId::Numeric) || column.precision < 0)) {
        throw Error(sqlstate::kDataException,
                    "with no schema, a decimal's scale must be declared as upstream, as in numeric(10, 2)");
    }
    return ConnectLogicalType::decimal(column.scale).respell(Json(base64_as_json(text)), column);
}

Respelled respell_bare_bytes(Json sent, std::optional<DebeziumModes::Binary> mode) {
    using enum DebeziumModes::Binary;
    const std::string_view text = sent.string();
    if (text.empty() || text.starts_with("\\x")) return std::nullopt;
    if (!mode) {
        const auto is_hex_digit = [](char c) { return ascii::hex_value(c) >= 0; };
        const bool is_hex = text.size() % 2 == 0 && std::ranges::all_of(text, is_hex_digit);
        if (is_hex == is_base64(text))
            throw undecided(sent, "base64 or hexadecimal", "binary_handling_mode ('bytes' or 'hex')");
        mode = is_hex ? Hex : Bytes;
    }
    return mode == Hex ? json_string(fmt::format("\\x{}", text))
                       : base64_as_json(text, mode == Base64UrlSafe);
}

/// With only the column's type to go by.
Respelled respell_bare(Json sent, const Type& column, const DebeziumModes& modes) {
    if (sent.is(Json::Kind::Number) &&
        (column.has_date() || column.is(TypeId::TimeOfDay) || column.is(TypeId::Interval))) {
        return ConnectLogicalType::count(column.id, nanos_per_unit(sent, column, modes.time_precision))
            .respell(sent, column);
    }
    if (sent.is(Json::Kind::String) && column.is_number())
        return respell_bare_decimal(sent, column, modes.decimal_handling);
    if (sent.is(Json::Kind::String) && column.is(TypeId::Bytea))
        return respell_bare_bytes(sent, modes.binary_handling);
    if (sent.is(Json::Kind::Array) && column.array) {
        return with_parts_respelled(
            sent, [&](std::size_t i) { return respell_bare(sent[i], column.element(), modes); });
    }
    const std::optional<Json> digits = sent.find("value");
    if (!column.is_number() || !digits || !digits->is(Json::Kind::String)) return std::nullopt;
    return ConnectLogicalType::decimal(whole_member(sent, "scale"))
        .respell(Json(base64_as_json(digits->string())), column);
}

/// A map whose keys are not strings is an array of pairs.
Respelled respell_parts(Json sent, const ConnectSchema& schema, const Type& column,
                        const DebeziumModes& modes) {
    const bool is_object = sent.is(Json::Kind::Object);
    return with_parts_respelled(sent, [&](std::size_t i) -> Respelled {
        const Json part = sent[i];
        if (schema.base == "map" && !is_object) {
            return with_parts_respelled(part, [&](std::size_t side) {
                return respell_connect_value(part[side], &schema.parts.at(side % 2), {}, modes);
            });
        }
        const bool is_field = schema.base == "struct";
        if (is_field && !is_object) return std::nullopt;
        return respell_connect_value(part, is_field ? schema.field(sent.key(i)) : &schema.parts.back(),
                                     inner_type(column), modes);
    });
}

}  // namespace

DebeziumModes DebeziumModes::from(const ConnectorOptions& options) {
    return {as_mode<Time>(options.choice("time_precision_mode", kTimePrecisionModes)),
            as_mode<Decimal>(options.choice("decimal_handling_mode", kDecimalHandlingModes)),
            as_mode<Binary>(options.choice("binary_handling_mode", kBinaryHandlingModes))};
}

Respelled respell_connect_value(Json sent, const ConnectSchema* schema, const Type& column,
                                const DebeziumModes& modes) {
    if (sent.is(Json::Kind::Null) || is_unavailable(sent)) return std::nullopt;
    if (schema == nullptr) return respell_bare(sent, column, modes);
    const std::optional<ConnectLogicalType>& logical = schema->logical;
    const bool is_bytes = schema->base == "bytes" && sent.is(Json::Kind::String);
    if (logical && !is_bytes && logical->is_wanted_as_sent(column)) return std::nullopt;
    if (is_bytes && !logical && column.is_string()) return std::nullopt;

    Respelled plain;
    if (is_bytes) plain = base64_as_json(sent.string());
    if (sent.is_container() && !schema->parts.empty()) plain = respell_parts(sent, *schema, column, modes);
    if (logical) return logical->respell(plain ? Json(*plain) : sent, column);
    // A schema's plain string is no decimal in base64. Its plain number still has no unit.
    if (plain || sent.is_container() || column.is_number()) return plain;
    return respell_bare(sent, column, modes);
}

std::string unwrap_connect_key(Json key, ConnectSchemaCache& schemas) {
    if (key.size() != 2 || !key.find("schema")) return std::string(key.bytes());
    const Json payload = connect_payload(key);
    return respell_connect_value(payload, schemas.schema_of(key), {}, {})
        .value_or(std::string(payload.bytes()));
}

}  // namespace tideline::connectors
