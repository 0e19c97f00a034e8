// One statement's changes to rows. Each is checked against its table, made in the tables above and below a
// partition too, and followed by whatever foreign keys ask for.
#pragma once

#include <deque>

#include "adapter/session/foreign_key_checks.h"
#include "adapter/session/table_access.h"
#include "catalog/references.h"

namespace tideline::adapter {

/// Rows that go, rows that come, or for an update both, side by side.
struct RowChange {
    BlockPtr before, after;
};

BlockPtr evaluated(const expr::Exprs& values, const Block& rows);
/// With its generated columns worked out.
BlockPtr completed(const catalog::Object& table, const BlockPtr& rows);
/// Throws if any breaks a rule that is about one row. Rows that the table has `already` are exempt from a
/// check that is NOT VALID.
void check_rows(const catalog::Object& table, const Block& rows, Word now, bool already = false);

class RowChanges {
public:
    using PlanDefaults = std::function<expr::Exprs(const catalog::Object&, const plan::Columns&)>;

    RowChanges(catalog::Catalog catalog, TableAccess& tables, ForeignKeyChecks& checks,
               PlanDefaults plan_defaults = {})
        : catalog_(std::move(catalog)),
          tables_(tables),
          checks_(checks),
          plan_defaults_(std::move(plan_defaults)) {}

    TableAccess& tables() const { return tables_; }
    const catalog::Catalog& catalog() const { return catalog_; }
    /// All removals go first, so that rows may swap their keys. The table must outlive this.
    void apply(const catalog::Object& table, const std::vector<RowChange>& changes);
    /// For a partition that joins its parent, or leaves it: changes only the tables above it.
    void apply_above(const catalog::Object& partition, const std::vector<RowChange>& changes);
    /// Runs the foreign keys' actions, and then the checks that are not deferred. Without `acts`, every key
    /// is taken for one of NO ACTION.
    void finish(bool acts = true);

private:
    struct Step {
        const catalog::Object* table;
        std::vector<RowChange> changes;
    };

    void add_steps_above(const catalog::Object& table, std::vector<RowChange> changes,
                         std::vector<Step>& steps) const;
    void add_steps_below(const catalog::Object& table, const std::vector<RowChange>& changes,
                         std::vector<Step>& steps) const;
    void run(std::vector<Step> steps);
    void check_new_keys(const Step& step, const catalog::ForeignKey& key);
    void follow_lost_keys(const Step& step, const catalog::Reference& reference, bool acts);

    catalog::Catalog catalog_;
    TableAccess& tables_;
    ForeignKeyChecks& checks_;
    PlanDefaults plan_defaults_;
    std::deque<Step> unfollowed_;
};

}  // namespace tideline::adapter
