#include "adapter/session/dml/row_changes.h"

#include "adapter/session/dml/partition_router.h"
#include "core/rows/values_at.h"
#include "core/values/text_form.h"
#include "core/values/times/local_zone.h"
#include "expr/coercion.h"
#include "expr/evaluator.h"

namespace tideline::adapter {
namespace {

using Action = catalog::ForeignKey::Action;

std::string failing_row(const catalog::Object& table, const Row& row) {
    std::vector<std::string> values;
    for (const Value& value : row)
        values.push_back(value.is_null() ? "null" : format_value(table.columns[values.size()].type, value));
    return fmt::format("Failing row contains ({}).", fmt::join(values, ", "));
}

BlockPtr selected(const BlockPtr& rows, const std::vector<std::uint32_t>& places,
                  const catalog::Object& table) {
    if (!rows || places.size() == rows->size()) return rows;
    auto some = std::make_shared<Block>(types_of(table.columns));
    some->append(rows->chunk(), places);
    return some;
}

}  // namespace

BlockPtr evaluated(const expr::Exprs& values, const Block& rows) {
    std::vector<Column> columns;
    for (const expr::ExprPtr& value : values) {
        expr::RowErrors errors;
        columns.push_back(expr::Evaluator(value).evaluate({rows.chunk().columns, rows.size()}, errors));
        if (!errors.empty()) throw std::move(errors.front().error);
    }
    auto result = std::make_shared<Block>(std::move(columns));
    result->diffs() = rows.diffs();
    return result;
}

BlockPtr completed(const catalog::Object& table, const BlockPtr& rows) {
    const std::vector<catalog::Generated>& generated = table.constraints().generated;
    if (std::ranges::none_of(generated, [](const catalog::Generated& each) { return each.value != nullptr; }))
        return rows;
    expr::Exprs values;
    for (const auto& [value, text] : generated)
        values.push_back(value ? value : expr::column(values.size(), table.columns[values.size()].type));
    return evaluated(values, *rows);
}

void check_rows(const catalog::Object& table, const Block& rows, Word now, bool already) {
    const LocalMoment moment(now);
    const catalog::Constraints& rules = table.constraints();
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (rules.domains[column].guard) evaluated({rules.domains[column].guard}, rows);
        if (!rules.not_null[column] || !rows.column(column).may_have_nulls()) continue;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            if (!rows.column(column).is_null(row)) continue;
            throw Error(sqlstate::kNotNullViolation,
                        R"(null value in column "{}" of relation "{}" violates not-null constraint)",
                        table.columns[column].name, table.name.name)
                .with_detail(failing_row(table, rows.row(row)));
        }
    }
    for (const catalog::Check& check : rules.checks) {
        if (already && !check.is_valid) continue;
        const BlockPtr verdicts = evaluated({check.condition}, rows);
        for (std::size_t row = 0; row < rows.size(); ++row) {
            if (verdicts->column(0).datum(row) != Datum::of(Word{0})) continue;
            throw Error(sqlstate::kCheckViolation,
                        R"(new row for relation "{}" violates check constraint "{}")", table.name.name,
                        check.name)
                .with_detail(failing_row(table, rows.row(row)));
        }
    }
}

void RowChanges::apply(const catalog::Object& table, const std::vector<RowChange>& changes) {
    std::vector<Step> steps;
    add_steps_below(table, changes, steps);
    add_steps_above(table, changes, steps);
    run(std::move(steps));
}

void RowChanges::apply_above(const catalog::Object& partition, const std::vector<RowChange>& changes) {
    std::vector<Step> steps;
    add_steps_above(partition, changes, steps);
    run(std::move(steps));
}

void RowChanges::add_steps_above(const catalog::Object& table, std::vector<RowChange> changes,
                                 std::vector<Step>& steps) const {
    const std::optional<catalog::Partition>& partition = table.as<catalog::Table>()->partition;
    if (!partition) return;
    const catalog::Object& parent = catalog_.resolve(partition->parent.schema, partition->parent.name);
    parent.check_usable();
    const PartitionRouter router(catalog_, parent);
    for (RowChange& change : changes) {
        change = {rearranged(change.before, table, parent), rearranged(change.after, table, parent)};
        const std::vector<const catalog::Object*> places =
            change.after ? router.route(*change.after) : std::vector<const catalog::Object*>();
        for (std::size_t row = 0; row < places.size(); ++row) {
            if (places[row] != nullptr && places[row]->id == table.id) continue;
            throw Error(sqlstate::kCheckViolation,
                        "new row for relation \"{}\" violates partition constraint", table.name.name)
                .with_detail(failing_row(parent, change.after->row(row)));
        }
    }
    steps.push_back({&parent, changes});
    add_steps_above(parent, std::move(changes), steps);
}

/// To its two partitions, a row that moves is one that goes and one that comes.
void RowChanges::add_steps_below(const catalog::Object& table, const std::vector<RowChange>& changes,
                                 std::vector<Step>& steps) const {
    steps.push_back({&table, changes});
    if (!table.as<catalog::Table>()->partitioning) return;
    const PartitionRouter router(catalog_, table);
    std::map<ObjectId, std::vector<RowChange>> shares;
    for (const auto& [before, after] : changes) {
        const std::size_t size = (before ? before : after)->size();
        const auto places_of = [&](const BlockPtr& rows) {
            return rows ? router.route(*rows) : std::vector<const catalog::Object*>(size);
        };
        const std::vector<const catalog::Object*> from = places_of(before);
        const std::vector<const catalog::Object*> to = places_of(after);
        // By partition, and by whether it loses the row and whether it gains it.
        std::map<std::tuple<ObjectId, bool, bool>, std::vector<std::uint32_t>> groups;
        for (std::uint32_t row = 0; row < size; ++row) {
            if (after && to[row] == nullptr)
                throw Error(sqlstate::kCheckViolation, "no partition of relation \"{}\" found for row",
                            table.name.name)
                    .with_detail(failing_row(table, after->row(row)));
            if (before && from[row] == nullptr)
                throw Error(sqlstate::kObjectNotInPrerequisiteState,
                            "a partition of \"{}\" could not be restored", table.name.name);
            if (before) groups[{from[row]->id, true, from[row] == to[row]}].push_back(row);
            if (after && from[row] != to[row]) groups[{to[row]->id, false, true}].push_back(row);
        }
        for (const auto& [group, rows] : groups) {
            const auto [id, loses, gains] = group;
            const catalog::Object& partition = catalog_.get(id);
            shares[id].push_back(
                {rearranged(selected(loses ? before : nullptr, rows, table), table, partition),
                 rearranged(selected(gains ? after : nullptr, rows, table), table, partition)});
        }
    }
    for (const auto& [id, share] : shares) add_steps_below(catalog_.get(id), share, steps);
}

void RowChanges::run(std::vector<Step> steps) {
    for (const auto& [table, changes] : steps) {
        for (const RowChange& change : changes) {
            if (change.before) tables_.remove(*table, change.before);
        }
    }
    for (Step& step : steps) {
        for (const RowChange& change : step.changes) {
            if (!change.after) continue;
            check_rows(*step.table, *change.after, tables_.start());
            tables_.add(*step.table, change.after);
        }
        const bool removes = std::ranges::any_of(
            step.changes, [](const RowChange& change) { return change.before != nullptr; });
        if (removes || !step.table->constraints().foreign_keys.empty())
            unfollowed_.push_back(std::move(step));
    }
}

void RowChanges::finish(bool acts) {
    for (; !unfollowed_.empty(); unfollowed_.pop_front()) {
        const Step& step = unfollowed_.front();
        for (const catalog::ForeignKey& key : step.table->constraints().foreign_keys)
            check_new_keys(step, key);
        for (const auto& [child, key] : catalog::keys_referring_to(catalog_, step.table->name))
            follow_lost_keys(step, {catalog_, *child, *key}, acts);
    }
    checks_.run_immediate(catalog_, tables_);
}

void RowChanges::check_new_keys(const Step& step, const catalog::ForeignKey& key) {
    std::set<Row> keys;
    for (const auto& [before, after] : step.changes) {
        for (std::size_t row = 0; after && row < after->size(); ++row) {
            Row values = values_at(*after, row, key.columns);
            if (!before || values != values_at(*before, row, key.columns)) keys.insert(std::move(values));
        }
    }
    checks_.add({step.table->id, key.name, std::move(keys)}, key);
}

/// All the children are found before any is changed, since one parent's new key may be another's old one.
void RowChanges::follow_lost_keys(const Step& step, const catalog::Reference& reference, bool acts) {
    const catalog::Object& child = *reference.child;
    const catalog::ForeignKey& key = *reference.key;
    std::set<Row> lost;
    BlockWriter removed(types_of(child.columns));
    BlockWriter old_rows(types_of(child.columns));
    BlockWriter new_rows(types_of(child.columns));
    for (const auto& [before, after] : step.changes) {
        Action action = after ? key.on_update : key.on_delete;
        if (!acts) action = Action::NoAction;
        const expr::Exprs defaults =
            action == Action::SetDefault ? plan_defaults_(child, key.columns) : expr::Exprs();
        for (std::size_t row = 0; before && row < before->size(); ++row) {
            const Row old_key = values_at(*before, row, reference.parent_columns);
            const Row new_key = after ? values_at(*after, row, reference.parent_columns) : Row();
            if (old_key == new_key || std::ranges::any_of(old_key, &Value::is_null)) continue;
            if (action == Action::NoAction || action == Action::SetDefault) lost.insert(old_key);
            if (action == Action::NoAction) continue;
            for (const auto& [referring, copies] : tables_.find_referring(child, key, old_key)) {
                if (action == Action::Restrict) throw still_referenced(reference, old_key);
                (action == Action::Cascade && !after ? removed : old_rows).push(referring, copies);
                if (action == Action::Cascade && !after) continue;
                Row changed = referring;
                for (std::size_t i = 0; i < key.columns.size(); ++i) {
                    expr::ExprPtr value = action == Action::SetDefault ? defaults[i] : expr::null();
                    if (action == Action::Cascade)
                        value =
                            expr::literal(new_key[i], step.table->columns[reference.parent_columns[i]].type);
                    changed[key.columns[i]] = expr::evaluate_row(expr::coerce(
                        value, child.columns[key.columns[i]].type, expr::CastContext::Assignment));
                }
                new_rows.push(changed, copies);
            }
        }
    }
    checks_.add({child.id, key.name, std::move(lost), true}, key);
    std::vector<RowChange> changes;
    for (BlockPtr& rows : removed.take()) changes.push_back({std::move(rows), nullptr});
    const Blocks olds = old_rows.take();
    const Blocks news = new_rows.take();
    for (std::size_t i = 0; i < olds.size(); ++i) changes.push_back({olds[i], completed(child, news[i])});
    if (!changes.empty()) apply(child, changes);
}

}  // namespace tideline::adapter
