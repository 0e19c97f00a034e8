// The relations that answer questions about a query's rows. Each is a rewrite of the query's logical plan.
#pragma once

#include "sql/environment.h"
#include "sql/logical/builder.h"

namespace tideline::sql::lineage {

struct Question {
    Builder& builder;
    const Environment& environment;
    /// Each view on the way to the target is written out in it.
    RelationPtr query;
    ObjectId target;
    /// The target by itself, with just its own columns.
    RelationPtr rows;
};

// These give rows of the target, with their copies, and some add columns after its own.

/// The rows that the query's come from.
RelationPtr rows_behind(const Question& question);
/// All the others, with `stopped_in` and `stopped_by`.
RelationPtr rows_dropped(const Question& question);
/// Likewise, those that would have met the query's outermost WHERE.
RelationPtr rows_missed(const Question& question);
/// Likewise, those for which one of the query's expressions fails.
RelationPtr rows_failing(const Question& question);
/// The updates after `since` that changed the query's rows, once each, with `diff`, `cause`, `caused_in` and
/// `caused_by`.
RelationPtr causes_of_change(const Question& question, Time since);

/// The query's rows that come from these, which are some of the target's.
RelationPtr rows_reached(const Question& question, const RelationPtr& chosen);

/// An answer that begins with the columns of `rows`, in a form that can itself be asked about. Each of its
/// rows then comes from that one row alone.
RelationPtr as_choice_of(Builder& builder, const RelationPtr& rows, const RelationPtr& answer);

}  // namespace tideline::sql::lineage
