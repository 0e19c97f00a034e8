// Moves rows between workers. What goes in here comes out of the same operator on the row's worker.

#include "compute/combiner.h"
#include "compute/first_rows.h"
#include "compute/operators/operators.h"
#include "compute/router.h"

namespace tideline::compute {
namespace {

class ExchangeRows final : public Operator {
public:
    ExchangeRows(const plan::Exchange& exchange, const OperatorContext& context)
        : to_all_(exchange.to_all),
          router_(context.input, exchange.key, context.group.size),
          channel_(*context.channel) {
        if (exchange.summed) combiner_.emplace(*exchange.summed, context.input);
        if (exchange.top) first_ = FirstRows::of(*exchange.top, context);
        channel_.flush = [this] {
            if (holds_rows_back()) send(first_ ? first_->take() : combiner_->drain());
        };
    }

    Emissions consume(std::size_t /*port*/, Chunk chunk, Step& /*step*/) override {
        if (first_) {
            first_->add(chunk);
        } else if (!combiner_ || !combiner_->absorb(chunk)) {
            send(chunk);
        } else if (combiner_->is_full()) {
            send(combiner_->drain());
        }
        return {};
    }

    const Cutoff* cutoff() const override { return first_ ? &first_->cutoff() : nullptr; }
    bool has_pending() const override { return channel_.rows_in_flight > 0 || holds_rows_back(); }
    std::size_t memory() const override { return first_ ? first_->memory() : 0; }

    Emissions complete(Step& /*step*/) override {
        for (; !channel_.arrived.empty(); channel_.arrived.pop_front())
            co_yield channel_.arrived.front()->chunk();
    }

private:
    bool holds_rows_back() const {
        return (first_ && !first_->empty()) || (combiner_ && !combiner_->is_empty());
    }

    void send(Chunk chunk) {
        channel_.rows_in_flight += chunk.size();
        if (to_all_) {
            for (BlockWriter& rows : channel_.outgoing) rows.next().append(chunk);
            return;
        }
        const auto& shares = router_.split(chunk);
        for (std::size_t worker = 0; worker < shares.size(); ++worker)
            channel_.outgoing[worker].append(chunk, shares[worker]);
    }

    bool to_all_;
    std::optional<Combiner> combiner_;
    std::optional<FirstRows> first_;
    Router router_;
    Channel& channel_;
};

}  // namespace

OperatorPtr make_operator(const plan::Exchange& exchange, const OperatorContext& context) {
    return std::make_unique<ExchangeRows>(exchange, context);
}

}  // namespace tideline::compute
