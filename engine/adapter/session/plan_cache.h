// The plans of the statements that a session has run more than once.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "adapter/session/execution.h"
#include "sql/generic_plan.h"

namespace tideline::adapter {

class PlanCache {
public:
    /// As `sql::plan_query`, for the query of the statement that is being executed.
    sql::PlannedQuery plan_query(const sql::ast::QueryPtr& query, const Execution& execution,
                                 sql::Environment& environment);
    /// As `sql::plan_write`, for the statement that is being executed.
    sql::PlannedWrite plan_write(const Execution& execution, sql::Environment& environment);

private:
    /// A statement is known by a part of its tree, which all its copies share.
    using Tree = std::shared_ptr<const void>;

    template <class Planned>
    struct Entry {
        std::vector<Type> parameters;
        bool is_tried = false;
        std::optional<sql::GenericPlan<Planned>> plan{};
    };
    template <class Planned>
    using Entries = absl::flat_hash_map<Tree, Entry<Planned>>;

    template <class Planned>
    Planned plan(Entries<Planned>& entries, const Tree& tree, const Execution& execution,
                 sql::Environment& environment, const sql::GenericPlan<Planned>::Planner& plan_afresh);

    // All the entries are for these.
    catalog::Catalog catalog_;
    Settings settings_;
    Entries<sql::PlannedQuery> queries_;
    Entries<sql::PlannedWrite> writes_;
};

}  // namespace tideline::adapter
