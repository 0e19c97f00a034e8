// How far into its order a top-k still wants rows, so that the operators before it can leave out the rest.
#pragma once

#include "core/rows/block.h"
#include "plan/plan.h"

namespace tideline::compute {

/// A value of the first column that rows are ordered by. Rows beyond it are not wanted, and it only draws in.
class Cutoff {
public:
    /// With no order, rows go by the bits of their columns, of which there must be some.
    Cutoff(std::span<const Type> types, std::span<const SortKey> order);

    std::uint32_t column() const { return key_.column; }
    bool is_descending() const { return key_.descending; }

    void move_to(Datum last_wanted) { last_wanted_ = Value(last_wanted); }
    bool excludes(Datum value) const;
    bool excludes_all(const Column& values) const;
    /// Replaces `rows` with the places of the values that it does not exclude.
    void choose(const Column& values, Buffer<std::uint32_t>& rows) const;

private:
    template <class Work>
    auto with_test(const Column& values, Work work) const;

    SortKey key_;
    Type type_;
    bool goes_by_bits_;
    std::optional<Value> last_wanted_;
};

/// A column of an operator's output that goes unchanged, and only, to a top-k.
struct CutoffColumn {
    const Cutoff* cutoff = nullptr;
    std::uint32_t column = 0;
};

/// The scans and the numbered set functions that `column` of `node` comes from, each with its own place for
/// it. Leaving out one of their rows takes from `node` only rows with that value.
///
/// A scan is not among them if its rows could fail on the way, since the query must fail as its view would. A
/// set function is, as in PostgreSQL, since it may never end.
std::vector<std::pair<plan::NodeId, std::uint32_t>> origins_of(const plan::Plan& plan, plan::NodeId node,
                                                               std::uint32_t column);

}  // namespace tideline::compute
