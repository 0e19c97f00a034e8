#include "connectors/debezium/logical_types.h"

#include "connectors/debezium/placeholder.h"
#include "connectors/formats/document_decoder.h"
#include "core/values/ascii.h"
#include "core/values/bytea.h"
#include "core/values/text_form.h"
#include "core/values/times/datetime.h"

namespace tideline::connectors {

namespace {

using Form = ConnectLogicalType::Form;

constexpr Word kNanosPerMicro = 1000;
constexpr Word kNanosPerMilli = 1'000'000;
/// Nearly 20,000 digits. Reading one takes time that grows with the square of its length.
constexpr std::size_t kMaxDecimalBytes = std::size_t{8} << 10;
/// Stands for the length of a bit string that has no limit.
constexpr Word kUnlimitedBits = std::numeric_limits<std::int32_t>::max();
constexpr Word kMostPaddedBits = 1 << 16;
/// The infinite timestamps of PostgreSQL's JDBC driver. Debezium sends them whatever the unit.
constexpr Word kJdbcInfinity = 9'223'372'036'825'200'000;
constexpr Word kJdbcMinusInfinity = -9'223'372'036'832'400'000;
/// What Debezium makes of those as dates.
constexpr CivilDate kInfiniteDay{-5'877'611, 6, 21};
constexpr CivilDate kMinusInfiniteDay{-5'877'611, 6, 22};

const std::map<std::string_view, ConnectLogicalType>& logical_types_by_name() {
    using enum TypeId;
    static const std::map<std::string_view, ConnectLogicalType> types{
        {"org.apache.kafka.connect.data.Decimal", {Form::Decimal, Numeric}},
        {"org.apache.kafka.connect.data.Date", {Form::Count, Date}},
        {"org.apache.kafka.connect.data.Time", {Form::Count, TimeOfDay, kNanosPerMilli}},
        {"org.apache.kafka.connect.data.Timestamp", {Form::Count, Timestamp, kNanosPerMilli}},
        {"io.debezium.data.VariableScaleDecimal", {Form::VariableScaleDecimal, Numeric}},
        {"io.debezium.data.Bits", {Form::Bits, Text}},
        {"io.debezium.data.Json", {Form::JsonText, Jsonb}},
        {"io.debezium.data.Uuid", {Form::Text, Uuid}},
        {"io.debezium.time.Date", {Form::Count, Date}},
        {"io.debezium.time.Time", {Form::Count, TimeOfDay, kNanosPerMilli}},
        {"io.debezium.time.MicroTime", {Form::Count, TimeOfDay, kNanosPerMicro}},
        {"io.debezium.time.NanoTime", {Form::Count, TimeOfDay, 1}},
        {"io.debezium.time.Timestamp", {Form::Count, Timestamp, kNanosPerMilli}},
        {"io.debezium.time.MicroTimestamp", {Form::Count, Timestamp, kNanosPerMicro}},
        {"io.debezium.time.NanoTimestamp", {Form::Count, Timestamp, 1}},
        {"io.debezium.time.MicroDuration", {Form::Count, Interval, kNanosPerMicro}},
        {"io.debezium.time.NanoDuration", {Form::Count, Interval, 1}},
        {"io.debezium.time.Interval", {Form::Text, Interval}},
        {"io.debezium.time.IsoDate", {Form::Iso, Date}},
        {"io.debezium.time.IsoTime", {Form::Iso, TimeOfDay}},
        {"io.debezium.time.IsoTimestamp", {Form::Iso, Timestamp}},
        {"io.debezium.time.ZonedTime", {Form::Iso, TimeOfDay}},
        {"io.debezium.time.ZonedTimestamp", {Form::Iso, TimestampTz}},
        {"io.debezium.time.StructuredDate", {Form::Structured, Date}},
        {"io.debezium.time.StructuredTime", {Form::Structured, TimeOfDay}},
        {"io.debezium.time.StructuredZonedTime", {Form::Structured, TimeOfDay}},
        {"io.debezium.time.StructuredTimestamp", {Form::Structured, Timestamp}},
        {"io.debezium.time.StructuredZonedTimestamp", {Form::Structured, TimestampTz}},
        {"io.debezium.time.StructuredDuration", {Form::Structured, Interval}}};
    return types;
}

Int128 nanos_to_micros(Int128 nanos) {
    return (nanos + (nanos < 0 ? -kNanosPerMicro : kNanosPerMicro) / 2) / kNanosPerMicro;
}

/// A time of day may be negative or past a day, as MySQL's are. Only an interval then holds it.
std::string spell_micros(TypeId type, Int128 micros) {
    if (type == TypeId::TimeOfDay || type == TypeId::Interval)
        return Interval::checked(0, 0, micros).to_string();
    return format_timestamp(checked_timestamp(micros), type == TypeId::TimestampTz);
}

std::string spell_count(TypeId type, Word nanos_per_unit, Word count) {
    if (type == TypeId::Date) {
        if (count == kInfiniteDay.days()) return "infinity";
        return count == kMinusInfiniteDay.days() ? "-infinity" : format_date(checked_date(count));
    }
    if (Type(type).has_date() && (count >= kJdbcInfinity || count <= kJdbcMinusInfinity))
        return count > 0 ? "infinity" : "-infinity";
    return spell_micros(type, nanos_to_micros(Int128{count} * nanos_per_unit));
}

/// A time of day with an offset becomes that of UTC. ISO 8601 signs a year past 9999, and has a year zero.
std::string spell_iso(TypeId type, std::string_view text) {
    if (type != TypeId::TimestampTz && text.ends_with('Z')) text.remove_suffix(1);
    if (type == TypeId::TimeOfDay) {
        if (text.find_first_of("+-") == std::string_view::npos) return std::string(text);
        return format_time(time_of_day(parse_timestamp(fmt::format("2000-01-01 {}", text), true)));
    }
    std::string_view rest = text;
    const bool is_negative = ascii::take_sign(rest);
    const std::string_view digits = ascii::take_while(rest, ascii::is_digit);
    if (digits.empty()) return std::string(text);
    const CivilDate date{ascii::saturating_value(digits) * (is_negative ? -1 : 1)};
    return fmt::format("{:04}{}{}", date.year_of_era(), rest, date.year > 0 ? "" : " BC");
}

std::string spell_structured(TypeId type, Json parts) {
    if (const auto special = present_text(parts, "specialValue"))
        return special == "NEGATIVE_INFINITY" ? "-infinity" : "infinity";
    const auto part = [&](std::string_view name) -> Int128 {
        return present_member(parts, name) ? whole_member(parts, name) : 0;
    };
    const auto clock = [&](std::string_view hours, std::string_view minutes, std::string_view seconds) {
        return ((part(hours) * 60 + part(minutes)) * 60 + part(seconds)) * kMicrosPerSecond +
               nanos_to_micros(part("nanos"));
    };
    if (type == TypeId::Interval) {
        return Interval::checked(part("years") * 12 + part("months"), part("days"),
                                 clock("hours", "minutes", "seconds"))
            .to_string();
    }
    const Int128 offset = part("offsetSeconds") * kMicrosPerSecond;
    const Int128 micros = clock("hour", "minute", "second") - offset;
    if (type == TypeId::TimeOfDay)
        return spell_micros(type, offset == 0 ? micros : time_of_day(checked_timestamp(micros)));
    const CivilDate date{checked_integer(TypeId::Integer, whole_member(parts, "year")),
                         whole_member(parts, "month"), whole_member(parts, "day")};
    if (!date.is_valid()) throw Error(sqlstate::kDataException, "{} is no date", parts.to_string());
    if (type == TypeId::Date) return format_date(checked_date(date.days()));
    return spell_micros(type, Int128{date.days()} * kMicrosPerDay + micros);
}

/// The bytes are little-endian, and leave out leading zeros.
std::string spell_bits(std::string_view bytes, Word length) {
    std::string bits;
    for (const char byte : bytes) {
        for (int bit = 0; bit < 8; ++bit) bits += (byte >> bit & 1) != 0 ? '1' : '0';
    }
    const std::size_t least = length == kUnlimitedBits ? 1 : std::clamp<Word>(length, 1, kMostPaddedBits);
    bits.resize(std::max(bits.find_last_of('1') + 1, least), '0');
    std::ranges::reverse(bits);
    return bits;
}

}  // namespace

std::optional<ConnectLogicalType> ConnectLogicalType::named(std::string_view name,
                                                            std::optional<Json> parameters) {
    const auto found = logical_types_by_name().find(name);
    if (found == logical_types_by_name().end()) return std::nullopt;
    ConnectLogicalType logical = found->second;
    if (logical.form != Form::Decimal && logical.form != Form::Bits) return logical;
    const std::string_view parameter = logical.form == Form::Decimal ? "scale" : "length";
    const auto measure = parameters ? present_text(*parameters, parameter) : std::nullopt;
    if (!measure && logical.form == Form::Decimal)
        throw Error(sqlstate::kDataException, "the schema of a decimal gives no scale");
    logical.measure = parse_integer(TypeId::Integer, measure.value_or("0"));
    return logical;
}

bool ConnectLogicalType::is_wanted_as_sent(const Type& column) const {
    switch (form) {
        case Form::Decimal: return false;
        case Form::Bits: return column.is(TypeId::Bytea);
        case Form::Count: return column.is_number();
        case Form::Iso: return column.is_string();
        case Form::Text: return true;
        // The column's own reader parses it, and so can tell a JSON null from a NULL.
        case Form::JsonText: return !column.is(TypeId::Unknown);
        case Form::VariableScaleDecimal:
        case Form::Structured: return column.is(TypeId::Jsonb) || column.is(TypeId::Json);
    }
    return false;
}

std::string ConnectLogicalType::respell(Json sent, const Type& column) const {
    if (sent.is(Json::Kind::Null) || is_wanted_as_sent(column) || is_unavailable(sent))
        return std::string(sent.bytes());
    const auto expect = [&](Json::Kind kind) {
        if (sent.is(kind)) return sent;
        throw Error(sqlstate::kDataException, "its schema calls for a JSON {}, but it is a JSON {}",
                    Json::name_of(kind), Json::name_of(sent.kind()));
    };
    switch (form) {
        case Form::Decimal:
            if (sent.is(Json::Kind::Number)) break;
            return json_number(decimal_from_bytes(parse_bytea(expect(Json::Kind::String).string()), measure));
        case Form::VariableScaleDecimal:
            return json_number(
                decimal_from_bytes(parse_bytea(text_member(sent, "value")), whole_member(sent, "scale")));
        case Form::Bits: {
            std::string bytes = parse_bytea(expect(Json::Kind::String).string());
            if (!column.is_number()) return json_string(spell_bits(bytes, measure));
            std::ranges::reverse(bytes);
            return json_number(decimal_from_bytes('\0' + bytes, 0));
        }
        case Form::Count:
            if (!expect(Json::Kind::Number).number().is_whole())
                throw Error(sqlstate::kDataException, "{} is not a whole number", sent.to_string());
            return json_string(spell_count(type, measure, sent.number().to_integer(TypeId::BigInt)));
        case Form::Iso: return json_string(spell_iso(type, expect(Json::Kind::String).string()));
        case Form::Structured: return json_string(spell_structured(type, expect(Json::Kind::Object)));
        case Form::JsonText: return read_json(expect(Json::Kind::String).string());
        case Form::Text: break;
    }
    return std::string(sent.bytes());
}

Numeric decimal_from_bytes(std::string_view twos_complement, Word scale) {
    if (twos_complement.size() > kMaxDecimalBytes || scale > Numeric::kMaxScale ||
        scale < -Numeric::kMaxScale)
        throw_numeric_overflow();
    BigInt coefficient = !twos_complement.empty() && (twos_complement.front() & 0x80) != 0 ? -1 : 0;
    for (const char byte : twos_complement)
        coefficient = coefficient * BigInt(256) + BigInt(static_cast<unsigned char>(byte));
    return scale < 0 ? Numeric(coefficient.times_power_of_ten(-scale)) : Numeric(coefficient, scale);
}

}  // namespace tideline::connectors
