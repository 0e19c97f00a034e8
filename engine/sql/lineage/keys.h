// How the rows that matter at one operator of a plan are passed to another: as the distinct values of a key,
// which the rows there are joined with.
#pragma once

#include "sql/logical/builder.h"

namespace tideline::sql::lineage {

/// Takes some rows of an operator, each with further columns as its tags, and gives the tags of those that
/// matter. The rows may read an outer query's columns, but the result does not.
using Restriction = std::function<RelationPtr(const RelationPtr& rows, const ColumnIds& tags)>;

/// The restriction of a query's own result, all of which matters.
inline RelationPtr keep_all(const RelationPtr& rows, const ColumnIds& /*tags*/) {
    return rows;
}

struct Keys {
    RelationPtr rows;    ///< It has a column for each of the values, and then one for each outer column.
    expr::Exprs values;  ///< Over the rows that they were taken from.
    ColumnIds outer;     ///< Within a subquery, the columns that say which outer row a key is for.
};

/// The values of those among the rows that matter. `outer` must have all that the rows read of outer queries.
Keys keys_of(Builder& builder, const RelationPtr& rows, expr::Exprs values, const ColumnSet& outer,
             const Restriction& keep);
/// All must be of the same values.
Keys united(Builder& builder, const std::vector<Keys>& all);

/// The rows matter that meet the conditions with some key, whose columns the function is given.
Restriction meeting(Builder& builder, Keys keys,
                    std::function<expr::Exprs(const expr::Exprs& key)> conditions);
/// The rows matter that have one of the keys.
Restriction matching(Builder& builder, const Keys& keys);

expr::Exprs all_identical(const expr::Exprs& a, const expr::Exprs& b);
/// One copy of each row, by its bytes, with the values under new ids, followed by `passed` as they are.
RelationPtr distinct_values(Builder& builder, const RelationPtr& rows, const expr::Exprs& values,
                            const ColumnIds& passed = {});
/// Each of the rows whose `own` values are the `theirs` of one of the others, once for each set of its tags.
RelationPtr semi_join(Builder& builder, const RelationPtr& rows, const expr::Exprs& own,
                      const RelationPtr& others, const expr::Exprs& theirs, const ColumnIds& tags = {});
/// The left rows that have no match under a Join or an Apply.
RelationPtr unmatched(Builder& builder, Relation::Op join, const RelationPtr& left, const RelationPtr& right);
/// The rows whose values in these columns none of the others has.
RelationPtr anti_join(Builder& builder, const RelationPtr& rows, const ColumnIds& columns,
                      const RelationPtr& others);
/// A union of these columns of each part.
RelationPtr union_of(Builder& builder, const std::vector<RelationPtr>& parts, const ColumnIds& columns);

}  // namespace tideline::sql::lineage
