// What planning a statement needs to know of the database and the session.
#pragma once

#include <bitset>

#include "catalog/catalog.h"

namespace tideline::sql {

/// The optimizer's rewrites. None changes a result, and each can be switched off to check that.
enum class Rewrite : std::uint8_t {
    ConstantFolding,
    PredicatePushdown,
    ProjectionPushdown,
    JoinOrdering,
    Indexes,
    CommonSubplans,
    AggregatePushdown,
};

inline constexpr std::array<std::string_view, 7> kRewriteSettings{"enable_constant_folding",
                                                                  "enable_predicate_pushdown",
                                                                  "enable_projection_pushdown",
                                                                  "enable_join_ordering",
                                                                  "enable_indexes",
                                                                  "enable_common_subplans",
                                                                  "enable_aggregate_pushdown"};

struct OptimizerSettings {
    bool allows(Rewrite rewrite) const { return !disabled[static_cast<std::size_t>(rewrite)]; }

    std::bitset<kRewriteSettings.size()> disabled;
    Word max_recursive_iterations = 100'000;
};

/// `$1` and the rest. A statement is described with no values, which settles the unknown types.
struct Parameters {
    std::vector<Type> types;
    std::optional<Row> values = Row{};
};

struct Environment {
    /// The indexes on an object that a plan may read.
    std::vector<const catalog::Object*> usable_indexes(ObjectId id) const {
        std::vector<const catalog::Object*> indexes;
        if (settings.allows(Rewrite::Indexes) && can_use_index) indexes = catalog.indexes_on(id);
        std::erase_if(indexes, [&](const catalog::Object* index) { return !can_use_index(*index); });
        return indexes;
    }

    const catalog::Catalog& catalog;
    /// Whether the query will be kept up to date, and so must mean the same at every time.
    bool maintained = false;
    /// Whether a query for one time has temporal filters too, which can tell that their rows are long past.
    bool notes_row_ages = false;
    OptimizerSettings settings{};
    Parameters parameters{};
    Word transaction_start = 0;  ///< What `now()` gives, in microseconds.
    Word statement_start = 0;
    catalog::Bindings bindings{};  ///< Of a definition that has been planned before.

    // Each of these may be left empty.
    std::function<bool(const catalog::Object& index)> can_use_index{};
    /// Whether a materialized view must be worked out afresh, to show a transaction its own writes.
    std::function<bool(const catalog::Object& view)> must_expand{};
    /// Told of each place where the statement's own text names an object.
    std::function<void(const catalog::Object&, std::size_t position, bool has_alias)> on_reference{};
    std::function<std::size_t(ObjectId)> count_rows{};
    /// The value of a setting. Throws for an unknown name.
    std::function<std::string(const std::string&)> setting{};
};

}  // namespace tideline::sql
