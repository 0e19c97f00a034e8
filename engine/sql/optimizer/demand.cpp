#include "sql/optimizer/demand.h"

#include "core/overloaded.h"

namespace tideline::sql {

std::pair<rel::Reduce, ColumnIds> wanted_aggregates(const Relation& reduce, const ColumnSet& wanted) {
    const rel::Reduce& all = *reduce.as<rel::Reduce>();
    std::pair<rel::Reduce, ColumnIds> kept{{all.key, {}, all.is_distinct}, {}};
    for (std::size_t i = 0; i < all.aggregates.size(); ++i) {
        if (!wanted.contains(reduce.defined[i])) continue;
        kept.first.aggregates.push_back(all.aggregates[i]);
        kept.second.push_back(reduce.defined[i]);
    }
    return kept;
}

Demand::Demand(const RelationPtr& root, bool prunes) : prunes_(prunes) {
    visit(*root, {root->columns.begin(), root->columns.end()});
}

void Demand::visit(const Relation& relation, const ColumnSet& wanted) {
    if (relation.as<rel::Shared>()) {
        const auto [entry, is_new] = shared_.try_emplace(&relation);
        if (!is_new && std::ranges::includes(entry->second, wanted)) return;
        entry->second.insert(wanted.begin(), wanted.end());
    }
    for (std::size_t i = 0; i < relation.inputs.size(); ++i)
        visit(*relation.inputs[i], of_input(relation, i, wanted));
}

ColumnSet Demand::of_input(const Relation& relation, std::size_t index, const ColumnSet& wanted) const {
    using namespace rel;
    const Relation& input = *relation.inputs[index];
    const auto all = [&] { return ColumnSet(input.columns.begin(), input.columns.end()); };
    if (!prunes_ && input.as<Get>() && !relation.as<Union>()) return all();

    const auto behind_wanted = [&](const auto& columns_behind) {
        ColumnSet needed;
        for (std::size_t i = 0; i < relation.columns.size(); ++i) {
            if (wanted.contains(relation.columns[i])) needed.merge(columns_behind(i));
        }
        return needed;
    };
    const auto wanted_or_read = [&](const ColumnSet& read) {
        ColumnSet needed;
        for (const ColumnId column : input.columns) {
            if (wanted.contains(column) || read.contains(column)) needed.insert(column);
        }
        return needed;
    };
    return std::visit(
        Overloaded{
            // Ties are broken by whole rows, so dropping a column under these would change which rows win.
            [&](const OneOf<TopK, Window, Recursive> auto&) { return all(); },
            [&](const OneOf<Filter, FlatMap, Join, Apply, Sessions, EmitOnClose> auto&) {
                return wanted_or_read(columns_read(relation.op));
            },
            [&](const AsOfJoin&) { return index == 1 ? all() : wanted_or_read(columns_read(relation.op)); },
            [&](const Repeat&) { return wanted_or_read({input.columns.back()}); },
            [&](const Project& project) {
                return behind_wanted([&](std::size_t i) { return columns_in(*project.values[i]); });
            },
            [&](const Union&) {
                return behind_wanted([&](std::size_t i) { return ColumnSet{input.columns[i]}; });
            },
            [&](const Reduce&) { return columns_read(wanted_aggregates(relation, wanted).first); },
            [&](const Shared&) { return shared_.at(&relation); },
            [](const OneOf<Get, Constant, Subplan, Working> auto&) { return ColumnSet(); },
        },
        relation.op);
}

}  // namespace tideline::sql
