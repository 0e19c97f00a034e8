// generate_series, which yields its rows as they are asked for, however many there are.
#include "core/values/times/datetime.h"
#include "expr/library.h"
#include "expr/tables/generate.h"

namespace tideline::expr {
namespace {

void refuse_zero_step(bool zero) {
    if (zero) throw Error(sqlstate::kInvalidParameterValue, "step size cannot equal zero");
}

class IntegerSeries final : public RowGenerator {
public:
    void start(std::span<const Datum> arguments) override {
        remaining_ = 0;
        if (has_null(arguments)) return;
        next_ = arguments[0].word;
        step_ = arguments[2].word;
        refuse_zero_step(step_ == 0);
        remaining_ = std::max<Int128>((Int128{arguments[1].word} - arguments[0].word + step_) / step_, 0);
    }

    std::size_t next(std::span<Column> out, std::size_t limit) override {
        const auto count = static_cast<std::size_t>(std::min<Int128>(remaining_, limit));
        Word* words = out[0].extend_words(count);
        for (std::size_t i = 0; i < count; ++i) words[i] = static_cast<Word>(next_ + i * step_);
        next_ += count * step_;
        remaining_ -= count;
        return count;
    }

private:
    std::uint64_t next_ = 0;  ///< Unsigned, since the step after the last may wrap.
    Word step_ = 1;
    Int128 remaining_ = 0;
};

/// Adds the step again and again. A value too large for its type is past any stop, and ends the series.
class SteppedSeries : public RowGenerator {
public:
    void start(std::span<const Datum> arguments) final {
        done_ = true;
        if (!has_null(arguments)) done_ = !begin(arguments);
    }

    std::size_t next(std::span<Column> out, std::size_t limit) final {
        std::size_t count = 0;
        try {
            while (!done_ && count < limit) {
                emit(out[0]);
                ++count;
                done_ = !advance();
            }
        } catch (const Error&) {
            done_ = true;
        }
        return count;
    }

private:
    // Both say whether the current value is within the series.
    virtual bool begin(std::span<const Datum> arguments) = 0;
    virtual bool advance() = 0;
    virtual void emit(Column& out) const = 0;

    bool done_ = true;
};

class NumericSeries final : public SteppedSeries {
    static Numeric finite(Datum argument, std::string_view role) {
        Numeric value = Numeric::decode(argument.bytes);
        if (value.is_finite()) return value;
        throw Error(sqlstate::kInvalidParameterValue, "{} cannot be {}", role,
                    value.is_nan() ? "NaN" : "infinity");
    }

    bool begin(std::span<const Datum> arguments) override {
        current_ = finite(arguments[0], "start value");
        stop_ = finite(arguments[1], "stop value");
        step_ = finite(arguments[2], "step size");
        refuse_zero_step(step_.is_zero());
        return within();
    }
    bool advance() override {
        current_ = current_ + step_;
        return within();
    }
    void emit(Column& out) const override { current_.push_to(out); }
    bool within() const { return current_.compare(stop_) * step_.sign() <= 0; }

    Numeric current_;
    Numeric stop_;
    Numeric step_;
};

class TimestampSeries final : public SteppedSeries {
    bool begin(std::span<const Datum> arguments) override {
        current_ = arguments[0].word;
        stop_ = arguments[1].word;
        step_ = Interval::decode(arguments[2].bytes);
        refuse_zero_step(step_.span() == 0);
        if (!is_finite_time(current_) && within())
            throw Error(sqlstate::kInvalidParameterValue, "start value cannot be infinity");
        return within();
    }
    /// A step such as '1 month -29 days' can come to a standstill, which would otherwise never end.
    bool advance() override {
        const Word previous = std::exchange(current_, add_interval_locally(current_, step_));
        return current_ != previous && within();
    }
    void emit(Column& out) const override { out.push_word(current_); }
    bool within() const { return step_.span() > 0 ? current_ <= stop_ : current_ >= stop_; }

    Word current_ = 0;
    Word stop_ = 0;
    Interval step_;
};

}  // namespace

void add_series(Registry& r) {
    r.table("generate_series(T, T, T = 1) -> T for int4 int8", make_generator<IntegerSeries>,
            "The values from a start to a stop, a step apart.");
    r.table("generate_series(numeric, numeric, numeric = 1) -> numeric", make_generator<NumericSeries>);
    r.table("generate_series(T, T, interval) -> T for timestamp timestamptz",
            make_generator<TimestampSeries>);
}

}  // namespace tideline::expr
