// The operators that take each row by itself. Only a map that draws random values has to remember its rows.

#include "compute/operators/operators.h"
#include "compute/row_filter.h"
#include "core/rows/consolidator.h"

namespace tideline::compute {
namespace {

class MapRows : public Operator {
public:
    explicit MapRows(const plan::Map& map) : filter_(map.filters), outputs_(make_evaluators(map.outputs)) {}

    Emissions consume(std::size_t /*port*/, Chunk chunk, Step& step) override {
        expr::Input input = filter_.apply(chunk, step);
        if (input.size == 0) co_return;
        filter_.evaluate(outputs_, chunk, input, step, columns_);
        if (input.selected != nullptr) {
            diffs_.resize(input.size);
            for (std::size_t i = 0; i < input.size; ++i) diffs_[i] = chunk.diffs[input.selected[i]];
            chunk.diffs = diffs_;
        }
        co_yield Chunk{columns_, chunk.diffs};
    }

private:
    RowFilter filter_;
    std::vector<expr::Evaluator> outputs_;
    std::vector<const Column*> columns_;
    Buffer<Diff> diffs_;
};

/// random() could not be undone, and each copy of a row needs a value of its own. So this waits for
/// the net input of its one time, and maps that a copy at a time.
class MapRandomly final : public MapRows {
public:
    MapRandomly(const plan::Map& map, const OperatorContext& context)
        : MapRows(map), input_(context.input), counted_(context.input), copies_(context.input) {}

    Emissions consume(std::size_t /*port*/, Chunk chunk, Step& /*step*/) override {
        input_.add(chunk);
        return {};
    }

    bool has_pending() const override { return !input_.empty(); }
    std::size_t memory() const override { return input_.memory(); }

    Emissions complete(Step& step) override {
        while (input_.drain(counted_)) {
            for (std::uint32_t row = 0; row < counted_.size();) {
                rows_.clear();
                while (row < counted_.size() && rows_.size() < kBlockRows) {
                    rows_.push_back(row);
                    row += --counted_.diffs()[row] > 0 ? 0 : 1;
                }
                copies_.clear();
                copies_.append(counted_.chunk(), rows_);
                copies_.diffs().assign(rows_.size(), 1);
                Emissions mapped = MapRows::consume(0, copies_.chunk(), step);
                while (const Chunk* out = mapped.next()) co_yield *out;
            }
        }
    }

private:
    Consolidator input_;
    Block counted_, copies_;
    Buffer<std::uint32_t> rows_;
};

class PassRows final : public Operator {
public:
    Emissions consume(std::size_t /*port*/, Chunk chunk, Step& /*step*/) override { co_yield chunk; }
};

class RepeatRows final : public Operator {
public:
    explicit RepeatRows(const OperatorContext& context) : out_(context.output) {}

    Emissions consume(std::size_t /*port*/, Chunk chunk, Step& /*step*/) override {
        const Word* copies = chunk.columns.back()->words();
        rows_.clear();
        for (std::uint32_t i = 0; i < chunk.size(); ++i) {
            if (copies[i] > 0) rows_.push_back(i);
        }
        out_.clear();
        out_.append(chunk, rows_);
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            out_.diffs()[i] = multiply_diffs(out_.diffs()[i], copies[rows_[i]]);
        }
        co_yield out_.chunk();
    }

private:
    Buffer<std::uint32_t> rows_;
    Block out_;
};

}  // namespace

OperatorPtr make_operator(const plan::Map& map, const OperatorContext& context) {
    if (map.is_random()) return std::make_unique<MapRandomly>(map, context);
    return std::make_unique<MapRows>(map);
}

OperatorPtr make_operator(const plan::Union& /*concatenation*/, const OperatorContext& /*context*/) {
    return std::make_unique<PassRows>();
}

OperatorPtr make_operator(const plan::Feedback& /*feedback*/, const OperatorContext& /*context*/) {
    return std::make_unique<PassRows>();
}

OperatorPtr make_operator(const plan::Repeat& /*repeat*/, const OperatorContext& context) {
    return std::make_unique<RepeatRows>(context);
}

}  // namespace tideline::compute
