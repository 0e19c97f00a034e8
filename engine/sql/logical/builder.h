// Hands out column ids, and builds the relations that are more than one node.
#pragma once

#include <deque>

#include "catalog/event_time.h"
#include "sql/logical/relation.h"

namespace tideline::sql {

/// Columns to compute, each with its value.
using Bindings = std::vector<std::pair<ColumnId, expr::ExprPtr>>;
ColumnIds columns_of(const Bindings& bindings);

class Builder {
public:
    /// The name serves only EXPLAIN.
    ColumnId add_column(std::string name, Type type);
    void rename(ColumnId column, std::string name) {
        fields_[static_cast<std::size_t>(column)].name = std::move(name);
    }
    ColumnId copy_of(ColumnId column);
    ColumnIds copies_of(const ColumnIds& columns);
    const Field& field(ColumnId column) const { return fields_[static_cast<std::size_t>(column)]; }
    expr::ExprPtr ref(ColumnId column) const { return reference_to(column, field(column).type); }
    expr::Exprs refs(const ColumnIds& columns) const;

    /// Null unless the column has event times, or the bounds of windows.
    const catalog::TimeColumn* time_of(ColumnId column) const;
    /// A null `time` says that it has neither.
    void set_time(ColumnId column, const catalog::TimeColumn* time);
    /// The domain of the table's column that this one is, or is a copy of.
    std::optional<ObjectId> domain_of(ColumnId column) const {
        return domains_.contains(column) ? std::optional(domains_.at(column)) : std::nullopt;
    }
    void set_domain(ColumnId column, std::optional<ObjectId> domain) {
        if (domain) domains_[column] = *domain;
    }

    /// The column that holds `value`: itself if it is one, or else one that is added to `bindings`.
    ColumnId name(const expr::ExprPtr& value, Bindings& bindings);

    /// One row, with no columns.
    static RelationPtr unit();
    static RelationPtr filter(RelationPtr input, expr::Exprs conditions);
    /// An Apply if the right side uses columns of the left.
    static RelationPtr join(rel::Join join, RelationPtr left, RelationPtr right);
    static RelationPtr project(RelationPtr input, const Bindings& bindings);
    RelationPtr select(RelationPtr input, const ColumnIds& columns) const;
    RelationPtr extend(RelationPtr input, const Bindings& bindings) const;
    /// The same rows under new ids, so that two uses of one relation can meet.
    RelationPtr renamed(RelationPtr input, const ColumnIds& columns);
    static RelationPtr shared(RelationPtr input);

    /// Groups by SQL's equality, and gives `key` and then `results`. Of equal keys that are spelled
    /// differently it shows the least.
    RelationPtr group(RelationPtr input, const ColumnIds& key, rel::Reduce reduce, ColumnIds results);
    RelationPtr distinct(const RelationPtr& input);
    /// Columns whose bytes are equal exactly where `key` is equal in SQL. Any new ones join `bindings`.
    ColumnIds canonical(const ColumnIds& key, Bindings& bindings);

private:
    std::deque<Field> fields_;
    std::map<ColumnId, catalog::TimeColumn> times_;
    std::map<ColumnId, ObjectId> domains_;
};

/// Equal bytes, with NULL equal to NULL: how a subquery's results find the rows that they are for.
expr::ExprPtr identical(expr::ExprPtr a, expr::ExprPtr b);
expr::ExprPtr without_relabels(expr::ExprPtr value);
/// What to hash, so that values that are equal in SQL meet, whatever their types' modifiers.
expr::ExprPtr equality_key(const expr::ExprPtr& value);

}  // namespace tideline::sql
