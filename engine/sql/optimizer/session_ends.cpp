// A row that extends a session changes the end of every row in it. Where those rows are only grouped, the end
// is instead the group's greatest time plus the gap, and so one row's change costs one row's work.

#include "expr/time_windows.h"
#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

/// A Sessions under nothing but projections, and for each column on top, the one that it copies there.
struct Origin {
    const Relation* sessions = nullptr;
    std::map<ColumnId, ColumnId> columns{};
};

Origin trace_to_sessions(const Relation& relation) {
    if (relation.as<rel::Sessions>()) {
        Origin origin{&relation};
        for (const ColumnId column : relation.columns) origin.columns[column] = column;
        return origin;
    }
    const auto* project = relation.as<rel::Project>();
    const Origin below = project != nullptr ? trace_to_sessions(*relation.input()) : Origin();
    Origin origin{below.sessions};
    for (std::size_t i = 0; below.sessions != nullptr && i < project->values.size(); ++i) {
        const expr::Expr& value = *project->values[i];
        if (value.is(expr::Kind::Column) && below.columns.contains(id_in(value)))
            origin.columns[relation.columns[i]] = below.columns.at(id_in(value));
    }
    return origin;
}

/// The same projections, which also pass on a column of the Sessions.
RelationPtr carrying(const RelationPtr& relation, ColumnId column, const Builder& builder) {
    if (relation->has(column)) return relation;
    rel::Project project = *relation->as<rel::Project>();
    project.values.push_back(builder.ref(column));
    ColumnIds columns = relation->columns;
    columns.push_back(column);
    return attribute(make(std::move(project), {carrying(relation->input(), column, builder)}, columns),
                     relation->span);
}

RelationPtr end_once(const RelationPtr& relation, rel::Reduce reduce, Builder& builder) {
    const Origin origin = trace_to_sessions(*relation->input());
    if (origin.sessions == nullptr) return relation;
    const rel::Sessions& sessions = *origin.sessions->as<rel::Sessions>();
    const auto copies = [&](ColumnId original) {
        return [&origin, original](ColumnId column) {
            return origin.columns.contains(column) && origin.columns.at(column) == original;
        };
    };
    const auto is_grouped = [&](ColumnId original) {
        return std::ranges::any_of(reduce.key, copies(original));
    };
    // Each group must have only whole sessions, or it might lack the last row of one.
    ColumnIds identity = sessions.key;
    identity.insert(identity.end(), origin.sessions->defined.begin(), origin.sessions->defined.end());
    const auto identifies = [&](ColumnId column) {
        return origin.columns.contains(column) && std::ranges::count(identity, origin.columns.at(column)) > 0;
    };
    if (!std::ranges::all_of(reduce.key, identifies) || !is_grouped(origin.sessions->defined.front()))
        return relation;

    const auto is_end = copies(origin.sessions->defined.back());
    ColumnSet ends;
    if (std::ranges::all_of(sessions.key, is_grouped))
        std::ranges::copy_if(reduce.key, std::inserter(ends, ends.end()), is_end);
    std::erase_if(reduce.key, [&](ColumnId column) { return ends.contains(column); });
    for (std::size_t i = 0; i < reduce.aggregates.size(); ++i) {
        const rel::Aggregate& call = reduce.aggregates[i];
        if (call.function->name == "max" && !call.filter && is_end(call.arguments.front()))
            ends.insert(relation->defined[i]);
    }
    if (ends.empty()) return relation;

    const expr::ExprPtr time = builder.ref(sessions.time);
    reduce.aggregates.push_back({expr::resolve_aggregate("max", {time}).function, {sessions.time}});
    ColumnIds results = relation->defined;
    const expr::ExprPtr end = expr::later_by(
        builder.ref(results.emplace_back(builder.add_column("last", time->type))), sessions.gap);
    Bindings shown;
    for (const ColumnId column : relation->columns)
        shown.emplace_back(column, ends.contains(column) ? end : builder.ref(column));
    return Builder::project(
        make(std::move(reduce), {carrying(relation->input(), sessions.time, builder)}, std::move(results)),
        shown);
}

}  // namespace

RelationPtr end_sessions_once(const RelationPtr& root, Builder& builder) {
    return rewrite_upwards(root, [&](const RelationPtr& relation) {
        const auto* reduce = relation->as<rel::Reduce>();
        return reduce != nullptr ? end_once(relation, *reduce, builder) : relation;
    });
}

}  // namespace tideline::sql
