#include "adapter/session/foreign_key_checks.h"

#include "core/values/text_form.h"

namespace tideline::adapter {
namespace {

std::string describe_key(const catalog::Object& table, const plan::Columns& columns, const Row& key) {
    std::vector<std::string> names;
    std::vector<std::string> values;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        names.push_back(table.columns[columns[i]].name);
        values.push_back(format_value(table.columns[columns[i]].type, key[i]));
    }
    return fmt::format("Key ({})=({})", fmt::join(names, ", "), fmt::join(values, ", "));
}

}  // namespace

Error still_referenced(const catalog::Reference& reference, const Row& key) {
    const std::string& child = reference.child->name.name;
    return Error(sqlstate::kForeignKeyViolation,
                 R"(update or delete on table "{}" violates foreign key constraint "{}" on table "{}")",
                 reference.parent->name.name, reference.key->name, child)
        .with_detail(fmt::format(R"({} is still referenced from table "{}".)",
                                 describe_key(*reference.parent, reference.parent_columns, key), child));
}

void ForeignKeyChecks::add(Check check, const catalog::ForeignKey& key) {
    std::erase_if(check.keys, [&](const Row& values) {
        const auto nulls = std::ranges::count_if(values, &Value::is_null);
        if (!key.matches_fully || nulls == 0 || nulls == std::ssize(values)) return nulls > 0;
        throw Error(sqlstate::kForeignKeyViolation, "a row violates foreign key constraint \"{}\"", key.name)
            .with_detail("MATCH FULL does not allow mixing of null and nonnull key values.");
    });
    if (check.keys.empty()) return;
    if (key.is_deferrable && is_deferred(key.name, key.is_initially_deferred)) {
        deferred_.emplace_back(std::move(check), key.is_initially_deferred);
    } else {
        immediate_.push_back(std::move(check));
    }
}

bool ForeignKeyChecks::is_deferred(const std::string& name, bool initially) const {
    return modes_.deferred.contains(name) ? modes_.deferred.at(name) : modes_.all.value_or(initially);
}

void ForeignKeyChecks::run_immediate(const catalog::Catalog& catalog, TableAccess& tables) {
    for (const Check& check : std::exchange(immediate_, {})) run(check, catalog, tables);
}

void ForeignKeyChecks::run_deferred(const catalog::Catalog& catalog, TableAccess& tables, bool all) {
    bool has_skipped = false;
    for (const auto& [check, initially] : std::span(deferred_).subspan(passed_)) {
        const bool is_due = all || !is_deferred(check.constraint, initially);
        if (is_due) run(check, catalog, tables);
        has_skipped |= !is_due;
    }
    if (!has_skipped) passed_ = deferred_.size();
}

void ForeignKeyChecks::run_deferred_for(const catalog::Catalog& catalog, const catalog::Object& table,
                                        TableAccess& tables) const {
    if (!has_deferred()) return;
    std::set<ObjectId> children{table.id};
    for (const auto& [child, key] : catalog::keys_referring_to(catalog, table.name))
        children.insert(child->id);
    for (const auto& [check, initially] : std::span(deferred_).subspan(passed_)) {
        if (children.contains(check.child)) run(check, catalog, tables);
    }
}

void ForeignKeyChecks::set_deferred(const std::vector<std::string>& names, bool are_deferred) {
    if (names.empty()) modes_ = {{}, are_deferred};
    for (const std::string& name : names) modes_.deferred[name] = are_deferred;
}

void ForeignKeyChecks::roll_back_to(const Mark& mark) {
    immediate_.clear();
    deferred_.resize(mark.added);
    passed_ = mark.passed;
    modes_ = mark.modes;
}

void ForeignKeyChecks::run(const Check& check, const catalog::Catalog& catalog, TableAccess& tables) {
    const catalog::Object* child = catalog.find(check.child);
    if (child == nullptr) return;
    const std::vector<catalog::ForeignKey>& keys = child->constraints().foreign_keys;
    const auto key = std::ranges::find(keys, check.constraint, &catalog::ForeignKey::name);
    if (key == keys.end()) return;
    const catalog::Reference reference(catalog, *child, *key);
    for (const Row& values : check.keys) {
        Row in_parents_order;
        for (const std::uint32_t column : reference.parent->constraints().keys[reference.parent_key].columns)
            in_parents_order.push_back(values[std::ranges::find(reference.parent_columns, column) -
                                              reference.parent_columns.begin()]);
        if (tables.has_key(*reference.parent, reference.parent_key, in_parents_order) ||
            tables.find_referring(*child, *key, values).empty())
            continue;
        if (check.are_lost) throw still_referenced(reference, values);
        throw Error(sqlstate::kForeignKeyViolation,
                    R"(insert or update on table "{}" violates foreign key constraint "{}")",
                    child->name.name, key->name)
            .with_detail(fmt::format(R"({} is not present in table "{}".)",
                                     describe_key(*child, key->columns, values),
                                     reference.parent->name.name));
    }
}

}  // namespace tideline::adapter
