#include "wire/messages/binary_form.h"

#include "core/values/failures.h"
#include "core/values/json/json.h"
#include "core/values/modifiers.h"
#include "core/values/numbers/floating.h"
#include "core/values/text_form.h"
#include "core/values/times/datetime.h"
#include "wire/messages/binary_numeric.h"

namespace tideline::wire {
namespace {

/// PostgreSQL counts from 2000-01-01.
constexpr Word kEpochMicros = kPostgresEpochDay * kMicrosPerDay;
constexpr char kJsonbVersion = 1;

Error bad_binary(std::string_view problem) {
    return Error(sqlstate::kInvalidBinaryRepresentation, "incorrect binary data format: {}", problem);
}

void write_members(Writer& out, const Type& type, const Members& members) {
    if (type.array) {
        bool has_nulls = false;
        for (std::size_t i = 0; i < members.size(); ++i) has_nulls |= members[i].null;
        out.int32(members.size() > 0).int32(has_nulls).int32(sent_oid(type.element()));
        if (members.size() > 0) out.int32(static_cast<Word>(members.size())).int32(type.is_vector ? 0 : 1);
    } else {
        out.int32(static_cast<Word>(members.size()));
    }
    for (std::size_t i = 0; i < members.size(); ++i) {
        if (!type.array) out.int32(sent_oid(members.type(i)));
        if (members[i].null) {
            out.int32(-1);
        } else {
            out.counted([&] { write_binary(out, members.type(i), members[i]); });
        }
    }
}

Word binary_date(Word days) {
    if (is_finite_time(days)) return days - kPostgresEpochDay;
    return days == kInfiniteFuture ? INT32_MAX : INT32_MIN;
}

Word read_date(Reader& in) {
    const auto days = in.integer<std::int32_t>();
    if (days == INT32_MAX) return kInfiniteFuture;
    return days == INT32_MIN ? kInfinitePast : checked_date(days + kPostgresEpochDay);
}

Value read_scalar(const Type& type, const PgType& sent, Reader& in) {
    switch (sent.held_as) {
        case TypeId::Boolean: return Value(Word{in.integer<char>() != 0});
        case TypeId::SmallInt: return Value(in.integer<std::int16_t>());
        case TypeId::Integer: return Value(in.integer<std::int32_t>());
        case TypeId::BigInt: return Value(sent.name == "oid" ? Word{in.integer<Oid>()} : in.integer<Word>());
        case TypeId::Real: return Value(to_word(std::bit_cast<float>(in.integer<std::uint32_t>())));
        case TypeId::Double: return Value(to_word(to_double(in.integer<Word>())));
        case TypeId::Numeric: return Value(read_binary_numeric(in).encode());
        case TypeId::Bytea: return Value(Datum::of(in.rest()));
        case TypeId::Uuid: return Value(Datum::of(in.bytes(16)));
        case TypeId::Date: return Value(read_date(in));
        case TypeId::TimeOfDay: {
            const auto micros = in.integer<Word>();
            if (micros < 0 || micros > kMicrosPerDay)
                throw Error(sqlstate::kDatetimeOverflow, "time out of range");
            return Value(micros);
        }
        case TypeId::Timestamp:
        case TypeId::TimestampTz: {
            const auto micros = in.integer<Word>();
            return Value(is_finite_time(micros) ? checked_timestamp(Int128{micros} + kEpochMicros) : micros);
        }
        case TypeId::Interval: {
            const Interval interval{in.integer<Word>(), in.integer<std::int32_t>(),
                                    in.integer<std::int32_t>()};
            return Value(Datum::of(interval.bytes()));
        }
        case TypeId::Jsonb:
            if (in.integer<char>() != kJsonbVersion) throw bad_binary("unknown jsonb version");
            break;
        case TypeId::Reference: return Value(Word{in.integer<Oid>()});
        case TypeId::Opaque:
        case TypeId::Record:
            throw unsupported(fmt::format("the binary form of type {}", sent.name))
                .with_hint("Send it as text.");
        case TypeId::Enum:
        case TypeId::Unknown:
        case TypeId::Text:
        case TypeId::Varchar:
        case TypeId::Char:
        case TypeId::Json: break;
    }
    return parse_value(type.without_modifiers(), in.rest());
}

Value read_array(const Type& type, const PgType& element, Reader& in) {
    const auto dimensions = in.integer<std::uint32_t>();
    in.integer<std::int32_t>();  // Whether it has NULLs, which the elements say too.
    if (in.integer<Oid>() != element.oid)
        throw Error(sqlstate::kDatatypeMismatch, "wrong element type in a binary array");
    if (dimensions > 1) throw nested_array();
    ListBuilder list;
    if (dimensions == 1) {
        const auto size = in.integer<std::uint32_t>();
        if (in.integer<std::int32_t>() != 1 && size > 0)
            throw unsupported("an array that does not start at 1");
        for (std::uint32_t i = 0; i < size; ++i) {
            const auto bytes = in.counted();
            list.push(bytes ? read_binary(type, element.oid, *bytes) : Value(), type.physical());
        }
    }
    return Value(list.finish());
}

}  // namespace

void write_binary(Writer& out, const Type& type, Datum value) {
    if (type.array) {
        write_members(out, type, Members(type, value.bytes));
        return;
    }
    switch (type.id) {
        case TypeId::Boolean: out.int8(value.word); break;
        case TypeId::SmallInt: out.int16(value.word); break;
        case TypeId::Integer:
        case TypeId::Reference: out.int32(value.word); break;
        case TypeId::Enum: out.bytes(format_value(type, value)); break;
        case TypeId::BigInt:
            if (type.named && !std::in_range<Oid>(value.word))
                throw Error(sqlstate::kNumericOutOfRange, "OID out of range");
            type.named ? out.int32(value.word) : out.int64(value.word);
            break;
        case TypeId::Double:
        case TypeId::TimeOfDay: out.int64(value.word); break;
        case TypeId::Real:
            out.int32(std::bit_cast<std::int32_t>(static_cast<float>(to_double(value.word))));
            break;
        case TypeId::Numeric: write_binary_numeric(out, Numeric::decode(value.bytes)); break;
        case TypeId::Date: out.int32(binary_date(value.word)); break;
        case TypeId::Timestamp:
        case TypeId::TimestampTz:
            out.int64(value.word - (is_finite_time(value.word) ? kEpochMicros : 0));
            break;
        case TypeId::Interval: {
            const Interval interval = Interval::decode(value.bytes);
            out.int64(interval.micros).int32(interval.days).int32(interval.months);
            break;
        }
        case TypeId::Jsonb: out.int8(kJsonbVersion).bytes(Json(value.bytes).to_string()); break;
        case TypeId::Record: write_members(out, type, Members(type, value.bytes)); break;
        case TypeId::Unknown:
        case TypeId::Text:
        case TypeId::Varchar:
        case TypeId::Char:
        case TypeId::Json:
        case TypeId::Opaque:
        case TypeId::Bytea:
        case TypeId::Uuid: out.bytes(value.bytes); break;
    }
}

Oid sent_oid(const Type& type) {
    if (type.id != TypeId::Opaque) return oid_of(type);
    return oid_of(type.array ? Type::array_of(TypeId::Text) : TypeId::Text);
}

Value read_binary(const Type& type, Oid oid, std::string_view bytes) {
    const PgType sent = find_pg_type(oid) != nullptr ? *find_pg_type(oid) : pg_type_of(type);
    try {
        Reader in(bytes);
        const Value value = type.array ? read_array(type.element(), sent, in) : read_scalar(type, sent, in);
        in.expect_end();
        return !type.array && has_modifiers(type) ? apply_modifiers(type, value) : value;
    } catch (const Fatal&) {
        // The message around the value is sound, so the connection can go on.
        throw bad_binary(fmt::format("wrong length for type {}", sent.name));
    }
}

}  // namespace tideline::wire
