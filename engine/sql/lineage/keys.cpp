#include "sql/lineage/keys.h"

#include "expr/calls.h"

namespace tideline::sql::lineage {
namespace {

using expr::Exprs;

Bindings under_new_ids(Builder& builder, const Exprs& values) {
    Bindings bindings;
    for (const expr::ExprPtr& value : values)
        bindings.emplace_back(builder.add_column("key", value->type), value);
    return bindings;
}

RelationPtr distinct_bytes(const RelationPtr& rows) {
    return make(rel::Reduce{.key = rows->columns, .is_distinct = true}, {rows});
}

}  // namespace

Keys keys_of(Builder& builder, const RelationPtr& rows, Exprs values, const ColumnSet& outer,
             const Restriction& keep) {
    const ColumnIds context(outer.begin(), outer.end());
    const Bindings tagged = under_new_ids(builder, concatenated(values, builder.refs(context)));
    const ColumnIds tags = columns_of(tagged);
    const RelationPtr kept = builder.select(keep(builder.extend(rows, tagged), tags), tags);
    return {Builder::shared(distinct_bytes(kept)), std::move(values), context};
}

Keys united(Builder& builder, const std::vector<Keys>& all) {
    Keys keys = all.front();
    if (all.size() == 1) return keys;
    std::vector<RelationPtr> parts;
    parts.reserve(all.size());
    for (const Keys& part : all) parts.push_back(part.rows);
    keys.rows =
        Builder::shared(distinct_bytes(make(rel::Union{}, parts, builder.copies_of(keys.rows->columns))));
    return keys;
}

Restriction meeting(Builder& builder, Keys keys, std::function<Exprs(const Exprs& key)> conditions) {
    return [&builder, keys = std::move(keys), conditions = std::move(conditions)](const RelationPtr& rows,
                                                                                  const ColumnIds&) {
        // The keys supply the outer columns under their own ids, so the rows become a subquery of the keys.
        const ColumnIds& stored = keys.rows->columns;
        const ColumnIds own = builder.copies_of({stored.begin(), stored.begin() + std::ssize(keys.values)});
        const RelationPtr supplied =
            make(rel::Project{builder.refs(stored)}, {keys.rows}, concatenated(own, keys.outer));
        return Builder::join({rel::JoinKind::Inner, conditions(builder.refs(own))}, supplied, rows);
    };
}

Restriction matching(Builder& builder, const Keys& keys) {
    return meeting(builder, keys,
                   [values = keys.values](const Exprs& key) { return all_identical(values, key); });
}

Exprs all_identical(const Exprs& a, const Exprs& b) {
    Exprs conditions;
    for (std::size_t i = 0; i < a.size(); ++i) conditions.push_back(identical(a[i], b[i]));
    return conditions;
}

RelationPtr distinct_values(Builder& builder, const RelationPtr& rows, const Exprs& values,
                            const ColumnIds& passed) {
    Bindings bindings = under_new_ids(builder, values);
    for (const ColumnId column : passed) bindings.emplace_back(column, builder.ref(column));
    return distinct_bytes(Builder::project(rows, bindings));
}

RelationPtr semi_join(Builder& builder, const RelationPtr& rows, const Exprs& own, const RelationPtr& others,
                      const Exprs& theirs, const ColumnIds& tags) {
    const RelationPtr keys = distinct_values(builder, others, theirs, tags);
    return make(rel::Join{rel::JoinKind::Inner, all_identical(own, builder.refs(keys->columns))},
                {rows, keys});
}

RelationPtr unmatched(Builder& builder, Relation::Op join, const RelationPtr& left,
                      const RelationPtr& right) {
    join_in(join)->kind = rel::JoinKind::Left;
    const ColumnId found = builder.add_column("found", TypeId::Boolean);
    const RelationPtr padded =
        make(std::move(join), {left, builder.extend(right, {{found, expr::boolean(true)}})});
    return builder.select(Builder::filter(padded, {expr::call("$is_null", {builder.ref(found)})}),
                          left->columns);
}

RelationPtr anti_join(Builder& builder, const RelationPtr& rows, const ColumnIds& columns,
                      const RelationPtr& others) {
    const Exprs values = builder.refs(columns);
    const RelationPtr keys = distinct_values(builder, others, values);
    return unmatched(builder, rel::Join{.conditions = all_identical(values, builder.refs(keys->columns))},
                     rows, keys);
}

RelationPtr union_of(Builder& builder, const std::vector<RelationPtr>& parts, const ColumnIds& columns) {
    std::vector<RelationPtr> inputs;
    inputs.reserve(parts.size());
    for (const RelationPtr& part : parts) inputs.push_back(builder.select(part, columns));
    return inputs.size() == 1 ? inputs.front() : make(rel::Union{}, std::move(inputs), columns);
}

}  // namespace tideline::sql::lineage
