// The rows that a window function or a session reads beside each row.
#pragma once

#include "sql/lineage/keys.h"

namespace tideline::sql::lineage {

class Neighbours {
public:
    /// `node` is a Window or a Sessions.
    Neighbours(Builder& builder, const RelationPtr& node);

    /// The input rows that the operator's rows come from, of those that matter.
    Keys behind(const Restriction& keep) const;
    /// The operator's rows that come from these input rows, with their tags.
    RelationPtr ahead_of(const RelationPtr& rows, const ColumnIds& tags) const;

private:
    /// The places of the first and last rows of a frame.
    struct Frame {
        ColumnId first, last;
        plan::Frame shape;
    };

    void number_rows(const rel::Window& window);
    void add_frame(const rel::Window& window, const plan::Frame& shape, const rel::WindowCall& call);
    Keys widest_only(Keys keys, const Frame& frame) const;
    /// What a row offers to be framed by, and what it frames others by. Each starts with its group.
    expr::Exprs as_member() const;
    expr::Exprs as_owner(const Frame& frame) const;
    expr::Exprs is_within(const Frame& frame, const expr::Exprs& owner, const expr::Exprs& member) const;

    Builder& builder_;
    RelationPtr node_;
    RelationPtr rows_;  ///< The node's, with the columns below.
    ColumnIds group_;
    ColumnId place_{}, peers_{};
    std::vector<Frame> frames_;  ///< With none, each row reads all of its group.
};

}  // namespace tideline::sql::lineage
