// A statement's plan with its parameters left open, so that it can be run again without being planned again.
//
// It is planned as a view would be, which refuses whatever could mean something else at another time.
#pragma once

#include "sql/planner.h"

namespace tideline::sql {

/// Of a `PlannedQuery` or a `PlannedWrite`.
template <class Planned>
class GenericPlan {
public:
    using Planner = std::function<Planned(Environment&)>;

    /// `particular` is what `plan` gives in this environment. There is no generic plan unless that reads one
    /// row of values or one relation, by key or with no index to choose, and has just the operators that the
    /// generic one gives for the same values.
    static std::optional<GenericPlan> of(const Planner& plan, const Environment& environment,
                                         const Planned& particular);

    /// The environment may differ from the first only in its parameters' values, and in the state of its
    /// transaction. Nothing if the statement must be planned afresh for those.
    std::optional<Planned> particular_to(const Environment& environment) const;

private:
    explicit GenericPlan(Planned open) : open_(std::move(open)) {}

    Planned open_;
};

}  // namespace tideline::sql
