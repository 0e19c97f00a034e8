// Lineage through WITH RECURSIVE. Running the recursive term once over the whole result gives every pair of a
// row and one that is derived from it, and a second recursion follows those pairs in either direction.

#include "expr/calls.h"
#include "sql/lineage/derivation.h"

namespace tideline::sql::lineage {

using expr::Exprs;

const Derivation::Unrolled& Derivation::unrolled(const RelationPtr& recursion) {
    Unrolled& known = unrolled_[recursion];
    if (known.working) return known;
    const RelationPtr result = make(rel::Shared{.is_opaque = true}, {recursion});
    const RelationPtr term = rewrite_upwards(recursion->inputs[1], [&](const RelationPtr& node) {
        const auto* working = node->as<rel::Working>();
        if (working == nullptr || working->loop != recursion->as<rel::Recursive>()->loop) return node;
        if (!known.working)
            known.working = make(rel::Project{builder_.refs(result->columns)}, {result}, node->columns);
        return known.working;
    });
    known.inputs = {recursion->inputs[0], term};
    return known;
}

Exprs Derivation::identity_in(const Relation& recursion, const Relation& relation) const {
    Exprs values = builder_.refs(data_columns(relation));
    if (recursion.as<rel::Recursive>()->distinct)
        std::ranges::transform(values, values.begin(), equality_key);
    return values;
}

/// `start` has a row's identity, and then any columns to carry along. So has the result, under new ids.
RelationPtr Derivation::closure(const RelationPtr& recursion, const RelationPtr& start, bool goes_back) {
    const auto& [inputs, working] = unrolled(recursion);
    Bindings parent;
    for (const expr::ExprPtr& value : identity_in(*recursion, *working))
        parent.emplace_back(builder_.add_column("parent", value->type), value);
    const Seeds seeds = [&, &working = working](const RelationPtr& node) {
        return node == working ? builder_.extend(node, parent) : nullptr;
    };
    const RelationPtr pairs = distinct_values(builder_, ahead_of(inputs[1], seeds, columns_of(parent)),
                                              identity_in(*recursion, *inputs[1]), columns_of(parent));
    const auto width = std::ssize(parent);
    ColumnIds from(pairs->columns.begin(), pairs->columns.begin() + width);
    ColumnIds to = columns_of(parent);
    if (!goes_back) std::swap(from, to);

    const ColumnId loop = builder_.add_column("derivations", TypeId::BigInt);
    const ColumnId iteration = builder_.add_column("iteration", TypeId::BigInt);
    const ColumnIds reached = builder_.copies_of(start->columns);
    const ColumnIds results = builder_.copies_of(concatenated({iteration}, reached));
    const RelationPtr step =
        make(rel::Join{rel::JoinKind::Inner, all_identical(builder_.refs(from), builder_.refs(reached))},
             {make(rel::Working{loop}, {}, concatenated({iteration}, reached)), pairs});
    to.insert(to.end(), reached.begin() + width, reached.end());
    const auto numbered = [&](const RelationPtr& rows, const expr::ExprPtr& number,
                              const ColumnIds& columns) {
        return make(rel::Project{concatenated({number}, builder_.refs(columns))}, {rows}, results);
    };
    const RelationPtr all =
        make(rel::Recursive{loop, true, reached.size()},
             {numbered(start, expr::bigint(0), start->columns),
              numbered(step, expr::call("+", {builder_.ref(iteration), expr::bigint(1)}), to)},
             results);
    return builder_.select(all, data_columns(*all));
}

RelationPtr Derivation::ahead_in_recursion(const RelationPtr& recursion, std::size_t input,
                                           const RelationPtr& rows, const ColumnIds& tags) {
    const Exprs identity = identity_in(*recursion, *recursion->inputs[input]);
    const RelationPtr reached = closure(recursion, distinct_values(builder_, rows, identity, tags), false);
    const ColumnIds own(reached->columns.begin(), reached->columns.begin() + std::ssize(identity));
    const RelationPtr tagged =
        make(rel::Project{builder_.refs(reached->columns)}, {reached}, concatenated(own, tags));
    return semi_join(builder_, recursion, identity_in(*recursion, *recursion), tagged, builder_.refs(own),
                     tags);
}

Keys Derivation::behind_in_recursion(const RelationPtr& recursion, std::size_t input,
                                     const Restriction& keep) {
    const Keys wanted =
        keys_of(builder_, recursion, identity_in(*recursion, *recursion), recursion->free, keep);
    // Within a subquery, each outer row has a closure of its own.
    const auto split = wanted.rows->columns.begin() + std::ssize(wanted.values);
    const ColumnIds own(wanted.rows->columns.begin(), split);
    const Exprs context = builder_.refs({split, wanted.rows->columns.end()});
    const RelationPtr start = builder_.select(
        Builder::filter(wanted.rows, all_identical(context, builder_.refs(wanted.outer))), own);
    const RelationPtr reached = closure(recursion, start, true);
    const Keys outer_rows{distinct_values(builder_, wanted.rows, context), {}, wanted.outer};

    Keys keys = keys_of(builder_, reached, builder_.refs(reached->columns), recursion->free,
                        matching(builder_, outer_rows));
    keys.values = identity_in(*recursion, *recursion->inputs[input]);
    return keys;
}

}  // namespace tideline::sql::lineage
