// Inner and outer joins.
//
// Each chunk is matched against the other side as it stands, and then joins its own side. So every
// pair meets exactly once, in whatever order chunks come. A side that is an index is neither copied
// nor scanned: it is looked up as it was before this time, until its own changes have been matched.
//
// A preserved side counts each row's matches. The row is in the output, padded, while that count is zero.
//
// A step of a delta join only looks its left rows up. Other paths answer for the changes to its index.

#include "compute/operators/join_side.h"
#include "compute/operators/operators.h"
#include "compute/row_filter.h"
#include "core/rows/consolidator.h"

namespace tideline::compute {
namespace {

class JoinRows final : public Operator {
public:
    JoinRows(const plan::Join& join, const OperatorContext& context)
        : plan_(join),
          keys_(choose_types(types_of(join.left.columns), join.left.key),
                group_bytes(join.left, context) + group_bytes(join.right, context)),
          left_(join.left, 0, context.indexes, keys_, only_probes(join.left, context)),
          right_(join.right, join.left.columns.size(), context.indexes, keys_,
                 only_probes(join.right, context)),
          filter_(join.filters),
          pairs_(both_types(join)),
          out_(context.output) {
        for (JoinSide* side : {&left_, &right_}) {
            if (side->shared) continue;
            side->last_feeder = context.feeders[ports_.size()].last;
            ports_.push_back(side);
        }
        std::set<std::uint32_t> used(join.outputs.begin(), join.outputs.end());
        for (const expr::ExprPtr& filter : join.filters) {
            expr::for_each_column(*filter, [&](const expr::Expr& column) { used.insert(column.column); });
        }
        used_.assign(used.begin(), used.end());
        for (JoinSide* side : {&left_, &right_}) {
            plan::Columns own = side->plan.key;
            for (const auto column : used_) {
                if (side->has(column)) own.push_back(column - side->first_column);
            }
            if (side->shared) side->shared->use_only(std::move(own));
        }
        for (const auto column : join.outputs) paired_outputs_.push_back(&pairs_.column(column));
    }

    Emissions consume(std::size_t port, Chunk chunk, Step& step) override {
        if (plan_.delta == plan::DeltaStep::Before && step.is_first) return {};
        return match(*ports_[port], chunk, step);
    }

    Emissions complete(Step& step) override {
        for (JoinSide* side : {&left_, &right_}) {
            if (!side->shared || is_delta_step()) continue;
            // At the first time, something has to do the looking up.
            Emissions changes = side->shared->catch_up(step, ports_.empty() && side == &right_);
            while (const Chunk* chunk = changes.next()) {
                Emissions joined = match(*side, *chunk, step);
                while (const Chunk* out = joined.next()) co_yield *out;
            }
        }
    }

    Emissions finish_storing() override {
        return left_.has_backlog() || right_.has_backlog() ? store_backlog() : Emissions();
    }

    bool keeps_time() const override { return ports_.size() < 2 && !is_delta_step(); }
    Time next_time() const override {
        return std::min(left_.shared ? left_.shared->next_time() : kEndOfTime,
                        right_.shared ? right_.shared->next_time() : kEndOfTime);
    }

    std::size_t memory() const override { return keys_.memory() + left_.memory() + right_.memory(); }

private:
    static std::vector<Type> both_types(const plan::Join& join) {
        std::vector<Type> types = types_of(join.left.columns);
        for (const Field& field : join.right.columns) types.push_back(field.type);
        return types;
    }

    /// Whether all of its rows come after all of the other side's, with no later time to keep them for.
    bool only_probes(const plan::JoinSide& side, const OperatorContext& context) const {
        const std::size_t port = &side == &plan_.left ? 0 : 1;
        return context.runs_once && context.feeders.size() == 2 &&
               context.feeders[port].first > context.feeders[1 - port].last;
    }

    std::size_t group_bytes(const plan::JoinSide& side, const OperatorContext& context) const {
        const bool has_groups = JoinSide::is_factored(side) && !only_probes(side, context);
        return has_groups ? FactoredRows::group_bytes(side.summed.size()) : 0;
    }

    bool is_delta_step() const { return plan_.delta != plan::DeltaStep::None; }

    /// At which its rows are looked up, if it is an index.
    Time visible_time(const JoinSide& side, const Step& step) const {
        if (is_delta_step()) return plan_.delta == plan::DeltaStep::Before ? step.time - 1 : step.time;
        return side.shared ? side.shared->visible(step) : step.time;
    }

    JoinSide& other_than(const JoinSide& side) { return &side == &left_ ? right_ : left_; }

    Emissions match(JoinSide& side, Chunk chunk, Step& step) {
        JoinSide& other = other_than(side);
        if (side.plan.preserved || other.plan.preserved) matched_.assign(chunk.size(), 0);
        side.take_keys(chunk);
        for (other.search(side, chunk, plan_.nulls_match, visible_time(other, step));
             other.next_pairs(candidates_);) {
            co_yield pair_up(side, chunk, step);
            if (other.plan.preserved) co_yield pad_stored(other);
        }
        if (side.plan.preserved) co_yield pad_unmatched(side, chunk);
        if (side.shared || is_delta_step()) co_return;
        const bool is_wanted_now = !other.shared && step.completing <= other.last_feeder;
        if (step.is_awaited && !is_wanted_now) {
            side.put_off(chunk, matched_);
        } else if (!step.is_last || is_wanted_now) {
            side.store(chunk, matched_);
        }
    }

    Emissions store_backlog() {
        for (JoinSide* side : ports_) {
            for (; side->has_backlog(); side->store_backlog()) co_yield Chunk{};
        }
    }

    /// Where the side's own chunk has a column of a pair. The other side's key is there too, bit for bit.
    std::optional<std::size_t> place_in_chunk(const JoinSide& side, std::size_t column) {
        if (side.has(column)) return column - side.first_column;
        const JoinSide& other = other_than(side);
        const auto part = std::ranges::find(other.plan.key, column - other.first_column);
        if (part == other.plan.key.end()) return {};
        return side.plan.key[part - other.plan.key.begin()];
    }

    /// Turns the candidate pairs gathered so far into output.
    Chunk pair_up(const JoinSide& side, Chunk chunk, Step& step) {
        JoinSide& other = other_than(side);
        const RowSet& rows = other.rows();
        const auto& [probing, stored] = candidates_;
        pairs_.clear();
        packed_.resize(stored.size());
        Diff* diffs = pairs_.diffs().extend(stored.size());
        for (std::size_t i = 0; i < stored.size(); ++i) {
            packed_[i] = rows.row(stored[i].row);
            diffs[i] = stored[i].count == 1 ? chunk.diffs[probing[i]]
                                            : multiply_diffs(chunk.diffs[probing[i]], stored[i].count);
        }
        for (const auto column : used_) {
            if (const std::optional<std::size_t> given = place_in_chunk(side, column)) {
                pairs_.column(column).append(*chunk.columns[*given], probing);
            } else {
                other.unpack(packed_, column - other.first_column, pairs_.column(column));
            }
        }
        const expr::Input passed = filter_.apply(pairs_.chunk(), step);
        if (side.plan.preserved || other.plan.preserved) count_matches(other, chunk, passed);

        const Chunk all{paired_outputs_, pairs_.diffs()};
        if (passed.selected == nullptr) return all;
        out_.clear();
        out_.append(all, {passed.selected, passed.size});
        return out_.chunk();
    }

    void count_matches(JoinSide& other, Chunk chunk, const expr::Input& passed) {
        for (std::size_t i = 0; i < passed.size; ++i) {
            const std::uint32_t row = candidates_.probing[passed.row(i)];
            const auto [slot, count] = candidates_.stored[passed.row(i)];
            matched_[row] += count;
            if (!other.plan.preserved) continue;
            const Diff before = std::exchange(other.matches[slot], other.matches[slot] + chunk.diffs[row]);
            if (before == 0) flipped_.push_back({slot, -count});
            if (other.matches[slot] == 0) flipped_.push_back({slot, count});
        }
    }

    template <class Fill>
    Chunk pad(const JoinSide& side, Fill fill) {
        for (std::size_t i = 0; i < plan_.outputs.size(); ++i) {
            if (side.has(plan_.outputs[i])) {
                fill(plan_.outputs[i] - side.first_column, out_.column(i));
            } else {
                out_.column(i).push_nulls(out_.size());
            }
        }
        return out_.chunk();
    }

    /// The stored rows that just gained their first match, or lost their last.
    Chunk pad_stored(const JoinSide& side) {
        const RowSet& rows = side.rows();
        out_.clear();
        packed_.clear();
        for (const auto& [slot, diff] : flipped_) {
            packed_.push_back(rows.row(slot));
            out_.diffs().push_back(diff);
        }
        flipped_.clear();
        return pad(side,
                   [&](std::size_t column, Column& out) { rows.layout().unpack(packed_, column, out); });
    }

    Chunk pad_unmatched(const JoinSide& side, Chunk chunk) {
        out_.clear();
        unmatched_.clear();
        for (std::uint32_t row = 0; row < chunk.size(); ++row) {
            if (matched_[row] != 0) continue;
            unmatched_.push_back(row);
            out_.diffs().push_back(chunk.diffs[row]);
        }
        return pad(side,
                   [&](std::size_t column, Column& out) { out.append(*chunk.columns[column], unmatched_); });
    }

    const plan::Join& plan_;
    JoinKeys keys_;
    JoinSide left_, right_;
    std::vector<JoinSide*> ports_;
    RowFilter filter_;
    plan::Columns used_;  ///< The columns that the filters or the output read. Pairs get only these.

    CandidatePairs candidates_;
    Buffer<Diff> matched_;
    Buffer<Match> flipped_;
    Buffer<std::uint32_t> unmatched_;
    Buffer<PackedRow> packed_;
    Block pairs_, out_;
    std::vector<const Column*> paired_outputs_;
};

}  // namespace

OperatorPtr make_operator(const plan::Join& join, const OperatorContext& context) {
    return std::make_unique<JoinRows>(join, context);
}

}  // namespace tideline::compute
