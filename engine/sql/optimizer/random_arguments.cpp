// A row that is retracted must take away what it added, and so cannot draw again. Only a Map sees to that, by
// waiting for its net input. This gives a table function's random arguments a Map of their own.

#include "sql/optimizer/passes.h"

namespace tideline::sql {

RelationPtr draw_arguments_first(const RelationPtr& root, Builder& builder) {
    if (!root->is_random) return root;
    return rewrite_upwards(root, [&](const RelationPtr& relation) {
        if (relation->as<rel::FlatMap>() == nullptr) return relation;
        Bindings drawn;
        Relation::Op op = map_expressions(relation->op, [&](const expr::ExprPtr& argument) {
            return expr::is_random(*argument) ? builder.ref(builder.name(argument, drawn)) : argument;
        });
        const RelationPtr input = builder.extend(relation->input(), drawn);
        return builder.select(make(std::move(op), {input}, relation->defined), relation->columns);
    });
}

}  // namespace tideline::sql
