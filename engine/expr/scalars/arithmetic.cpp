// The arithmetic and bitwise operators on numbers.
#include "core/values/failures.h"
#include "core/values/numbers/short_numeric.h"
#include "expr/library.h"
#include "expr/lift.h"

namespace tideline::expr {
namespace {

template <class Int, TypeId Width>
struct Integers {
    static Word plus(Word a, Word b) {
        Int sum = 0;
        if (__builtin_add_overflow(a, b, &sum)) throw_integer_overflow(Width);
        return sum;
    }
    static Word minus(Word a, Word b) {
        Int difference = 0;
        if (__builtin_sub_overflow(a, b, &difference)) throw_integer_overflow(Width);
        return difference;
    }
    static Word times(Word a, Word b) {
        Int product = 0;
        if (__builtin_mul_overflow(a, b, &product)) throw_integer_overflow(Width);
        return product;
    }
    static Word divide(Word a, Word b) {
        if (b == 0) throw_division_by_zero();
        return b == -1 ? negate(a) : static_cast<Int>(a) / static_cast<Int>(b);
    }
    static Word negate(Word a) { return minus(0, a); }
    static Word absolute(Word a) { return a < 0 ? negate(a) : a; }

    // As on the hardware, a distance counts modulo the register's width.
    static constexpr Word kShiftMask = sizeof(Int) == 8 ? 63 : 31;
    static Word shift_left(Word a, Word distance) { return static_cast<Int>(a << (distance & kShiftMask)); }
    static Word shift_right(Word a, Word distance) { return a >> (distance & kShiftMask); }
};

Word integer_remainder(Word a, Word b) {
    if (b == 0) throw_division_by_zero();
    return b == -1 ? 0 : a % b;
}

/// A divisor is nearly always a constant, and then multiplying by its reciprocal is several times quicker.
void take_remainders(const Invocation& call) {
    const Word* divisors = call.arguments[1].column->words();
    if (call.size < 2 || divisors[0] < 2 || call.arguments[0].column->may_have_nulls() ||
        std::memcmp(divisors, divisors + 1, (call.size - 1) * sizeof(Word)) != 0)
        return lift<integer_remainder>().kernel(call);
    const auto divisor = static_cast<std::uint64_t>(divisors[0]);
    const std::uint64_t reciprocal = ~std::uint64_t{0} / divisor;
    const Word* dividends = call.arguments[0].column->words();
    Word* out = call.result.extend_words(call.size);
    for (std::size_t row = 0, size = call.size; row < size; ++row) {
        const auto bits = static_cast<std::uint64_t>(dividends[row]);
        const std::uint64_t magnitude = dividends[row] < 0 ? 0 - bits : bits;
        // The estimated quotient is short by one at most.
        const std::uint64_t rest =
            magnitude - static_cast<std::uint64_t>(UInt128{magnitude} * reciprocal >> 64) * divisor;
        const auto remainder = static_cast<Word>(std::min(rest, rest - divisor));
        out[row] = dividends[row] < 0 ? -remainder : remainder;
    }
}

/// A double has enough spare bits that rounding its result again gives the correctly rounded real.
template <class Float>
struct Floats {
    static double checked(double exact, double a, double b, bool may_be_zero) {
        const auto result = static_cast<Float>(exact);
        if (std::isinf(result) && !std::isinf(a) && !std::isinf(b)) throw_float_overflow();
        if (result == 0 && !may_be_zero) throw_float_underflow();
        return result;
    }
    static double plus(double a, double b) { return checked(a + b, a, b, true); }
    static double minus(double a, double b) { return checked(a - b, a, b, true); }
    static double times(double a, double b) { return checked(a * b, a, b, a == 0 || b == 0); }
    static double divide(double a, double b) {
        if (b == 0 && !std::isnan(a)) throw_division_by_zero();
        return checked(a / b, a, b, a == 0 || std::isinf(b));
    }
};

/// A sum, difference or product of numerics, worked out as it is written into the result.
template <class Operation>
struct NumericOperation {
    static NumericOperation of(Text a, Text b) { return {a, b}; }

    void push_to(Column& out) const {
        if (!ShortNumeric::is_encoded_by(a) || !ShortNumeric::is_encoded_by(b)) {
            Operation()(Numeric::decode(a), Numeric::decode(b)).push_to(out);
            return;
        }
        const ShortNumeric x(a);
        const ShortNumeric y(b);
        if constexpr (std::is_same_v<Operation, std::multiplies<>>) {
            Numeric::push(out, Int128{x.coefficient} * y.coefficient, x.scale + y.scale);
        } else {
            Numeric::push(out, Operation()(x.aligned_with(y), y.aligned_with(x)), std::max(x.scale, y.scale));
        }
    }

    Text a;
    Text b;
};

bool has_safe_integer_divisor(const Exprs& arguments) {
    const Value* divisor = known_value(arguments[1]);
    return divisor != nullptr && divisor->word() != 0 && divisor->word() != -1;
}

/// Whether each operand has so few digits that no sum or product of them can overflow.
bool has_bounded_numerics(const Exprs& arguments) {
    return std::ranges::all_of(arguments, [](const ExprPtr& argument) {
        if (const Value* value = known_value(argument))
            return Numeric::decode(value->bytes()).coefficient().is_small();
        return argument->type.precision >= 0 ||
               (argument->calls("$cast") && argument->arguments[0]->type.is_integer());
    });
}

constexpr std::string_view kAdds = "Adds.";
constexpr std::string_view kSubtracts = "Subtracts.";
constexpr std::string_view kMultiplies = "Multiplies.";
constexpr std::string_view kDivides = "Divides; for integers, rounding towards zero.";
constexpr std::string_view kNegates = "Negates.";
constexpr std::string_view kAbsolute = "The absolute value.";
constexpr std::string_view kRemainder = "The remainder, with the sign of the dividend.";

template <class Ops>
void add_integer_operators(Registry& r, const std::string& type) {
    r.partial("+(T, T) -> T for " + type, lift<Ops::plus>(), kAdds);
    r.partial("-(T, T) -> T for " + type, lift<Ops::minus>(), kSubtracts);
    r.partial("*(T, T) -> T for " + type, lift<Ops::times>(), kMultiplies);
    r.partial("/(T, T) -> T for " + type, lift<Ops::divide>().safe_with(has_safe_integer_divisor), kDivides);
    r.partial("-(T) -> T for " + type, lift<Ops::negate>(), kNegates);
    r.partial("@(T) -> T for " + type, lift<Ops::absolute>(), kAbsolute);
    r.partial("abs(T) -> T for " + type, lift<Ops::absolute>());
    r.total("<<(T, int4) -> T for " + type, lift<Ops::shift_left>(), "Shifts the bits left.");
    r.total(">>(T, int4) -> T for " + type, lift<Ops::shift_right>(),
            "Shifts the bits right, keeping the sign.");
}

template <class Float>
void add_float_operators(Registry& r, const std::string& signature) {
    r.partial("+" + signature, lift<Floats<Float>::plus>(), kAdds);
    r.partial("-" + signature, lift<Floats<Float>::minus>(), kSubtracts);
    r.partial("*" + signature, lift<Floats<Float>::times>(), kMultiplies);
    r.partial("/" + signature, lift<Floats<Float>::divide>(), kDivides);
}

void add_numeric_operators(Registry& r) {
    using N = const Numeric&;
    r.partial("+(numeric, numeric) -> numeric",
              lift<NumericOperation<std::plus<>>::of>().safe_with(has_bounded_numerics), kAdds);
    r.partial("-(numeric, numeric) -> numeric",
              lift<NumericOperation<std::minus<>>::of>().safe_with(has_bounded_numerics), kSubtracts);
    r.partial("*(numeric, numeric) -> numeric",
              lift<NumericOperation<std::multiplies<>>::of>().safe_with(has_bounded_numerics), kMultiplies);
    r.partial("/(numeric, numeric) -> numeric", lift([](N a, N b) { return a / b; }), kDivides);
    r.total("-(numeric) -> numeric", lift([](N a) { return -a; }), kNegates);
}

}  // namespace

void add_arithmetic(Registry& r) {
    add_integer_operators<Integers<std::int16_t, TypeId::SmallInt>>(r, "int2");
    add_integer_operators<Integers<std::int32_t, TypeId::Integer>>(r, "int4");
    add_integer_operators<Integers<std::int64_t, TypeId::BigInt>>(r, "int8");
    add_float_operators<float>(r, "(float4, float4) -> float4");
    add_float_operators<double>(r, "(float4, float8) -> float8");
    add_float_operators<double>(r, "(float8, T) -> float8 for float4 float8");
    add_numeric_operators(r);
    r.total("-(T) -> T for float4 float8", lift([](double a) { return -a; }), kNegates);
    r.total("+(T) -> T for int2 int4 int8 float4 float8 numeric", identity(), "Leaves a number as it is.");
    for (const std::string name : {"@", "abs"}) {
        r.total(name + "(T) -> T for float4 float8", lift([](double a) { return std::abs(a); }), kAbsolute);
        r.total(name + "(numeric) -> numeric", lift([](const Numeric& a) { return a.abs(); }));
    }
    for (const std::string name : {"%", "mod"}) {
        r.partial(name + "(T, T) -> T for int2 int4 int8",
                  Implementation{take_remainders}.safe_with(has_safe_integer_divisor), kRemainder);
        r.partial(name + "(numeric, numeric) -> numeric",
                  lift([](const Numeric& a, const Numeric& b) { return a % b; }));
    }
    r.total("&(T, T) -> T for int2 int4 int8", lift([](Word a, Word b) { return a & b; }), "Bitwise AND.");
    r.total("|(T, T) -> T for int2 int4 int8", lift([](Word a, Word b) { return a | b; }), "Bitwise OR.");
    r.total("#(T, T) -> T for int2 int4 int8", lift([](Word a, Word b) { return a ^ b; }),
            "Bitwise exclusive OR.");
    r.total("~(T) -> T for int2 int4 int8", lift([](Word a) { return ~a; }), "Bitwise NOT.");
}

}  // namespace tideline::expr
