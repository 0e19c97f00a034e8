// Finds the relations that only ever gain rows, over which min and max keep one value for each group.

#include "expr/aggregates/running_extremum.h"
#include "sql/optimizer/passes.h"

namespace tideline::sql {

bool is_append_only(const Relation& relation, const catalog::Catalog& catalog) {
    if (const auto* get = relation.as<rel::Get>()) {
        // APPEND ONLY alone is not enough, since ALTER TABLE replaces such a table's rows.
        const catalog::EventTime& terms = catalog.get(get->object).event_time;
        return terms.time && !terms.forgets();
    }
    const auto* filter = relation.as<rel::Filter>();
    const auto follows_time = [](const expr::ExprPtr& condition) { return expr::reads_now(*condition); };
    const bool passes_on = relation.as<rel::Project>() || relation.as<rel::FlatMap>() ||
                           relation.as<rel::Shared>() ||
                           (filter != nullptr && std::ranges::none_of(filter->conditions, follows_time));
    return passes_on && is_append_only(*relation.input(), catalog);
}

RelationPtr keep_only_extremes(const RelationPtr& root, const Builder& builder,
                               const catalog::Catalog& catalog) {
    return rewrite_upwards(root, [&](const RelationPtr& relation) {
        if (!relation->as<rel::Reduce>() || !is_append_only(*relation->input(), catalog)) return relation;
        rel::Reduce reduce = *relation->as<rel::Reduce>();
        for (rel::Aggregate& call : reduce.aggregates) {
            if (call.arguments.empty() || call.distinct) continue;
            if (const auto* running =
                    expr::running_extremum(*call.function, builder.field(call.arguments.front()).type))
                call.function = running;
        }
        return make(std::move(reduce), relation->inputs, relation->defined);
    });
}

}  // namespace tideline::sql
