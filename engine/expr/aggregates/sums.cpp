// The aggregates that count and add, and the signatures of those that pick an extreme.
#include "expr/aggregates/accumulate.h"
#include "expr/aggregates/exact_sum.h"
#include "expr/library.h"

namespace tideline::expr {
namespace {

struct RowCount {
    void add(ColumnRefs /*arguments*/, std::size_t /*row*/, Diff diff) { count += diff; }
    Word result() const { return count; }

    Diff count = 0;
};

/// Packed into 24 bytes, since there may be millions of groups.
struct [[gnu::packed, gnu::aligned(8)]] IntegerTotal {
    void add(ColumnRefs arguments, std::size_t row, Diff diff) {
        total += Int128{arguments[0]->word(row)} * diff;
        count += diff;
    }
    std::optional<Word> bigint_sum() const {
        if (!fits_word(total)) throw_integer_overflow(TypeId::BigInt);
        return count == 0 ? std::nullopt : std::optional(static_cast<Word>(total));
    }
    std::optional<Int128> numeric_sum() const {
        return count == 0 ? std::nullopt : std::optional(Int128{total});
    }
    std::optional<Numeric> mean() const {
        return count == 0 ? std::nullopt : std::optional(Numeric(Int128{total}) / Numeric(Diff{count}));
    }

    Int128 total = 0;
    Diff count = 0;
};

/// Nearly all sums are of short values with one scale, which need only a total of their coefficients.
class NumericTotal {
public:
    [[gnu::always_inline]] void add(ColumnRefs arguments, std::size_t row, Diff diff) {
        const std::string_view bytes = arguments[0]->bytes(row);
        if (mixed_ || !ShortNumeric::is_encoded_by(bytes)) return add_to_mixed(bytes, diff);
        const ShortNumeric value(bytes);
        if (value.scale != scale_ && (usual_.count != 0 || usual_.total != 0))
            return add_to_mixed(bytes, diff);
        scale_ = value.scale;
        usual_.total += Int128{value.coefficient} * diff;
        usual_.count += diff;
    }
    std::size_t heap_bytes() const { return mixed_ ? sizeof(NumericSum) : 0; }
    const NumericTotal& sum() const { return *this; }
    void push_to(Column& out) const {
        if (mixed_) return mixed_->push_to(out);
        usual_.count == 0 ? out.push_null() : Numeric::push(out, usual_.total, scale_);
    }
    std::optional<Numeric> mean() const {
        const Diff count = mixed_ ? mixed_->count() : usual_.count;
        if (count == 0) return {};
        return (mixed_ ? mixed_->value() : Numeric(usual_.total, scale_)) / Numeric(count);
    }

private:
    [[gnu::noinline]] void add_to_mixed(std::string_view bytes, Diff diff) {
        if (!mixed_) {
            mixed_ = std::make_unique<NumericSum>();
            mixed_->add(Numeric(usual_.total, scale_), 1);
            mixed_->add(Numeric(0, scale_), usual_.count - 1);
        }
        mixed_->add_encoded(bytes, diff);
    }

    IntegerTotal usual_;
    std::uint16_t scale_ = 0;
    std::unique_ptr<NumericSum> mixed_;  ///< It takes over for good, at the first value that is not usual.
};

struct FloatTotal {
    void add(ColumnRefs arguments, std::size_t row, Diff diff) {
        total.add(to_double(arguments[0]->word(row)), diff);
    }
    template <TypeId Width>
    std::optional<double> sum() const {
        return total.count() == 0 ? std::nullopt : std::optional(total.value(Width));
    }
    std::optional<double> mean() const {
        return total.count() == 0 ? std::nullopt
                                  : std::optional(total.value() / static_cast<double>(total.count()));
    }

    FloatSum total;
};

struct IntervalTotal {
    void add(ColumnRefs arguments, std::size_t row, Diff diff) {
        const Interval interval = Interval::decode(arguments[0]->bytes(row));
        months += Int128{interval.months} * diff;
        days += Int128{interval.days} * diff;
        micros += Int128{interval.micros} * diff;
        count += diff;
    }
    std::optional<Interval> sum() const {
        return count == 0 ? std::nullopt : std::optional(Interval::checked(months, days, micros));
    }
    std::optional<Interval> mean() const {
        return count == 0 ? std::nullopt : std::optional(*sum() / static_cast<double>(count));
    }

    Int128 months = 0;
    Int128 days = 0;
    Int128 micros = 0;
    Diff count = 0;
};

/// How many inputs have each of their lowest `Bits` bits set.
template <std::size_t Bits>
struct BitCounts {
    void add(ColumnRefs arguments, std::size_t row, Diff diff) {
        for (std::size_t bit = 0; bit < Bits; ++bit) ones[bit] += (arguments[0]->word(row) >> bit & 1) * diff;
        count += diff;
    }
    std::optional<Word> all() const {
        return bits_where([&](Diff set) { return set == count; });
    }
    std::optional<Word> any() const {
        return bits_where([](Diff set) { return set != 0; });
    }
    std::optional<Word> odd() const {
        return bits_where([](Diff set) { return set % 2 != 0; });
    }

    template <class Test>
    std::optional<Word> bits_where(Test test) const {
        if (count == 0) return std::nullopt;
        Word word = 0;
        for (std::size_t bit = 0; bit < Bits; ++bit) word |= Word{test(ones[bit])} << bit;
        return word;
    }

    std::array<Diff, Bits> ones{};
    Diff count = 0;
};

}  // namespace

void add_sums(Registry& r) {
    const AggregateFunction count = accumulate<RowCount, &RowCount::result>();
    r.aggregate("count() -> int8", count, "The number of rows, written `count(*)`.");
    r.aggregate("count(any) -> int8", count, "The number of values that are not NULL.");
    r.aggregate("regr_count(float8, float8) -> int8", count,
                "The number of rows in which neither value is NULL.");

    r.aggregate("sum(T) -> int8 for int2 int4", accumulate<IntegerTotal, &IntegerTotal::bigint_sum>(),
                "The sum; for floats, exact until it is rounded once.");
    r.aggregate("sum(int8) -> numeric", accumulate<IntegerTotal, &IntegerTotal::numeric_sum>());
    r.aggregate("sum(numeric) -> numeric", accumulate<NumericTotal, &NumericTotal::sum>());
    r.aggregate("sum(float4) -> float4", accumulate<FloatTotal, &FloatTotal::sum<TypeId::Real>>());
    r.aggregate("sum(float8) -> float8", accumulate<FloatTotal, &FloatTotal::sum<TypeId::Double>>());
    r.aggregate("sum(interval) -> interval", accumulate<IntervalTotal, &IntervalTotal::sum>());
    r.aggregate("avg(T) -> numeric for int2 int4 int8", accumulate<IntegerTotal, &IntegerTotal::mean>(),
                "The mean.");
    r.aggregate("avg(numeric) -> numeric", accumulate<NumericTotal, &NumericTotal::mean>());
    r.aggregate("avg(T) -> float8 for float4 float8", accumulate<FloatTotal, &FloatTotal::mean>());
    r.aggregate("avg(interval) -> interval", accumulate<IntervalTotal, &IntervalTotal::mean>());

    using Truths = BitCounts<1>;
    using Bits = BitCounts<64>;
    r.aggregate("bool_and(bool) -> bool", accumulate<Truths, &Truths::all>(),
                "Whether all the values are true.");
    r.aggregate("every(bool) -> bool", accumulate<Truths, &Truths::all>());
    r.aggregate("bool_or(bool) -> bool", accumulate<Truths, &Truths::any>(),
                "Whether any of the values is true.");
    r.aggregate("bit_and(T) -> T for int2 int4 int8", accumulate<Bits, &Bits::all>(),
                "The bitwise AND of the values.");
    r.aggregate("bit_or(T) -> T for int2 int4 int8", accumulate<Bits, &Bits::any>(),
                "The bitwise OR of the values.");
    r.aggregate("bit_xor(T) -> T for int2 int4 int8", accumulate<Bits, &Bits::odd>(),
                "The bitwise exclusive OR of the values.");

    const std::string ordered =
        "(T) -> T for int2 int4 int8 float4 float8 numeric text bpchar date time timestamp timestamptz "
        "interval anyenum anyarray";
    r.aggregate("min" + ordered, {}, "The least value.");
    r.aggregate("max" + ordered, {}, "The greatest value.");
    r.aggregate("$any_value(anycompatible) -> anycompatible as is", {});
}

}  // namespace tideline::expr
