// An accumulator's result depends on what its group holds now, and not on how it got there.
#include <random>

#include "core/values/text_form.h"
#include "expr/registry.h"
#include "support/suites.h"

namespace tideline::expr {
namespace {

/// One group of one aggregate, fed with text.
class Tally {
public:
    Tally(std::string_view name, const std::vector<Type>& types) : types_(types) {
        Exprs arguments;
        for (const Type& type : types) arguments.push_back(column(0, type));
        overload_ = resolve_aggregate(name, arguments);
        accumulator_ = overload_.function->make_accumulator();
        accumulator_->resize(kGroup + 1);
    }

    using Updates = std::vector<std::pair<std::vector<std::string>, Diff>>;

    void update(const Updates& updates) {
        Block block(types_);
        for (const auto& [texts, diff] : updates) {
            Row row;
            for (const std::string& text : texts)
                row.push_back(text == "NULL" ? Value() : parse_value(types_[row.size()], text));
            block.push(row, diff);
        }
        accumulator_->update(std::vector(block.size(), kGroup), block.chunk().columns, block.chunk().diffs);
    }

    std::string after(const std::string& text, Diff diff) {
        update({{{text}, diff}});
        return result();
    }

    std::string result() {
        Column out(overload_.result.physical());
        RowErrors errors;
        accumulator_->results(std::array{kGroup}, out, errors);
        if (!errors.empty()) return errors.front().error.message;
        return out.is_null(0) ? "NULL" : format_value(overload_.result, out.datum(0));
    }

private:
    static constexpr GroupId kGroup = 2;

    std::vector<Type> types_;
    AggregateOverload overload_;
    std::unique_ptr<Accumulator> accumulator_;
};

std::vector<std::string> awkward_inputs(const Type& type) {
    if (type.is(TypeId::Boolean)) return {"t", "f", "NULL"};
    if (type.is(TypeId::Interval)) return {"1 mon", "-3 days", "00:00:01.5", "2147483647 days", "NULL"};
    if (type.is(TypeId::BigInt)) return {"9223372036854775807", "-9223372036854775808", "7", "NULL"};
    if (type.is_integer()) return {"32767", "-5", "0", "12", "NULL"};
    return {"1e38",  "-1e38", "1e-37", "0.1", "0.10",     "3",        "-2.5",
            "7.125", "0",     "NULL",  "NaN", "Infinity", "-Infinity"};
}

}  // namespace

class AccumulatorTest : public QObject {
    Q_OBJECT

private slots:
    void everyAccumulatorForgetsItsHistory() {
        std::mt19937 random(3);
        for (const Registry::Chapter& chapter : Registry::instance().chapters()) {
            for (const Function* function : chapter.functions) {
                if (function_kind(function->name) != FunctionKind::Aggregate) continue;
                if (static_cast<const AggregateFunction*>(function)->make_accumulator == nullptr) continue;
                std::vector<Type> types;
                types.reserve(function->signature.parameters.size());
                for (const TypePattern& pattern : function->signature.parameters)
                    types.push_back(pattern.is_exact() ? pattern.type : TypeId::Integer);
                for (int trial = 0; trial < 40; ++trial) compare_histories(function->name, types, random);
            }
        }
    }

    void aHugeFloatLeavesNoTrace() {
        Tally sum("sum", {TypeId::Double});
        QCOMPARE(sum.after("1e-39", 1), "1e-39");
        QCOMPARE(sum.after("1e38", 1), "1e+38");
        QCOMPARE(sum.after("1e308", 2), "value out of range: overflow");
        QCOMPARE(sum.after("NaN", 1), "NaN");
        sum.update({{{"1e38"}, -1}, {{"NaN"}, -1}, {{"1e308"}, -2}});
        QCOMPARE(sum.result(), "1e-39");
        QCOMPARE(sum.after("1e-39", -1), "NULL");
    }

    void aNumericSumHasTheGreatestScalePresent() {
        Tally sum("sum", {TypeId::Numeric});
        QCOMPARE(sum.after("1.5", 2), "3.0");
        QCOMPARE(sum.after("0.000", 1), "3.000");
        QCOMPARE(sum.after("0.000", -1), "3.0");
    }

    void integerSumsOutgrowAWord() {
        QCOMPARE(Tally("sum", {TypeId::BigInt}).after("9223372036854775807", 4), "36893488147419103228");
        QCOMPARE(Tally("sum", {TypeId::Integer}).after("2147483647", Diff{1} << 40), "bigint out of range");
    }

private:
    /// Reaches one multiset directly, and again by shuffled single updates with others that cancel.
    static void compare_histories(const std::string& name, const std::vector<Type>& types,
                                  std::mt19937& random) {
        Tally::Updates kept;
        Tally::Updates history;
        for (int i = 0; i < 8; ++i) {
            std::vector<std::string> row;
            row.reserve(types.size());
            for (const Type& type : types)
                row.push_back(awkward_inputs(type)[random() % awkward_inputs(type).size()]);
            const auto copies = static_cast<Diff>(random() % 3 + 1);
            history.insert(history.end(), copies, {row, 1});
            if (random() % 3 == 0) {
                kept.emplace_back(row, copies);
            } else {
                history.emplace_back(row, -copies);
            }
        }
        std::ranges::shuffle(history, random);
        Tally direct(name, types);
        Tally winding(name, types);
        direct.update(kept);
        for (const auto& update : history) winding.update({update});
        QCOMPARE(name + " = " + winding.result(), name + " = " + direct.result());
    }
};

TIDELINE_SUITE(AccumulatorTest);

}  // namespace tideline::expr

#include "accumulator_test.moc"
