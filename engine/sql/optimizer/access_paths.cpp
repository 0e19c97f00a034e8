// How to get at an object's rows: by looking constants up in an index, or by scanning.

#include "expr/evaluator.h"
#include "sql/optimizer/lowering.h"
#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;
using expr::Exprs;

/// The values that the filters allow for one part of a key; nothing if they do not limit it.
std::optional<std::vector<Value>> allowed_values(const expr::Expr& part, const Exprs& filters) {
    for (const ExprPtr& filter : filters) {
        if (filter->is(expr::Kind::InSet) &&
            expr::equal(*without_relabels(filter->arguments.front()), part)) {
            return *filter->members;
        }
        if (!filter->calls("=")) continue;
        for (std::size_t side = 0; side < 2; ++side) {
            const ExprPtr& other = filter->arguments[1 - side];
            if (!expr::is_constant(*other) || expr::can_fail(*other)) continue;
            if (expr::equal(*equality_key(filter->arguments[side]), part)) {
                return std::vector{expr::evaluate_row(equality_key(other))};
            }
        }
    }
    return {};
}

std::optional<std::vector<Row>> allowed_keys(const Exprs& parts, const Exprs& filters) {
    constexpr std::size_t kMostCombinations = 10'000;
    if (parts.empty()) return {};
    std::vector<Row> keys(1);
    for (const ExprPtr& part : parts) {
        const auto values = allowed_values(*part, filters);
        if (!values) return {};
        // One long list costs only its length, but two cost their product.
        if (keys.size() > 1 && values->size() > 1 && keys.size() * values->size() > kMostCombinations)
            return {};
        std::vector<Row> longer;
        for (const Row& key : keys) {
            for (const Value& value : *values) longer.emplace_back(key).push_back(value);
        }
        keys = std::move(longer);
    }
    return keys;
}

/// Renumbers the expressions over just the columns that they use, and returns those.
plan::Columns narrow_to_used(std::initializer_list<Exprs*> lists, std::size_t keep_first) {
    std::set<std::uint32_t> used;
    for (std::uint32_t column = 0; column < keep_first; ++column) used.insert(column);
    for (const Exprs* list : lists) {
        for (const ExprPtr& value : *list)
            expr::for_each_column(*value, [&](const expr::Expr& column) { used.insert(column.column); });
    }
    plan::Columns columns(used.begin(), used.end());
    for (Exprs* list : lists) {
        for (ExprPtr& value : *list) {
            value = expr::rewrite(value, [&](const ExprPtr& node) -> ExprPtr {
                if (!node->is(expr::Kind::Column)) return nullptr;
                return expr::column(std::ranges::lower_bound(columns, node->column) - columns.begin(),
                                    node->type);
            });
        }
    }
    return columns;
}

/// A join of constant keys with an index.
plan::Join lookup_join(const catalog::Object& index, const plan::Columns& columns) {
    plan::Join join{.right = {index.id, index.columns, index_key(index).columns}};
    for (const auto column : join.right.key) {
        join.left.key.push_back(static_cast<std::uint32_t>(join.left.key.size()));
        join.left.columns.push_back({"key", index.columns[column].type});
        join.nulls_match.push_back(false);
    }
    for (const auto column : columns) join.outputs.push_back(column + join.left.columns.size());
    return join;
}

}  // namespace

std::pair<const catalog::Object*, std::vector<Row>> Lowering::find_lookup(const catalog::Object& object,
                                                                          const Exprs& filters) const {
    std::pair<const catalog::Object*, std::vector<Row>> best{};
    for (const catalog::Object* index : environment_.usable_indexes(object.id)) {
        if (best.first != nullptr && index_key(*best.first).parts.size() >= index_key(*index).parts.size())
            continue;
        if (auto keys = allowed_keys(index_key(*index).parts, filters)) best = {index, std::move(*keys)};
    }
    return best;
}

std::optional<KeyProbe> probe_for(const catalog::Object& table, const Exprs& filters) {
    for (std::size_t key = 0; table.is<catalog::Table>() && key < table.constraints().keys.size(); ++key) {
        if (!table.constraints().keys[key].is_plain()) continue;
        Exprs parts;
        for (const auto column : table.constraints().keys[key].columns)
            parts.push_back(equality_key(expr::column(column, table.columns[column].type)));
        if (auto values = allowed_keys(parts, filters)) return KeyProbe{key, std::move(*values)};
    }
    return {};
}

void Lowering::note_scan(const catalog::Object& object, const Exprs& filters) {
    if (std::optional<KeyProbe> probe = probe_for(object, filters))
        probes_[object.id].push_back(std::move(*probe));
    else
        scanned_.insert(object.id);
}

/// Adds a node for the object's rows, and leaves the expressions over that node's columns.
plan::NodeId Lowering::open(const catalog::Object& object, Exprs& filters, Exprs& outputs) {
    const auto [index, keys] = find_lookup(object, filters);
    if (index == nullptr) note_scan(object, filters);

    const bool prunes = environment_.settings.allows(Rewrite::ProjectionPushdown);
    const plan::Columns columns = narrow_to_used({&filters, &outputs}, prunes ? 0 : object.columns.size());
    Schema schema;
    for (const auto column : columns) {
        schema.push_back({object.name.name + "." + object.columns[column].name, object.columns[column].type});
    }
    if (index != nullptr) {
        plan::Join join = lookup_join(*index, columns);
        BlockWriter rows(types_of(join.left.columns));
        for (const Row& key : keys) rows.push(key);
        const plan::NodeId constant = writer_.add({plan::Constant{rows.take()}, {}, join.left.columns});
        return writer_.add({std::move(join), {constant}, std::move(schema)});
    }
    plan::Scan scan{object.id, !object.is_stored(), columns};
    if (scan.is_index) scan.object = environment_.usable_indexes(object.id).front()->id;
    if (const auto* table = object.as<catalog::Table>()) {
        for (auto& column : scan.columns) column = table->layout.slot_of[column];
    }
    return writer_.add({std::move(scan), {}, std::move(schema)});
}

}  // namespace tideline::sql
