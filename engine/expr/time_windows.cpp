#include "expr/time_windows.h"

#include "core/values/times/datetime.h"

namespace tideline::expr {
namespace {

Word saturated(bool is_timestamp, Int128 time) {
    if (is_timestamp ? is_valid_timestamp(time) : time > kInfinitePast && time < kInfiniteFuture)
        return static_cast<Word>(time);
    return time < 0 ? kInfinitePast : kInfiniteFuture;
}

/// `offset` is from zero to just under `size`.
Int128 aligned(Word time, Word size, Word offset) {
    const Word past = floor_modulo(time, size) - offset;
    return Int128{time} - (past < 0 ? past + size : past);
}

template <class Compute>
void map_times(const Invocation& call, Compute compute) {
    const Column& times = *call.arguments[0].column;
    Word* results = call.result.extend_words(call.size);
    for (std::size_t row = 0; row < call.size; ++row)
        results[row] = is_finite_time(times.word(row)) ? compute(times.word(row)) : times.word(row);
    for (std::size_t row = 0; times.may_have_nulls() && row < call.size; ++row) {
        if (times.is_null(row)) call.result.set_null(row);
    }
}

void compute_window_starts(const Invocation& call) {
    if (call.size == 0) return;
    const Word size = call.arguments[1].datum(0).word;
    const Word offset = call.arguments[2].datum(0).word;
    // Most rows are in the window of the row before, which spares a division.
    Int128 start = kInfiniteFuture;
    map_times(call, [&, is_timestamp = call.result_type.has_date()](Word time) {
        if (time < start || time >= start + size) start = aligned(time, size, offset);
        return saturated(is_timestamp, start);
    });
}

void compute_slices(const Invocation& call) {
    compute_window_starts(call);
    Word* starts = call.result.words() + call.result.size() - call.size;
    for (std::size_t row = 0; row < call.size; ++row) {
        if (starts[row] == kInfinitePast) starts[row] = call.arguments[0].column->word(row);
    }
}

void compute_later_times(const Invocation& call) {
    if (call.size == 0) return;
    map_times(call, [length = call.arguments[1].datum(0).word, is_timestamp = call.result_type.has_date()](
                        Word time) { return saturated(is_timestamp, Int128{time} + length); });
}

ScalarFunction total_function(std::string name, Kernel kernel) {
    ScalarFunction function{{std::move(name)}, kernel};
    function.can_fail = false;
    return function;
}

class HopStarts final : public RowGenerator {
public:
    explicit HopStarts(bool is_timestamp) : is_timestamp_(is_timestamp) {}

    void start(std::span<const Datum> arguments) override {
        const Word time = arguments[0].word;
        lone_.reset();
        if (arguments[0].null || !is_finite_time(time)) lone_ = arguments[0];
        slide_ = arguments[1].word;
        next_ = aligned(time, slide_, arguments[3].word);
        too_early_ = lone_ ? next_ : Int128{time} - arguments[2].word;
    }

    std::size_t next(std::span<Column> out, std::size_t limit) override {
        std::size_t count = 0;
        if (lone_ && limit > 0) {
            out[0].push(*std::exchange(lone_, {}));
            return 1;
        }
        for (; count < limit && next_ > too_early_; ++count, next_ -= slide_)
            out[0].push_word(saturated(is_timestamp_, next_));
        return count;
    }

private:
    bool is_timestamp_;
    std::optional<Datum> lone_;
    Word slide_ = 1;
    Int128 next_ = 0, too_early_ = 0;
};

}  // namespace

ExprPtr window_start(const ExprPtr& time, Word size, Word offset) {
    static const ScalarFunction function = total_function("$window_start", compute_window_starts);
    return apply(function, {time, bigint(size), bigint(floor_modulo(offset, size))}, time->type);
}

ExprPtr slice_of(const ExprPtr& time, Word size, Word offset) {
    static const ScalarFunction function = total_function("$slice", compute_slices);
    return apply(function, {time, bigint(size), bigint(floor_modulo(offset, size))}, time->type);
}

ExprPtr later_by(const ExprPtr& time, Word length) {
    static const ScalarFunction function = total_function("$later_by", compute_later_times);
    return apply(function, {time, bigint(length)}, time->type);
}

Word later_by(const Type& type, Word time, Word length) {
    return is_finite_time(time) ? saturated(type.has_date(), Int128{time} + length) : time;
}

TableOverload hop_starts(const ExprPtr& time, Word slide, Word size, Word offset) {
    static const TableFunction function{{"hop"},
                                        [](std::span<const Type> types) -> std::unique_ptr<RowGenerator> {
                                            return std::make_unique<HopStarts>(types[0].has_date());
                                        }};
    return {&function,
            {time, bigint(slide), bigint(size), bigint(floor_modulo(offset, slide))},
            {{"", time->type}}};
}

}  // namespace tideline::expr
