// WITH RECURSIVE. Updates wait by iteration, and only the earliest are released: the dataflow runs the
// recursive term on them before this operator is completed again. So when an iteration's turn comes,
// all that it derives from is final.

#include "compute/operators/operators.h"
#include "compute/ordered_groups.h"
#include "core/rows/consolidator.h"

namespace tideline::compute {
namespace {

class IterateRows final : public Operator {
public:
    IterateRows(const plan::Iterate& iterate, const OperatorContext& context)
        : limit_(iterate.iteration_limit), types_(context.output), arriving_(types_), out_(types_) {
        if (iterate.distinct_key)
            derivations_.emplace(types_, *iterate.distinct_key, std::vector{SortKey{0}});
    }

    Emissions consume(std::size_t /*port*/, Chunk chunk, Step& /*step*/) override {
        const Word* iterations = chunk.columns.front()->words();
        std::map<Word, std::vector<std::uint32_t>> rows;
        for (std::uint32_t i = 0; i < chunk.size(); ++i) rows[iterations[i]].push_back(i);
        for (const auto& [iteration, selection] : rows) {
            arriving_.clear();
            arriving_.append(chunk, selection);
            round(iteration).updates.add(arriving_.chunk());
        }
        return {};
    }

    bool has_pending() const override { return !rounds_.empty(); }
    Word stage() const override { return rounds_.empty() ? 0 : rounds_.begin()->first; }

    Emissions complete(Step& step) override {
        if (rounds_.empty()) co_return;
        auto earliest = rounds_.extract(rounds_.begin());
        const Word iteration = earliest.key();
        while (earliest.mapped().updates.drain(out_)) {
            if (derivations_) {
                derivations_->absorb(out_.chunk());
            } else {
                co_yield within_limit(step);
            }
        }
        if (!derivations_) co_return;

        const Buffer<Slot> touched = derivations_->take_touched();
        std::set<GroupId>& unsettled = earliest.mapped().unsettled;
        for (const Slot row : touched) {
            derivations_->commit(row);
            unsettled.insert(derivations_->group_of(row));
        }
        shown_.resize(derivations_->group_limit(), kNoSlot);
        std::vector<Match> changes;
        for (const GroupId group : unsettled) settle(group, iteration, changes);
        for (std::size_t start = 0; start < changes.size(); start += kBlockRows) {
            out_.clear();
            derivations_->unpack({&changes[start], std::min(kBlockRows, changes.size() - start)}, out_);
            co_yield within_limit(step);
        }
        derivations_->prune(touched);
    }

    std::size_t memory() const override {
        std::size_t total = derivations_ ? derivations_->memory() : 0;
        for (const auto& [iteration, waiting] : rounds_) total += waiting.updates.memory();
        return total;
    }

private:
    struct Round {
        explicit Round(const std::vector<Type>& types) : updates(types) {}

        Consolidator updates;
        /// Rows that lost their first derivation, and have another in this iteration if it survives.
        std::set<GroupId> unsettled;
    };

    Round& round(Word iteration) { return rounds_.try_emplace(iteration, types_).first->second; }

    /// Shows a row under its earliest derivation, but never one that this time has yet to confirm.
    void settle(GroupId group, Word iteration, std::vector<Match>& changes) {
        const auto& members = derivations_->members(group);
        const auto first =
            std::ranges::find_if(members, [&](Slot row) { return derivations_->count(row) > 0; });
        Slot wanted = first == members.end() ? kNoSlot : *first;
        if (wanted != kNoSlot && derivations_->datum(wanted, 0).word > iteration) {
            round(derivations_->datum(wanted, 0).word).unsettled.insert(group);
            wanted = kNoSlot;
        }
        const Slot shown = std::exchange(shown_[group], wanted);
        if (shown == wanted) return;
        if (shown != kNoSlot) changes.push_back({shown, -1});
        if (wanted != kNoSlot) changes.push_back({wanted, 1});
    }

    /// Rows past the limit become errors, which ends the recursion and heals if they are retracted.
    Chunk within_limit(Step& step) {
        const Word* iterations = out_.column(0).words();
        if (*std::max_element(iterations, iterations + out_.size()) <= limit_) return out_.chunk();
        const Error error =
            Error(sqlstate::kProgramLimitExceeded, "recursive query did not finish within {} iterations",
                  limit_)
                .with_hint(
                    "Add a condition that ends it, use UNION in place of UNION ALL if the data has cycles, "
                    "or raise max_recursive_iterations.");
        Block allowed(types_);
        for (std::uint32_t row = 0; row < out_.size(); ++row) {
            if (iterations[row] > limit_) {
                step.errors.add(error, out_.diffs()[row]);
            } else {
                allowed.append(out_.chunk(), {&row, 1});
            }
        }
        out_ = std::move(allowed);
        return out_.chunk();
    }

    Word limit_;
    std::vector<Type> types_;
    std::map<Word, Round> rounds_;
    std::optional<Partitions> derivations_;  ///< For UNION: each distinct row's iterations.
    Buffer<Slot> shown_;
    Block arriving_, out_;
};

}  // namespace

OperatorPtr make_operator(const plan::Iterate& iterate, const OperatorContext& context) {
    return std::make_unique<IterateRows>(iterate, context);
}

}  // namespace tideline::compute
