// ASOF JOIN. Both sides are in order of time, or in the reverse order if the join looks ahead, and each left
// row remembers its match. A right row that comes or goes can change only a run of left rows that starts at
// its own time, so those are visited until one keeps the match that it had.

#include "compute/operators/operators.h"
#include "compute/ordered_groups.h"

namespace tideline::compute {
namespace {

class JoinAsOf final : public Operator {
public:
    JoinAsOf(const plan::AsOfJoin& join, const OperatorContext& context)
        : plan_(join),
          left_(context.input, {{join.left.time, join.looks_ahead}}),
          right_(context.second_input, {{join.right.time, join.looks_ahead}}),
          keys_(choose_types(context.input, join.left.key), 0),
          packed_keys_(choose_types(context.input, join.left.key)),
          left_out_(context.input),
          right_out_(context.second_input) {
        for (const Block* block : {&left_out_, &right_out_})
            std::ranges::copy(block->chunk().columns, std::back_inserter(output_));
    }

    bool has_pending() const override { return left_.has_changes() || right_.has_changes(); }
    std::size_t memory() const override {
        return left_.memory() + right_.memory() + keys_.memory() + matches_.memory();
    }

    Emissions consume(std::size_t port, Chunk chunk, Step& /*step*/) override {
        const plan::AsOfJoin::Side& side = port == 0 ? plan_.left : plan_.right;
        Block& scratch = port == 0 ? left_out_ : right_out_;
        const Chunk comparable = choose(chunk, side, true, scratch);
        packed_keys_.pack(comparable, side.key);
        keys_.intern(packed_keys_, groups_);
        (port == 0 ? left_ : right_).absorb(groups_, comparable);
        if (port == 0 && plan_.keeps_unmatched && comparable.size() < chunk.size()) {
            choose(chunk, side, false, left_out_);
            co_yield padded();
        }
    }

    Emissions complete(Step& /*step*/) override {
        const Buffer<Slot> touched_right = right_.take_touched();
        std::vector<Slot> flipped;
        for (const Slot row : touched_right) {
            const bool was_there = right_.count(row) != 0;
            right_.commit(row);
            if (was_there != (right_.count(row) != 0)) flipped.push_back(row);
            if (right_.count(row) == 0) right_.unlist(row);
        }
        for (const Slot row : flipped) match_again_from(row);

        const Buffer<Slot> touched_left = left_.take_touched();
        matches_.resize(left_.slot_limit());
        for (const Slot row : touched_left) {
            if (left_.count(row) == 0) matches_[row] = nearest_to(row);
            give(row, left_.change(row));
            left_.commit(row);
        }
        while (!paired_.empty()) co_yield next_output(paired_);
        while (!unpaired_.empty()) co_yield next_output(unpaired_);
        prune(left_, touched_left);
        prune(right_, touched_right);
    }

private:
    struct Pair {
        Slot left, right;
        Diff diff;
    };

    /// The rows that have a time and all of a key, or else those that do not.
    Chunk choose(Chunk chunk, const plan::AsOfJoin::Side& side, bool is_comparable, Block& out) {
        chosen_.clear();
        for (std::uint32_t row = 0; row < chunk.size(); ++row) {
            const auto is_null = [&](std::uint32_t column) { return chunk.columns[column]->is_null(row); };
            if ((!is_null(side.time) && std::ranges::none_of(side.key, is_null)) == is_comparable)
                chosen_.push_back(row);
        }
        out.clear();
        out.append(chunk, chosen_);
        return out.chunk();
    }

    Slot nearest_to(Slot left) const {
        const OrderedGroups::Members& members = right_.members(left_.group_of(left));
        const Datum time = left_.datum(left, plan_.left.time);
        const auto beyond = plan_.is_strict ? members.lower_bound(time) : members.upper_bound(time);
        if (beyond == members.begin()) return kNoSlot;
        return *members.lower_bound(right_.datum(*std::prev(beyond), plan_.right.time));
    }

    void match_again_from(Slot right) {
        const OrderedGroups::Members& members = left_.members(right_.group_of(right));
        const Datum time = right_.datum(right, plan_.right.time);
        for (auto at = plan_.is_strict ? members.upper_bound(time) : members.lower_bound(time);
             at != members.end(); ++at) {
            const Slot nearest = nearest_to(*at);
            if (nearest == matches_[*at]) return;
            give(*at, -left_.count(*at));
            matches_[*at] = nearest;
            give(*at, left_.count(*at));
        }
    }

    void give(Slot left, Diff diff) {
        const Slot right = matches_[left];
        if (diff != 0 && (right != kNoSlot || plan_.keeps_unmatched))
            (right != kNoSlot ? paired_ : unpaired_).push_back({left, right, diff});
    }

    Chunk next_output(std::deque<Pair>& pairs) {
        left_rows_.clear();
        right_rows_.clear();
        for (; !pairs.empty() && left_rows_.size() < kBlockRows; pairs.pop_front()) {
            left_rows_.push_back({pairs.front().left, pairs.front().diff});
            if (pairs.front().right != kNoSlot) right_rows_.push_back({pairs.front().right, 1});
        }
        left_out_.clear();
        left_.unpack(left_rows_, left_out_);
        if (right_rows_.empty()) return padded();
        right_out_.clear();
        right_.unpack(right_rows_, right_out_);
        return {output_, left_out_.diffs()};
    }

    Chunk padded() {
        right_out_.clear();
        for (Column& column : right_out_.columns()) column.push_nulls(left_out_.size());
        return {output_, left_out_.diffs()};
    }

    void prune(OrderedGroups& side, std::span<const Slot> rows) {
        for (const Slot row : rows) {
            const GroupId group = side.group_of(row);
            side.prune(row);
            if (keys_.is_live(group) && left_.members(group).empty() && right_.members(group).empty())
                keys_.erase(group);
        }
    }

    const plan::AsOfJoin& plan_;
    OrderedGroups left_, right_;
    RowSet keys_;
    Buffer<Slot> matches_;  ///< By the left's slots.

    PackedRows packed_keys_;
    Buffer<Slot> groups_;
    Buffer<std::uint32_t> chosen_;
    std::deque<Pair> paired_, unpaired_;
    Buffer<Match> left_rows_, right_rows_;
    Block left_out_, right_out_;
    std::vector<const Column*> output_;
};

}  // namespace

OperatorPtr make_operator(const plan::AsOfJoin& join, const OperatorContext& context) {
    return std::make_unique<JoinAsOf>(join, context);
}

}  // namespace tideline::compute
