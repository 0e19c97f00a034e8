#include "core/values/modifiers.h"

#include "core/error.h"
#include "core/values/numbers/numeric.h"
#include "core/values/padding.h"
#include "core/values/times/datetime.h"

namespace tideline {

Value apply_modifiers(const Type& type, Datum value) {
    if (!has_modifiers(type)) return Value(value);
    switch (type.id) {
        case TypeId::Numeric:
            return Value(Numeric::decode(value.bytes).constrained(type.precision, type.scale).encode());
        case TypeId::Varchar:
        case TypeId::Char: {
            const std::string_view kept = utf8::prefix(value.bytes, type.precision);
            if (value.bytes.find_first_not_of(' ', kept.size()) != std::string_view::npos) {
                throw Error(sqlstate::kStringTooLong, "value too long for type {}", type.name());
            }
            return type.id == TypeId::Char ? Value(padded(kept, type.precision)) : Value(Datum::of(kept));
        }
        case TypeId::TimeOfDay: return Value(static_cast<Word>(round_micros(value.word, type.precision)));
        case TypeId::Timestamp:
        case TypeId::TimestampTz: {
            if (!is_finite_time(value.word)) return Value(value);
            // PostgreSQL counts from 2000, so that is what halves are rounded away from.
            const Int128 origin = Int128{kPostgresEpochDay} * kMicrosPerDay;
            return Value(checked_timestamp(round_micros(value.word - origin, type.precision) + origin));
        }
        case TypeId::Interval:
            return Value(
                Datum::of(Interval::decode(value.bytes).constrained(type.scale, type.precision).bytes()));
        default: return Value(value);
    }
}

}  // namespace tideline
