#include "connectors/avro/avro_encoder.h"

#include <fmt/ranges.h>

#include <bit>

#include "core/error.h"
#include "core/values/ascii.h"
#include "core/values/list.h"
#include "core/values/numbers/numeric.h"
#include "core/values/text_form.h"
#include "core/values/times/datetime.h"
#include "core/zigzag.h"

namespace tideline::connectors {

namespace {

std::string logical_schema(std::string_view base, std::string_view name, std::string_view attributes = {}) {
    return fmt::format(R"({{"type":"{}","logicalType":"{}"{}}})", base, name, attributes);
}

std::string value_schema(const std::string& name, const Type& type) {
    if (type.array)
        return fmt::format(R"({{"type":"array","items":["null",{}]}})", value_schema(name, type.element()));
    switch (type.id) {
        case TypeId::Boolean: return R"("boolean")";
        case TypeId::SmallInt:
        case TypeId::Integer: return R"("int")";
        case TypeId::BigInt: return R"("long")";
        case TypeId::Real: return R"("float")";
        case TypeId::Double: return R"("double")";
        case TypeId::Bytea: return R"("bytes")";
        case TypeId::Uuid: return logical_schema("string", "uuid");
        case TypeId::Date: return logical_schema("int", "date");
        case TypeId::TimeOfDay: return logical_schema("long", "time-micros");
        case TypeId::Timestamp: return logical_schema("long", "local-timestamp-micros");
        case TypeId::TimestampTz: return logical_schema("long", "timestamp-micros");
        case TypeId::Record: return avro_record_schema(name, *type.fields);
        case TypeId::Numeric:
            if (type.scale < 0 || type.scale > type.precision) break;
            return logical_schema("bytes", "decimal",
                                  fmt::format(R"(,"precision":{},"scale":{})", type.precision, type.scale));
        default: break;
    }
    return R"("string")";
}

Error beyond_avro(const Type& type, Datum value) {
    return Error(sqlstate::kDataException, "Avro cannot hold the {} {}", type.name(),
                 format_value(type, value))
        .with_hint("Create the sink again, from a view that casts the column to text.");
}

/// A big-endian two's complement.
std::string decimal_bytes(const Type& type, Datum value) {
    const Numeric number = Numeric::decode(value.bytes);
    if (!number.is_finite()) throw beyond_avro(type, value);
    const BigInt coefficient = number.rounded(type.scale).coefficient();
    const bool is_negative = coefficient.sign() < 0;
    BigInt rest = is_negative ? -coefficient - BigInt(1) : coefficient;
    std::string bytes;
    for (int left = rest.bit_count() / 8; left >= 0; --left, rest = rest / BigInt(256)) {
        const auto byte = static_cast<int>((rest % BigInt(256)).small());
        bytes += static_cast<char>(is_negative ? ~byte : byte);
    }
    std::ranges::reverse(bytes);
    return bytes;
}

template <class Number>
void append_little_endian(Number number, std::string& out) {
    static_assert(std::endian::native == std::endian::little);
    const auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
    out.append(bytes.data(), bytes.size());
}

void append_members(const AvroType& schema, const Members& members, std::string& out) {
    const bool is_array = schema.kind == AvroType::Kind::Array;
    if (is_array && members.size() > 0) zigzag::append(static_cast<Word>(members.size()), out);
    for (std::size_t i = 0; i < members.size(); ++i)
        append_avro(is_array ? *schema.items : *schema.fields[i].type, members.type(i), members[i], out);
    if (is_array) zigzag::append(0, out);
}

}  // namespace

std::string avro_record_schema(const std::string& name, const Schema& columns) {
    std::vector<std::string> fields;
    for (const Field& column : columns) {
        fields.push_back(
            fmt::format(R"({{"name":"{}","type":["null",{}],"default":null}})", column.name,
                        value_schema(fmt::format("{}_{}", name, fields.size() + 1), column.type)));
    }
    return fmt::format(R"({{"type":"record","name":"{}","fields":[{}]}})", name, fmt::join(fields, ","));
}

void check_avro_names(const Schema& columns) {
    const auto is_legal = [](char c) { return ascii::is_letter(c) || ascii::is_digit(c) || c == '_'; };
    for (const auto& [name, type] : columns) {
        if (name.empty() || ascii::is_digit(name.front()) || !std::ranges::all_of(name, is_legal)) {
            throw Error(sqlstate::kInvalidParameterValue, "Avro cannot name a field \"{}\"", name)
                .with_detail("A name has ASCII letters, digits and underscores, and no digit first.")
                .with_hint("Rename the column with AS, in a view.");
        }
        if (type.fields) check_avro_names(*type.fields);
    }
}

void append_avro(const AvroType& schema, const Type& type, Datum value, std::string& out) {
    switch (schema.kind) {
        using enum AvroType::Kind;
        case Union:
            zigzag::append(value.null ? 0 : 1, out);
            if (!value.null) append_avro(schema.without_null(), type, value, out);
            return;
        case Boolean: return out.push_back(static_cast<char>(value.word));
        case Int:
        case Long:
            if (schema.logical && !is_finite_time(value.word)) throw beyond_avro(type, value);
            return zigzag::append(value.word, out);
        case Float: return append_little_endian(static_cast<float>(std::bit_cast<double>(value.word)), out);
        case Double: return append_little_endian(value.word, out);
        case Bytes:
            return schema.logical ? zigzag::append_bytes(decimal_bytes(type, value), out)
                                  : zigzag::append_bytes(value.bytes, out);
        case Record:
        case Array: return append_members(schema, Members(type, value.bytes), out);
        default: return zigzag::append_bytes(format_value(type, value), out);
    }
}

}  // namespace tideline::connectors
