// A table's constraints, and the place of its columns in its stored rows.
#pragma once

#include "plan/plan.h"

namespace tideline::sql::ast {
struct Expr;
}  // namespace tideline::sql::ast

namespace tideline::catalog {

struct UniqueKey {
    std::string name;
    plan::Columns columns;
    bool primary = false;
    std::optional<ObjectId> index{};  ///< The unique index that it comes from, unless it is a constraint.
};

struct Check {
    std::string name;
    expr::ExprPtr condition;  ///< Over the table's columns, by position.
    std::string text;         ///< With its parentheses.
};

/// It is kept unbound, since `now()` must be worked out afresh for each statement.
struct Default {
    std::shared_ptr<const sql::ast::Expr> value;  ///< Null if the column has none.
    std::string text;
};

/// A serial or identity column, which numbers the rows that are given no value for it.
struct Identity {
    std::uint32_t column = 0;
    bool is_always = false;  ///< Whether a value is refused.
};

struct Constraints {
    const Identity* identity_of(std::size_t column) const {
        const auto found = std::ranges::find(identities, column, &Identity::column);
        return found != identities.end() ? &*found : nullptr;
    }

    std::vector<bool> not_null;
    std::vector<Default> defaults;
    std::vector<Check> checks;
    std::vector<UniqueKey> keys;
    std::vector<Identity> identities;
};

/// A stored row is a run of slots, and a slot never moves or changes its type. So a dataflow that was planned
/// before ALTER TABLE goes on reading the right values.
///
/// A column that is added or retyped takes a new slot at the end, which is NULL in all earlier rows. One that
/// is dropped or retyped leaves its old slot dead, and NULL in all later rows.
struct Layout {
    /// A slot for each column, in order.
    static Layout of(const Schema& columns);
    /// Throws unless the text fits the columns. An empty one stands for `of(columns)`.
    static Layout parse(const std::string& text, const Schema& columns);
    /// For each slot, its column's place from 0; or if it is dead, `w` for a word and `b` for bytes.
    std::string to_string() const;
    bool is_plain() const;
    bool has_slot(std::uint32_t slot) const { return std::ranges::count(slot_of, slot) > 0; }
    bool operator==(const Layout&) const = default;

    BlockPtr to_slots(const BlockPtr& rows) const;
    BlockPtr to_columns(const BlockPtr& stored) const;

    plan::Columns slot_of;      ///< By column.
    std::vector<Type> types;  ///< By slot.
};

}  // namespace tideline::catalog
