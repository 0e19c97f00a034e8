// Runs an operator whose groups are independent over one share of them at a time, so that its state stays in
// the cache, and the memory for it is used again. That suits only input that all comes at once.

#include "compute/operators/operators.h"
#include "compute/router.h"

namespace tideline::compute {
namespace {

class ByParts final : public Operator {
public:
    ByParts(const plan::Columns& key, const std::vector<Type>& input, std::function<OperatorPtr()> make)
        : router_(input, key, kParts), types_(input), make_(std::move(make)), parts_(1, BlockWriter(input)) {}

    Emissions consume(std::size_t /*port*/, Chunk chunk, Step& /*step*/) override {
        rows_ += chunk.size();
        bytes_ += chunk.size() * (chunk.columns.size() + 1) * sizeof(Word);
        for (const Column* column : chunk.columns) bytes_ += column->all_bytes().size();
        if (parts_.size() == 1 && rows_ > kFewRows) {
            const Blocks earlier = parts_.front().take();
            parts_.assign(kParts, BlockWriter(types_));
            for (const BlockPtr& block : earlier) share_out(block->chunk());
        }
        parts_.size() == 1 ? parts_.front().next().append(chunk) : share_out(chunk);
        return {};
    }

    Emissions complete(Step& step) override {
        for (BlockWriter& part : parts_) {
            inner_ = make_();
            for (BlockPtr& block : part.take()) {
                ensure(inner_->consume(0, std::exchange(block, {})->chunk(), step).is_empty(),
                       "an operator that is run by parts answers only once it has all its input");
                co_yield Chunk{};
            }
            Emissions answer = inner_->complete(step);
            while (const Chunk* chunk = answer.next()) co_yield *chunk;
        }
        inner_.reset();
        bytes_ = 0;
    }

    std::size_t memory() const override { return bytes_ + (inner_ ? inner_->memory() : 0); }

private:
    static constexpr std::size_t kParts = 128;
    static constexpr std::size_t kFewRows = 32 * kBlockRows;

    void share_out(Chunk chunk) {
        const auto& shares = router_.split(chunk);
        for (std::size_t part = 0; part < kParts; ++part) parts_[part].append(chunk, shares[part]);
    }

    Router router_;
    std::vector<Type> types_;
    std::function<OperatorPtr()> make_;
    std::vector<BlockWriter> parts_;
    OperatorPtr inner_;
    std::size_t rows_ = 0;
    std::size_t bytes_ = 0;
};

/// None unless the operator keeps every row, in groups by that key.
plan::Columns key_to_part_by(const plan::Node& node) {
    if (const auto* window = std::get_if<plan::Window>(&node.op)) return window->key;
    const auto* reduce = std::get_if<plan::Reduce>(&node.op);
    const auto keeps_rows = [](const plan::Aggregate& call) { return call.function->fold != nullptr; };
    return reduce != nullptr && std::ranges::any_of(reduce->aggregates, keeps_rows) ? reduce->key
                                                                                    : plan::Columns();
}

}  // namespace

OperatorPtr make_operator(const plan::Node& node, const OperatorContext& context) {
    const auto make = [&node](const OperatorContext& where) {
        return std::visit([&](const auto& op) { return make_operator(op, where); }, node.op);
    };
    const plan::Columns key = context.gets_only_insertions ? key_to_part_by(node) : plan::Columns();
    if (key.empty()) return make(context);
    return std::make_unique<ByParts>(key, context.input, [make, context] { return make(context); });
}

}  // namespace tideline::compute
