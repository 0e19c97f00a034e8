// LIMIT, OFFSET and DISTINCT ON: each group's first `offset + limit` rows, less its first `offset`.
// Both prefixes remember where they end, so an update costs O(log n) however large the limit is.

#include "compute/first_rows.h"
#include "compute/operators/operators.h"
#include "compute/ordered_groups.h"

namespace tideline::compute {
namespace {

class TopRows final : public Operator {
public:
    TopRows(const plan::TopK& top, const OperatorContext& context)
        : first_(FirstRows::of(top, context)),
          rows_(context.input, top.key, top.order),
          out_(context.output) {
        constexpr Diff kAll = std::numeric_limits<Diff>::max();
        cuts_.push_back({top.offset + std::min(top.limit.value_or(kAll), kAll - top.offset), 1});
        if (top.offset > 0) cuts_.push_back({top.offset, -1});
    }

    Emissions consume(std::size_t /*port*/, Chunk chunk, Step& /*step*/) override {
        if (first_)
            first_->add(chunk);
        else
            rows_.absorb(chunk);
        return {};
    }

    const Cutoff* cutoff() const override { return first_ ? &first_->cutoff() : nullptr; }
    bool has_pending() const override { return rows_.has_changes(); }
    std::size_t memory() const override {
        return (first_ ? first_->memory() : 0) + rows_.memory() +
               cuts_.size() * rows_.group_limit() * sizeof(Prefix);
    }

    Emissions complete(Step& step) override {
        if (first_) rows_.absorb(first_->take());
        // With no later time to come, rows beyond the limit need not even be sorted.
        const Buffer<Slot> touched =
            rows_.take_touched(step.is_last ? cuts_.front().length : OrderedGroups::kAll);
        for (Cut& cut : cuts_) cut.prefixes.resize(rows_.group_limit());
        for (std::span<const Slot> rest = touched; !rest.empty();) {
            const std::span<const Slot> group = rows_.first_group(rest);
            rest = rest.subspan(group.size());
            for (const Slot row : group) {
                for (Cut& cut : cuts_) account_for(cut, row);
                rows_.commit(row);
            }
            for (Cut& cut : cuts_) restore_length(cut, rows_.group_of(group.front()));
        }
        consolidate_matches(emitted_);
        for (std::size_t start = 0; start < emitted_.size(); start += kBlockRows) {
            out_.clear();
            rows_.unpack({&emitted_[start], std::min(kBlockRows, emitted_.size() - start)}, out_);
            co_yield out_.chunk();
        }
        emitted_.clear();
        rows_.prune(touched);
    }

private:
    /// All copies of the rows before `last`, and `taken` copies of that one.
    struct Prefix {
        Slot last = kNoSlot;
        Diff taken = 0;
        Diff size = 0;
    };
    struct Cut {
        Diff length;
        Diff sign;
        std::vector<Prefix> prefixes{};
    };

    void take(const Cut& cut, Prefix& prefix, Slot row, Diff copies) {
        prefix.size += copies;
        if (row == prefix.last) prefix.taken += copies;
        emitted_.push_back({row, cut.sign * copies});
    }

    void account_for(Cut& cut, Slot row) {
        Prefix& prefix = cut.prefixes[rows_.group_of(row)];
        if (row == prefix.last) {
            take(cut, prefix, row, std::min<Diff>(0, rows_.count(row) + rows_.change(row) - prefix.taken));
        } else if (prefix.last != kNoSlot && rows_.less(row, prefix.last)) {
            take(cut, prefix, row, rows_.change(row));
        }
    }

    void restore_length(Cut& cut, GroupId group) {
        Prefix& prefix = cut.prefixes[group];
        const auto& members = rows_.members(group);
        auto at = prefix.last == kNoSlot ? members.begin() : members.find(prefix.last);
        while (prefix.last != kNoSlot && (prefix.size > cut.length || prefix.taken == 0)) {
            take(cut, prefix, prefix.last, -std::clamp<Diff>(prefix.size - cut.length, 0, prefix.taken));
            if (prefix.taken > 0) break;
            prefix.last = at == members.begin() ? kNoSlot : *--at;
            if (prefix.last != kNoSlot) prefix.taken = rows_.count(prefix.last);
        }
        for (; prefix.size < cut.length && at != members.end(); ++at) {
            if (rows_.count(*at) <= 0) continue;
            if (*at != prefix.last) prefix = {*at, 0, prefix.size};
            take(cut, prefix, *at, std::min(rows_.count(*at) - prefix.taken, cut.length - prefix.size));
        }
    }

    std::optional<FirstRows> first_;
    Partitions rows_;
    std::vector<Cut> cuts_;
    Buffer<Match> emitted_;
    Block out_;
};

}  // namespace

OperatorPtr make_operator(const plan::TopK& top, const OperatorContext& context) {
    return std::make_unique<TopRows>(top, context);
}

}  // namespace tideline::compute
