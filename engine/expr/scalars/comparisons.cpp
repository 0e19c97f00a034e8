// The six comparisons, for every type.
#include "core/values/numbers/short_numeric.h"
#include "core/values/order.h"
#include "expr/library.h"
#include "expr/lift.h"

namespace tideline::expr {
namespace {

template <class Holds>
Implementation compare_bytes() {
    return lift([](Text a, Text b) {
        constexpr bool kNeedsOrder = Holds()(0, 1) != Holds()(1, 0);
        return kNeedsOrder ? Holds()(a, b) : equal_bytes(a, b) == Holds()(0, 0);
    });
}

template <class Holds>
Implementation compare_by_type() {
    return lift([](Any a, Any b) { return Holds()(compare_values(a.type, a.value, b.value), 0); });
}

template <class Holds>
void add_comparison(Registry& r, const std::string& symbol, std::string_view summary) {
    const Implementation words = lift([](Word a, Word b) { return Holds()(a, b); });
    const Implementation floats = lift([](Word a, Word b) { return Holds()(float_rank(a), float_rank(b)); });
    const Implementation numerics =
        lift([](Text a, Text b) { return Holds()(compare_encoded_numerics(a, b), 0); });
    r.total(symbol + "(T, T) -> bool for bool int2 int4 int8 date time timestamp timestamptz", words,
            summary);
    r.total(symbol + "(float4, T) -> bool for float4 float8", floats);
    r.total(symbol + "(float8, T) -> bool for float4 float8", floats);
    r.total(symbol + "(numeric, numeric) -> bool", numerics);
    r.total(symbol + "(text, text) -> bool", by_collation<compare_bytes<Holds>, compare_by_type<Holds>>());
    r.total(symbol + "(T, T) -> bool for bytea uuid anyenum", compare_bytes<Holds>());
    r.total(symbol + "(T, T) -> bool for bpchar interval jsonb anyarray record", compare_by_type<Holds>());
}

template <bool Null>
Word count_with_nullness(Rest values) {
    Word count = 0;
    for (std::size_t i = 0; i < values.size(); ++i) count += values[i].value.null == Null ? 1 : 0;
    return count;
}

}  // namespace

void add_comparisons(Registry& r) {
    add_comparison<std::equal_to<>>(r, "=", "Whether the values are equal.");
    add_comparison<std::not_equal_to<>>(r, "<>", "Whether the values differ.");
    add_comparison<std::less<>>(r, "<", "Whether the first sorts before the second.");
    add_comparison<std::less_equal<>>(r, "<=", "Whether the first sorts before the second, or equals it.");
    add_comparison<std::greater<>>(r, ">", "Whether the first sorts after the second.");
    add_comparison<std::greater_equal<>>(r, ">=", "Whether the first sorts after the second, or equals it.");
    r.total("num_nulls(any...) -> int4", lift<count_with_nullness<true>>(),
            "How many of the arguments are NULL.");
    r.total("num_nonnulls(any...) -> int4", lift<count_with_nullness<false>>(),
            "How many of the arguments are not NULL.");
}

}  // namespace tideline::expr
