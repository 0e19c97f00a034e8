#include "core/values/order.h"

#include "core/error.h"
#include "core/values/collation.h"
#include "core/values/json/json.h"
#include "core/values/numbers/floating.h"
#include "core/values/numbers/short_numeric.h"
#include "core/values/padding.h"
#include "core/values/times/interval.h"

namespace tideline {
namespace {

template <class Number>
int three_way(Number a, Number b) {
    return (a > b) - (a < b);
}

/// Within an array or a record, NULLs equal each other and follow everything else.
int compare_members(const Members& a, const Members& b) {
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
        const Datum x = a[i];
        const Datum y = b[i];
        const int order = x.null || y.null ? three_way(x.null, y.null) : compare_values(a.type(i), x, y);
        if (order != 0) return order;
    }
    return three_way(a.size(), b.size());
}

Value canonical_members(const Members& members) {
    ListBuilder list;
    for (std::size_t i = 0; i < members.size(); ++i) {
        list.push(members[i].null ? Value() : canonical_value(members.type(i), members[i]),
                  members.type(i).physical());
    }
    return Value(list.finish());
}

}  // namespace

int compare_values(const Type& type, Datum a, Datum b) {
    if (type.array || type.id == TypeId::Record) return compare_members({type, a.bytes}, {type, b.bytes});
    switch (type.id) {
        case TypeId::Real:
        case TypeId::Double: return three_way(float_rank(a.word), float_rank(b.word));
        case TypeId::Numeric: return compare_encoded_numerics(a.bytes, b.bytes);
        case TypeId::Interval:
            return three_way(Interval::decode(a.bytes).span(), Interval::decode(b.bytes).span());
        case TypeId::Char:
            a.bytes = without_padding(a.bytes);
            b.bytes = without_padding(b.bytes);
            [[fallthrough]];
        case TypeId::Text:
        case TypeId::Varchar:
            return type.collation != nullptr ? type.collation->compare(a.bytes, b.bytes)
                                             : a.bytes.compare(b.bytes);
        case TypeId::Jsonb: return Json(a.bytes).compare(Json(b.bytes));
        default: return a.word != b.word ? three_way(a.word, b.word) : a.bytes.compare(b.bytes);
    }
}

bool has_many_spellings(const Type& type) {
    switch (type.id) {
        case TypeId::Real:
        case TypeId::Double:
        case TypeId::Interval:
        case TypeId::Char:
        case TypeId::Jsonb: return true;
        case TypeId::Numeric: return type.precision < 0;
        case TypeId::Record:
            return type.fields && std::ranges::any_of(*type.fields, has_many_spellings, &Field::type);
        default: return false;
    }
}

Value canonical_value(const Type& type, Datum value) {
    if (type.array || type.id == TypeId::Record) return canonical_members({type, value.bytes});
    switch (type.id) {
        case TypeId::Real:
        case TypeId::Double: return Value(to_double(value.word) == 0 ? 0 : value.word);
        case TypeId::Numeric: return Value(Numeric::decode(value.bytes).trimmed().encode());
        case TypeId::Interval: return Value(Datum::of(Interval::decode(value.bytes).canonical().bytes()));
        case TypeId::Char: return Value(Datum::of(without_padding(value.bytes)));
        case TypeId::Jsonb: return Value(Json(value.bytes).canonical());
        default: return Value(value);
    }
}

void check_comparable(const Type& type) {
    if (type.fields) std::ranges::for_each(*type.fields, check_comparable, &Field::type);
    if (type.collation != nullptr && !type.collation->is_deterministic()) {
        throw Error(sqlstate::kFeatureNotSupported,
                    R"(collation "{}" finds different texts equal, and Tideline does not)",
                    type.collation->name())
            .with_hint(R"(Add COLLATE "C" to each column that has it.)");
    }
    if (type.id != TypeId::Opaque) return;
    throw unsupported(fmt::format("comparing values of type {}", type.name()))
        .with_hint("Such a value can only be stored, printed and cast to text.");
}

}  // namespace tideline
