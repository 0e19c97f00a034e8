// The definition of a table, source, view or index.
#pragma once

#include <algorithm>
#include <optional>

#include "catalog/volatility.h"
#include "plan/plan.h"

namespace tideline::sql::ast {
struct Query;
struct Expr;
}  // namespace tideline::sql::ast

namespace tideline::catalog {

inline constexpr std::string_view kDefaultSchema = "public";
inline constexpr std::string_view kSystemTimeline = "system";
inline constexpr std::string_view kIntrospectionTimeline = "introspection";

/// With a source's name, that of the timeline which it has to itself.
inline constexpr std::string_view kOwnTimelinePrefix = "source:";

inline constexpr std::array<std::string_view, 3> kBuiltinSchemas{"tideline", "pg_catalog",
                                                                 "information_schema"};

inline bool is_builtin_schema(std::string_view name) {
    return std::ranges::count(kBuiltinSchemas, name) > 0;
}

enum class Kind : std::uint8_t { Table, Source, View, MaterializedView, Index, Sink };

inline constexpr std::array kKinds{Kind::Table, Kind::Source, Kind::View, Kind::MaterializedView,
                                   Kind::Index, Kind::Sink};

std::string_view to_string(Kind kind);

struct Name {
    /// Without the schema, where that is the default.
    std::string to_string() const { return schema == kDefaultSchema ? name : schema + "." + name; }
    auto operator<=>(const Name&) const = default;

    std::string schema;
    std::string name;
};

struct UniqueKey {
    std::string name;
    plan::Columns columns;
    bool primary = false;
};

struct Check {
    std::string name;
    expr::ExprPtr condition;  ///< Over the table's columns, by position.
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
    /// As written, since `now()` must be worked out afresh for each statement. Null where there is none.
    std::vector<std::shared_ptr<const sql::ast::Expr>> defaults;
    std::vector<Check> checks;
    std::vector<UniqueKey> keys;
    std::vector<Identity> identities;
};

/// An index's rows are its object's, extended with any parts of the key that had to be computed.
struct IndexKey {
    expr::Exprs parts;  ///< Over the object's columns, by position.
    plan::Columns columns;
    bool unique = false;
};

struct Object {
    /// A load generator's source only names its relations, and an index is read through its object.
    bool is_readable() const {
        return kind != Kind::Index && kind != Kind::Sink && (kind != Kind::Source || !columns.empty());
    }
    bool is_builtin() const { return is_builtin_schema(name.schema); }
    /// Throws if it has a `fault`.
    void check_usable() const;

    ObjectId id{};
    Name name;
    Kind kind = Kind::Table;
    Schema columns;
    std::string definition;  ///< With all that was inferred written in.

    std::vector<ObjectId> dependencies;
    std::optional<ObjectId> owner;  ///< What it is part of, and goes with when that is dropped.
    std::string timeline;           ///< Empty for a query with no inputs.
    Verdict volatility;
    std::string cluster;
    /// Why its saved definition no longer runs. It then keeps only its name, until it is dropped or replaced.
    std::optional<std::string> fault;

    Constraints constraints;                       ///< Of a table.
    std::shared_ptr<const sql::ast::Query> query;  ///< Of a view, materialized or not.
    const TimeZone* time_zone = nullptr;           ///< That its query is evaluated in; null for UTC.
    plan::PlanPtr plan;                            ///< Of a materialized view, an index or a sink.
    std::string statement;                         ///< As the user wrote it.
    IndexKey key;                                  ///< Of an index.
    Word recursion_limit = 0;                      ///< The setting that it was made under.
    /// Of a source or sink: the workspace that it was created in, which may be one that this is a copy of.
    std::string maker;
};

}  // namespace tideline::catalog
