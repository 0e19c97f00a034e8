#include "sql/logical/unique_key.h"

#include "core/overloaded.h"

namespace tideline::sql {
namespace {

using Key = std::optional<ColumnSet>;

Key key_of_object(const Relation& get, const catalog::Object& object) {
    const auto primary = std::ranges::find(object.constraints().keys, true, &catalog::UniqueKey::primary);
    const std::optional<plan::Columns> places =
        primary != object.constraints().keys.end() ? primary->columns : object.row_key;
    if (!places) return {};
    ColumnSet key;
    for (const auto place : *places) key.insert(get.columns[place]);
    return key;
}

Key key_after(const Relation& projection, const Key& before) {
    if (!before) return {};
    const expr::Exprs& values = projection.as<rel::Project>()->values;
    ColumnSet key;
    for (const ColumnId column : *before) {
        const auto shown = std::ranges::find_if(values, [&](const expr::ExprPtr& value) {
            return value->is(expr::Kind::Column) && id_in(*value) == column;
        });
        if (shown == values.end()) return {};
        key.insert(projection.columns[shown - values.begin()]);
    }
    return key;
}

/// Where a group's key is a canonical value, what is shown of it is one of its spellings.
ColumnSet shown_key(const Relation& group, const ColumnIds& columns) {
    const rel::Reduce& reduce = *group.as<rel::Reduce>();
    const Relation& input = *group.input();
    ColumnSet key(columns.begin(), columns.end());
    for (std::size_t i = 0; input.as<rel::Project>() && i < input.columns.size(); ++i) {
        const expr::Expr& value = *input.as<rel::Project>()->values[i];
        if (!key.contains(input.columns[i]) || !value.calls("$canonical")) continue;
        const auto spelling = std::ranges::find_if(reduce.aggregates, [&](const rel::Aggregate& call) {
            return call.function->name == "$any_value" &&
                   columns_in(value) == ColumnSet{call.arguments.front()};
        });
        if (spelling == reduce.aggregates.end()) continue;
        key.erase(input.columns[i]);
        key.insert(group.defined[spelling - reduce.aggregates.begin()]);
    }
    return key;
}

}  // namespace

std::optional<ColumnSet> unique_key_of(const Relation& relation, const catalog::Catalog& catalog) {
    using namespace rel;
    const auto of_input = [&](std::size_t input) { return unique_key_of(*relation.inputs[input], catalog); };
    return std::visit(
        Overloaded{
            [&](const Get& get) { return key_of_object(relation, catalog.get(get.object)); },
            [&](const Project&) { return key_after(relation, of_input(0)); },
            [&](const Reduce& reduce) -> Key { return shown_key(relation, reduce.key); },
            [&](const TopK& top) -> Key {
                return top.limit == 1 && !top.key.empty() ? ColumnSet(top.key.begin(), top.key.end())
                                                          : of_input(0);
            },
            [&](const OneOf<Filter, Window, Sessions, AsOfJoin, EmitOnClose> auto&) { return of_input(0); },
            [&](const OneOf<Join, Apply> auto&) -> Key {
                Key left = of_input(0);
                Key right = left ? of_input(1) : Key();
                if (!left || !right) return {};
                left->merge(*right);
                return left;
            },
            // What is shared may be reached by very many paths.
            [](const OneOf<Constant, Subplan, FlatMap, Union, Repeat, Recursive, Working, Shared> auto&) {
                return Key();
            },
        },
        relation.op);
}

}  // namespace tideline::sql
