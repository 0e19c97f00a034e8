// A plan as it stood at an earlier time, to be compared with itself now.
#pragma once

#include "sql/environment.h"
#include "sql/logical/builder.h"

namespace tideline::sql::lineage {

class EarlierPlan {
public:
    EarlierPlan(const Builder& builder, const Environment& environment, Time time)
        : builder_(builder), environment_(environment), time_(time) {}

    /// It has the same columns and the same shape, with constants for the stored rows and the clocks.
    RelationPtr of(const RelationPtr& node);

private:
    Relation::Op operator_of(const Relation& node) const;
    Word read_clock(std::span<const ObjectId> watermarks, Word ticks_per_ms) const;

    const Builder& builder_;
    const Environment& environment_;
    Time time_;
    std::map<RelationPtr, RelationPtr> known_;
};

}  // namespace tideline::sql::lineage
