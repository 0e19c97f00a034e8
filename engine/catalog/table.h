// A table's constraints, and the place of its columns in its stored rows.
#pragma once

#include "catalog/sequence.h"
#include "plan/plan.h"

namespace tideline::sql::ast {
struct Expr;
}  // namespace tideline::sql::ast

namespace tideline::catalog {

struct UniqueKey {
    /// Whether it is just its columns, of every row.
    bool is_plain() const { return !columns.empty() && !condition; }
    bool is_same_as(const UniqueKey& other) const;

    std::string name;
    plan::Columns columns;  ///< None if any part is computed.
    bool primary = false;
    std::optional<ObjectId> index{};  ///< The unique index that it comes from, unless it is a constraint.
    // Both are over the table's columns, by position.
    expr::Exprs parts{};
    expr::ExprPtr condition{};  ///< Null unless its index is partial.
    bool nulls_are_equal = false;
};

/// It names its parent, which may be defined after it, or refer back to it.
struct ForeignKey {
    enum class Action : std::uint8_t { NoAction, Restrict, Cascade, SetNull, SetDefault };

    /// From FOREIGN KEY on, with the names of its own columns and of the parent as given.
    std::string to_sql(const std::vector<std::string>& own_columns, const std::string& parent_name) const;

    std::string name;
    plan::Columns columns;
    Name parent;
    std::vector<std::string> parent_columns;  ///< None for its primary key.
    Action on_update = Action::NoAction;
    Action on_delete = Action::NoAction;
    bool matches_fully = false;
    bool is_deferrable = false;
    bool is_initially_deferred = false;
    bool is_valid = true;  ///< If not, rows from before it was added are exempt.
};

struct Check {
    std::string name;
    expr::ExprPtr condition;  ///< Over the table's columns, by position.
    std::string text;         ///< With its parentheses.
    bool is_valid = true;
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
    bool is_serial = false;
    std::string sequence{};  ///< Its name, in the table's schema.
    SequenceTerms terms{};
};

struct Generated {
    expr::ExprPtr value;  ///< Over the table's columns, by position. Null if the column is not generated.
    std::string text;     ///< With its parentheses.
};

/// The domain that a column was declared with. Its own type is the base type of that.
struct DomainUse {
    std::optional<ObjectId> domain;
    expr::ExprPtr guard;  ///< Over the table's columns. It fails for a value that the domain refuses.
};

struct Constraints {
    const Identity* identity_of(std::size_t column) const {
        const auto found = std::ranges::find(identities, column, &Identity::column);
        return found != identities.end() ? &*found : nullptr;
    }

    /// Gives each column an entry in those that have one for each.
    void resize(std::size_t columns);

    std::vector<bool> not_null;
    std::vector<Default> defaults;
    std::vector<Generated> generated;
    std::vector<DomainUse> domains;
    std::vector<Check> checks;
    std::vector<UniqueKey> keys;
    std::vector<Identity> identities;
    std::vector<ForeignKey> foreign_keys;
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

    plan::Columns slot_of;    ///< By column.
    std::vector<Type> types;  ///< By slot.
};

}  // namespace tideline::catalog
