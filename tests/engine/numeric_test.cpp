// Numeric arithmetic against GMP's rationals, on values either side of each change of representation.
#include "core/values/numbers/numeric.h"

#include <random>

#include "core/values/numbers/big_int_gmp.h"
#include "expr/calls.h"
#include "expr/evaluator.h"
#include "support/suites.h"

namespace tideline {
namespace {

constexpr int kNumericTrials = 3000;

mpq_class as_rational(const Numeric& number) {
    return mpq_class(to_mpz(number.coefficient())) / to_mpz(BigInt::power_of_ten(number.scale()));
}

Numeric random_numeric(std::mt19937_64& random) {
    constexpr std::array kEdges{0, 4, 31, 63, 64, 126, 127, 128, 200};
    const mpz_class edge = mpz_class(1) << kEdges[random() % kEdges.size()];
    const mpz_class noise = random() % 2 == 0 ? mpz_class(random() % 3) : mpz_class(random()) % edge;
    const BigInt magnitude = from_mpz(edge - 1 + noise);
    return Numeric(random() % 2 == 0 ? magnitude : -magnitude,
                   static_cast<int>(random() % 4 == 0 ? random() % 45 : random() % 3));
}

/// Whether `result` is `exact` rounded at its own scale, with halves away from zero.
bool is_nearest(const Numeric& result, const mpq_class& exact) {
    const mpq_class twice_error = 2 * (as_rational(result) - exact) / as_rational(Numeric(1, result.scale()));
    return abs(twice_error) < 1 || twice_error == sgn(exact);
}

}  // namespace

class NumericTest : public QObject {
    Q_OBJECT

private slots:
    void arithmeticIsExact() {
        std::mt19937_64 random(1);
        for (int trial = 0; trial < kNumericTrials; ++trial) {
            const Numeric a = random_numeric(random);
            const Numeric b = random_numeric(random);
            const std::string operands = a.to_string() + " and " + b.to_string();
            QVERIFY2(as_rational(a + b) == as_rational(a) + as_rational(b), operands.c_str());
            QVERIFY2(as_rational(a - b) == as_rational(a) - as_rational(b), operands.c_str());
            QVERIFY2(as_rational(a * b) == as_rational(a) * as_rational(b), operands.c_str());
            QVERIFY2(a.compare(b) == sgn(as_rational(a) - as_rational(b)), operands.c_str());
            QVERIFY2(is_nearest(a.rounded(1), as_rational(a)), operands.c_str());
            if (b.is_zero()) continue;
            QVERIFY2(is_nearest(a / b, as_rational(a) / as_rational(b)), operands.c_str());
            QVERIFY2((a.divided(b, 0, Numeric::Rounding::TowardsZero) * b + a % b).compare(a) == 0,
                     operands.c_str());
        }
    }

    void kernelsAgreeWithTheGeneralArithmetic() {
        std::mt19937_64 random(3);
        for (int trial = 0; trial < kNumericTrials; ++trial) {
            const Numeric a = random_numeric(random);
            const Numeric b = random_numeric(random);
            const auto evaluate = [&](std::string_view symbol) {
                return expr::evaluate_row(
                    expr::call(symbol, {expr::literal(Value(a.encode()), TypeId::Numeric),
                                        expr::literal(Value(b.encode()), TypeId::Numeric)}));
            };
            QCOMPARE(evaluate("+").bytes(), (a + b).encode());
            QCOMPARE(evaluate("-").bytes(), (a - b).encode());
            QCOMPARE(evaluate("*").bytes(), (a * b).encode());
            QCOMPARE(evaluate("<").word() != 0, a.compare(b) < 0);
        }
    }

    void eachValueHasOneEncoding() {
        std::mt19937_64 random(2);
        for (int trial = 0; trial < kNumericTrials; ++trial) {
            const Numeric a = random_numeric(random);
            const Numeric detour(random_numeric(random).coefficient(), a.scale());
            const std::string bytes = a.encode();
            QCOMPARE(Numeric::decode(bytes).to_string(), a.to_string());
            QCOMPARE(Numeric::parse(a.to_string()).encode(), bytes);
            QCOMPARE((a + detour - detour).encode(), bytes);
            QCOMPARE(a.rounded(a.scale() + 40).trimmed().encode(), a.trimmed().encode());
            Column column(Physical::Bytes);
            a.push_to(column);
            QCOMPARE(std::string(column.bytes(0)), bytes);
        }
    }

    void quotientsHavePostgresScales() {
        const auto quotient = [](const char* a, const char* b) {
            return (Numeric::parse(a) / Numeric::parse(b)).to_string();
        };
        QCOMPARE(quotient("1", "3"), "0.33333333333333333333");
        QCOMPARE(quotient("10", "4"), "2.5000000000000000");
        QCOMPARE(quotient("100000", "3"), "33333.333333333333");
        QCOMPARE(quotient("0", "7"), "0.00000000000000000000");
        QCOMPARE(quotient("1e20", "3"), "33333333333333333333");
    }
};

TIDELINE_SUITE(NumericTest);

}  // namespace tideline

#include "numeric_test.moc"
