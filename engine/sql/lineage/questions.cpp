#include "sql/lineage/questions.h"

#include "sql/lineage/verdicts.h"

namespace tideline::sql::lineage {
namespace {

using expr::Exprs;

Tracer tracer_for(const Question& question) {
    return {question.builder, question.target, question.rows->columns.size()};
}

Verdicts stop_verdicts(const Question& question) {
    return {question, {"stopped_in", "stopped_by"}};
}

/// The furthest first.
std::vector<Stop> in_order(std::vector<Stop> stops) {
    std::ranges::stable_sort(stops, {}, &Stop::depth);
    return stops;
}

/// Whether a condition says something of the rows that some input has, and not only of what is worked out
/// from many of them.
bool is_about_inputs(const Relation& node, const expr::ExprPtr& condition) {
    return node.inputs.empty() || std::ranges::any_of(node.inputs, [&](const RelationPtr& input) {
               const Exprs below = conditions_below(node, *input, {condition}, true);
               return !below.empty() && is_about_inputs(*input, below.front());
           });
}

/// The outermost filter, under any projections. It is the root itself if there is none.
RelationPtr outermost_filter(const RelationPtr& root) {
    RelationPtr node = root;
    while (node->as<rel::Project>() && node->as<rel::Project>()->view == ObjectId{}) node = node->input();
    return node->as<rel::Filter>() ? node : root;
}

}  // namespace

RelationPtr rows_behind(const Question& question) {
    Builder& builder = question.builder;
    const std::vector<RelationPtr> paths =
        tracer_for(question).rows_behind(without_failures(question.query), keep_all);
    const RelationPtr rows = without_failures(question.rows);
    if (paths.empty()) return Builder::filter(rows, {expr::boolean(false)});
    RelationPtr found = builder.renamed(paths.front(), paths.front()->columns);
    if (paths.size() > 1) {
        found = make(rel::Union{}, paths, found->columns);
        found = distinct_values(builder, found, builder.refs(found->columns));
    }
    const rel::Join same{rel::JoinKind::Inner,
                         all_identical(builder.refs(rows->columns), builder.refs(found->columns))};
    return builder.select(make(same, {rows, found}), rows->columns);
}

RelationPtr rows_dropped(const Question& question) {
    Tracer tracer = tracer_for(question);
    const RelationPtr query = without_failures(question.query);
    Verdicts verdicts = stop_verdicts(question);
    verdicts.add(tracer.rows_behind(query, keep_all), {});
    for (const Stop& stop : in_order(find_stops(tracer, query, {})))
        verdicts.add(tracer.rows_behind(stop.reached.rows, stop.reached.context),
                     verdicts.label_for(stop.clause));
    return verdicts.judge(without_failures(question.rows));
}

/// A row counts at a stop if it has the expected values as far as those are known there. One that passes the
/// stop and turns out to have others is not of interest.
RelationPtr rows_missed(const Question& question) {
    Tracer tracer = tracer_for(question);
    const RelationPtr query = outermost_filter(without_failures(question.query));
    Exprs expected = query->as<rel::Filter>() ? query->as<rel::Filter>()->conditions : Exprs();
    std::erase_if(expected,
                  [&](const expr::ExprPtr& condition) { return !is_about_inputs(*query, condition); });

    Verdicts verdicts = stop_verdicts(question);
    for (const Stop& stop : in_order(find_stops(tracer, query, expected))) {
        if (stop.expected.empty() && !expected.empty()) continue;
        const auto behind = [&](const RowsInContext& at) {
            return tracer.rows_behind(Builder::filter(at.rows, stop.expected), at.context, true);
        };
        if (stop.passed.rows) verdicts.add(behind(stop.passed), {});
        verdicts.add(behind(stop.reached), verdicts.label_for(stop.clause));
    }
    return verdicts.judge(without_failures(question.rows));
}

RelationPtr rows_failing(const Question& question) {
    Tracer tracer = tracer_for(question);
    Verdicts verdicts = stop_verdicts(question);
    for (const Stop& stop : in_order(find_failures(tracer, question.query)))
        verdicts.add(tracer.rows_behind(stop.reached.rows, stop.reached.context),
                     verdicts.label_for(stop.clause));
    return verdicts.judge(without_failures(question.rows));
}

RelationPtr rows_reached(const Question& question, const RelationPtr& chosen) {
    Builder& builder = question.builder;
    Tracer tracer = tracer_for(question);
    const RelationPtr query = without_failures(question.query);
    const RelationPtr start = Builder::shared(chosen);
    const Derivation::Seeds seeds = [&](const RelationPtr& node) -> RelationPtr {
        if (!tracer.is_target(*node)) return nullptr;
        return semi_join(builder, node, builder.refs(tracer.columns_of_target(*node)), start,
                         builder.refs(start->columns));
    };
    const RelationPtr reached = tracer.derivation().ahead_of(query, seeds, {});
    if (!reached) return Builder::filter(query, {expr::boolean(false)});
    const Exprs whole = builder.refs(query->columns);
    return builder.select(semi_join(builder, query, whole, reached, whole), query->columns);
}

RelationPtr as_choice_of(Builder& builder, const RelationPtr& rows, const RelationPtr& answer) {
    const RelationPtr chosen = make(rel::Shared{.is_opaque = true},
                                    {distinct_values(builder, answer, builder.refs(answer->columns))});
    for (std::size_t i = 0; i < answer->columns.size(); ++i)
        builder.rename(chosen->columns[i], builder.field(answer->columns[i]).name);
    const auto added = chosen->columns.begin() + std::ssize(rows->columns);
    const rel::Join same{rel::JoinKind::Inner, all_identical(builder.refs(rows->columns),
                                                             builder.refs({chosen->columns.begin(), added}))};
    return builder.select(make(same, {rows, chosen}),
                          concatenated(rows->columns, {added, chosen->columns.end()}));
}

}  // namespace tideline::sql::lineage
