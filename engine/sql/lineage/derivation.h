// Which input rows each operator's rows come from. This is the table in docs/inside.md, as rewrites.
//
// A linear operator makes each row from one row of an input, whatever other rows that input has. So it can be
// run on just some of them, and carry tags along. Any other operator is left whole, and its rows are joined
// with its input's by a key.
#pragma once

#include "sql/lineage/keys.h"

namespace tideline::sql::lineage {

/// Whether any of the node's rows come from that input, and are not just ruled out by it.
bool derives_from(const Relation& node, std::size_t input);
bool is_linear(const Relation& node);
/// A recursion's columns without the one that counts iterations.
ColumnIds data_columns(const Relation& relation);

class Derivation {
public:
    /// Gives the rows to start from at a node, with their tags, or null to look further down.
    using Seeds = std::function<RelationPtr(const RelationPtr& node)>;

    explicit Derivation(Builder& builder) : builder_(builder) {}

    /// Its inputs. The recursive term of a recursion has the whole result in place of its working table.
    const std::vector<RelationPtr>& inputs_of(const RelationPtr& node);

    /// The node's rows that come from these rows of an input, each with the tags of the row that it comes
    /// from.
    RelationPtr ahead_of(const RelationPtr& node, std::size_t input, const RelationPtr& rows,
                         const ColumnIds& tags);
    /// The same from the seeds, however far down those are. Null if there are none.
    RelationPtr ahead_of(const RelationPtr& node, const Seeds& seeds, const ColumnIds& tags);
    /// Of a node that is not linear: the rows of an input that its own come from, of those that matter.
    Keys behind(const RelationPtr& node, std::size_t input, const Restriction& keep);
    /// The rows of an input that matter, given those of the node that do.
    Restriction restrict_input(const RelationPtr& node, std::size_t input, const Restriction& keep);

private:
    struct Unrolled {
        std::vector<RelationPtr> inputs;
        RelationPtr working;  ///< What stands for the working table.
    };

    RelationPtr through_join(const Relation& node, std::size_t input, const RelationPtr& rows) const;
    RelationPtr through_columns(const RelationPtr& rows, expr::Exprs values, const ColumnIds& columns,
                                const ColumnIds& tags) const;

    // In recursion.cpp.
    const Unrolled& unrolled(const RelationPtr& recursion);
    /// What tells a recursion's rows apart, in its own columns or those of an input.
    expr::Exprs identity_in(const Relation& recursion, const Relation& relation) const;
    RelationPtr closure(const RelationPtr& recursion, const RelationPtr& start, bool goes_back);
    RelationPtr ahead_in_recursion(const RelationPtr& recursion, std::size_t input, const RelationPtr& rows,
                                   const ColumnIds& tags);
    Keys behind_in_recursion(const RelationPtr& recursion, std::size_t input, const Restriction& keep);

    Builder& builder_;
    std::map<RelationPtr, Unrolled> unrolled_;
};

/// Those of the conditions on a node's rows that can be put as conditions on the input rows that they come
/// from. With `own_row_only`, a window function's or a session's row is taken to come from itself alone.
expr::Exprs conditions_below(const Relation& node, const Relation& input, const expr::Exprs& conditions,
                             bool own_row_only);

}  // namespace tideline::sql::lineage
