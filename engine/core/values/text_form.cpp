#include "core/values/text_form.h"

#include "core/error.h"
#include "core/values/bytea.h"
#include "core/values/enums.h"
#include "core/values/json/json.h"
#include "core/values/list_text.h"
#include "core/values/modifiers.h"
#include "core/values/numbers/floating.h"
#include "core/values/times/datetime.h"
#include "core/values/utf8.h"

namespace tideline {
namespace {

Value parse_scalar(const Type& type, std::string_view text) {
    switch (type.id) {
        case TypeId::Boolean: return Value(Word{parse_boolean(text)});
        case TypeId::SmallInt:
        case TypeId::Integer:
        case TypeId::BigInt: return Value(parse_integer(type.id, text));
        case TypeId::Real:
        case TypeId::Double: return Value(to_word(parse_float(type.id, text)));
        case TypeId::Numeric: return Value(Numeric::parse(text).encode());
        case TypeId::Bytea: return Value(parse_bytea(text));
        case TypeId::Uuid: return Value(parse_uuid(text));
        case TypeId::Date: return Value(parse_date(text));
        case TypeId::TimeOfDay: return Value(parse_time(text));
        case TypeId::Timestamp:
        case TypeId::TimestampTz: return Value(parse_timestamp(text, type.id == TypeId::TimestampTz));
        case TypeId::Interval: return Value(Datum::of(Interval::parse(text, type.scale).bytes()));
        case TypeId::Json: parse_json(text); break;
        case TypeId::Jsonb: return Value(parse_json(text));
        case TypeId::Record: return Value(parse_record(type, text));
        case TypeId::Enum: return Value(parse_enum(type, text));
        case TypeId::Reference: return Value(type.named->number_of(text));
        case TypeId::Opaque:
        case TypeId::Unknown:
        case TypeId::Text:
        case TypeId::Varchar:
        case TypeId::Char: break;
    }
    return Value(Datum::of(text));
}

}  // namespace

std::string format_value(const Type& type, Datum value) {
    if (type.array) return format_array(type, value.bytes);
    switch (type.id) {
        case TypeId::Boolean: return value.word != 0 ? "t" : "f";
        case TypeId::SmallInt:
        case TypeId::Integer:
        case TypeId::BigInt: return fmt::to_string(value.word);
        case TypeId::Real:
        case TypeId::Double: return format_float(type.id, to_double(value.word));
        case TypeId::Numeric: return Numeric::decode(value.bytes).to_string();
        case TypeId::Bytea: return format_bytea(value.bytes);
        case TypeId::Uuid: return format_uuid(value.bytes);
        case TypeId::Date: return format_date(value.word);
        case TypeId::TimeOfDay: return format_time(value.word);
        case TypeId::Timestamp:
        case TypeId::TimestampTz: return format_timestamp(value.word, type.id == TypeId::TimestampTz);
        case TypeId::Interval: return Interval::decode(value.bytes).to_string();
        case TypeId::Jsonb: return Json(value.bytes).to_string();
        case TypeId::Record: return format_record(type, value.bytes);
        case TypeId::Enum: return std::string(enum_label(value.bytes));
        case TypeId::Reference: return type.named->name_of(value.word);
        case TypeId::Opaque:
        case TypeId::Unknown:
        case TypeId::Text:
        case TypeId::Varchar:
        case TypeId::Char:
        case TypeId::Json: break;
    }
    return std::string(value.bytes);
}

Value parse_value(const Type& type, std::string_view text) {
    utf8::validate(text);
    if (type.array) return Value(parse_array(type, text));
    Value value = parse_scalar(type, text);
    if (has_modifiers(type)) value = apply_modifiers(type, value);
    return value;
}

}  // namespace tideline
