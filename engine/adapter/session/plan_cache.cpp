#include "adapter/session/plan_cache.h"

#include "adapter/session/session.h"

namespace tideline::adapter {
namespace {

/// A longer statement is seldom sent again, and its tree would be kept.
constexpr std::size_t kLongestCachedStatement = 4096;
constexpr std::size_t kMostCachedPlans = 64;

/// The part of a write's tree by which it is known. Null if it has no rows to insert, or no condition.
std::shared_ptr<const void> shared_part_of(const sql::ast::Statement& write) {
    if (const auto* insert = write.as<sql::ast::Insert>()) return insert->source;
    if (const auto* update = write.as<sql::ast::Update>()) return update->where;
    return std::get<sql::ast::Delete>(write.node).where;
}

}  // namespace

sql::PlannedQuery PlanCache::plan_query(const sql::ast::QueryPtr& query, const Execution& execution,
                                        sql::Environment& environment) {
    return plan(queries_, query, execution, environment,
                [&](sql::Environment& given) { return sql::plan_query(*query, given); });
}

sql::PlannedWrite PlanCache::plan_write(const Execution& execution, sql::Environment& environment) {
    return plan(writes_, shared_part_of(*execution.statement), execution, environment,
                [&](sql::Environment& given) { return sql::plan_write(*execution.statement, given); });
}

template <class Planned>
Planned PlanCache::plan(Entries<Planned>& entries, const Tree& tree, const Execution& execution,
                        sql::Environment& environment,
                        const sql::GenericPlan<Planned>::Planner& plan_afresh) {
    if (!tree || execution.only_describes() || !execution.written.empty() ||
        execution.statement->text.size() > kLongestCachedStatement)
        return plan_afresh(environment);
    const Settings& settings = execution.session.settings();
    if (!catalog_.is_copy_of(environment.catalog) || !settings_.is_copy_of(settings) ||
        entries.size() > kMostCachedPlans) {
        queries_.clear();
        writes_.clear();
        catalog_ = environment.catalog;
        settings_ = settings;
    }
    const auto [known, is_new] = entries.try_emplace(tree, Entry<Planned>{environment.parameters.types});
    Entry<Planned>& entry = known->second;
    if (entry.parameters != environment.parameters.types) entry = {environment.parameters.types};
    if (std::optional<Planned> planned = entry.plan ? entry.plan->particular_to(environment) : std::nullopt)
        return std::move(*planned);
    Planned planned = plan_afresh(environment);
    if (!is_new && !std::exchange(entry.is_tried, true))
        entry.plan = sql::GenericPlan<Planned>::of(plan_afresh, environment, planned);
    return planned;
}

}  // namespace tideline::adapter
