// Set-returning functions. One row may give any number, so they are drawn a block at a time.

#include "compute/operators/operators.h"
#include "compute/row_filter.h"
#include "core/rows/consolidator.h"

namespace tideline::compute {
namespace {

class FlatMapRows final : public Operator {
public:
    FlatMapRows(const plan::FlatMap& flat_map, const OperatorContext& context)
        : plan_(flat_map), long_rows_(context.input), held_(context.input), out_(context.output) {
        for (const plan::TableCall& call : flat_map.calls) {
            std::vector<Type> types;
            for (const expr::ExprPtr& argument : call.arguments) {
                types.push_back(argument->type);
                arguments_.emplace_back(argument);
            }
            generators_.push_back(call.function->make_generator(types));
        }
    }

    Emissions consume(std::size_t /*port*/, Chunk chunk, Step& step) override {
        return expand(chunk, step, false);
    }

    void heed(CutoffColumn ordinals) override { cutoff_ = ordinals.cutoff; }
    bool has_pending() const override { return !long_rows_.empty(); }
    std::size_t memory() const override { return long_rows_.memory(); }

    Emissions complete(Step& step) override {
        while (long_rows_.drain(held_)) {
            Emissions rest = expand(held_.chunk(), step, true);
            while (const Chunk* out = rest.next()) co_yield *out;
        }
    }

private:
    /// An input row may come and go within one time, as a join's padded row does, and could stand for a
    /// series that never ends. So each gets this many rows at once, and the rest only if it stays.
    static constexpr Word kEagerRows = 16 * kBlockRows;

    Emissions expand(Chunk chunk, Step& step, bool gives_rest) {
        expr::Input input = filter_.apply(chunk, step);
        filter_.evaluate(arguments_, chunk, input, step, argument_columns_);
        for (std::size_t i = 0; i < input.size; ++i) {
            const std::uint32_t row = input.row(i);
            try {
                start(i);
            } catch (const Error& error) {
                step.errors.add(error, chunk.diffs[row]);
                continue;
            }
            if (gives_rest) {
                co_yield flush(chunk);
                skip_eager_rows(row);
            }
            while (!is_cut_off() && draw(row, gives_rest ? std::numeric_limits<Word>::max() : kEagerRows))
                co_yield flush(chunk);
            if (!gives_rest && drawn_ == kEagerRows) hold(chunk, row);
        }
        co_yield flush(chunk);
    }

    /// Whether a top-k wants none of the rows that the present input row has yet to give.
    bool is_cut_off() const {
        return cutoff_ != nullptr && !cutoff_->is_descending() && cutoff_->excludes(Datum::of(drawn_ + 1));
    }

    void hold(Chunk chunk, std::uint32_t row) {
        held_.clear();
        held_.append(chunk, {&row, 1});
        long_rows_.add(held_.chunk());
    }

    void skip_eager_rows(std::uint32_t row) {
        for (; drawn_ < kEagerRows; sources_.clear()) draw(row, kEagerRows);
    }

    void start(std::size_t index) {
        values_.clear();
        for (const Column* column : argument_columns_) values_.push_back(column->datum(index));
        std::span<const Datum> rest = values_;
        for (std::size_t call = 0; call < generators_.size(); ++call) {
            const std::size_t count = plan_.calls[call].arguments.size();
            generators_[call]->start(rest.first(count));
            rest = rest.subspan(count);
        }
        exhausted_.assign(generators_.size(), false);
        drawn_ = 0;
    }

    /// Adds generated rows for the input `row`, until it has had `most`. True if they fill the block, so that
    /// there may be more.
    bool draw(std::uint32_t row, Word most) {
        if (drawn_ == most) return false;
        if (sources_.empty()) out_.clear();
        const std::size_t room = std::min<std::size_t>(kBlockRows - sources_.size(), most - drawn_);
        const std::span<Column> generated = out_.columns().subspan(plan_.kept.size());
        std::size_t longest = 0;
        for (std::size_t call = 0, at = 0; call < generators_.size(); at += plan_.calls[call++].width) {
            if (exhausted_[call]) continue;
            const LocalZone zone(plan_.calls[call].function->zone);
            const std::size_t drawn =
                generators_[call]->next(generated.subspan(at, plan_.calls[call].width), room);
            exhausted_[call] = drawn < room;
            longest = std::max(longest, drawn);
        }
        sources_.resize(sources_.size() + longest, row);
        for (std::size_t i = 0; plan_.ordinality && i < longest; ++i)
            generated.back().push_word(drawn_ + static_cast<Word>(i) + 1);
        drawn_ += static_cast<Word>(longest);
        for (Column& column : generated) column.push_nulls(sources_.size() - column.size());
        return sources_.size() == kBlockRows;
    }

    Chunk flush(Chunk input) {
        if (sources_.empty()) return {};
        for (std::size_t i = 0; i < plan_.kept.size(); ++i) {
            out_.column(i).append(*input.columns[plan_.kept[i]], sources_);
        }
        for (const auto row : sources_) out_.diffs().push_back(input.diffs[row]);
        sources_.clear();
        return out_.chunk();
    }

    const plan::FlatMap& plan_;
    const Cutoff* cutoff_ = nullptr;  ///< On the ordinals.
    Consolidator long_rows_;
    Block held_;
    RowFilter filter_{{}};
    std::vector<expr::Evaluator> arguments_;
    std::vector<std::unique_ptr<expr::RowGenerator>> generators_;

    std::vector<const Column*> argument_columns_;
    std::vector<Datum> values_;
    std::vector<bool> exhausted_;
    Word drawn_ = 0;
    Buffer<std::uint32_t> sources_;  ///< The input row behind each row being built.
    Block out_;
};

}  // namespace

OperatorPtr make_operator(const plan::FlatMap& flat_map, const OperatorContext& context) {
    return std::make_unique<FlatMapRows>(flat_map, context);
}

}  // namespace tideline::compute
