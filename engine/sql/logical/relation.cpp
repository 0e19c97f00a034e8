#include "sql/logical/relation.h"

#include "core/overloaded.h"

namespace tideline::sql {
namespace {

constexpr std::size_t kMostPlanNodes = 200'000;

template <class Op, class Visit>
void for_each_expression(Op& op, Visit visit) {
    using namespace rel;
    const auto all = [&](auto& values) { std::ranges::for_each(values, visit); };
    std::visit(Overloaded{
                   [&](OneOf<Filter, Join> auto& tested) { all(tested.conditions); },
                   [&](OneOf<Apply> auto& apply) { all(apply.join.conditions); },
                   [&](OneOf<Project> auto& project) { all(project.values); },
                   [&](OneOf<FlatMap> auto& flat_map) {
                       for (auto& call : flat_map.calls) all(call.arguments);
                   },
                   [](OneOf<Get, Constant, Subplan, Reduce, TopK, Window, Sessions, AsOfJoin, EmitOnClose,
                            Union, Repeat, Recursive, Working, Shared> auto&) {},
               },
               op);
}

/// The columns of its inputs that it passes on.
ColumnIds passed_columns(const Relation& relation) {
    using namespace rel;
    const auto all = [&] {
        ColumnIds columns;
        for (const RelationPtr& input : relation.inputs)
            columns.insert(columns.end(), input->columns.begin(), input->columns.end());
        return columns;
    };
    return std::visit(Overloaded{
                          [](const OneOf<Get, Constant, Subplan, Project, Union, Recursive, Working> auto&) {
                              return ColumnIds();
                          },
                          [&](const OneOf<Filter, FlatMap, Join, Apply, TopK, Window, Sessions, AsOfJoin,
                                          EmitOnClose, Shared> auto&) { return all(); },
                          [](const Reduce& reduce) { return reduce.key; },
                          [&](const Repeat&) {
                              return ColumnIds(relation.input()->columns.begin(),
                                               relation.input()->columns.end() - 1);
                          },
                      },
                      relation.op);
}

ColumnSet free_columns(const Relation& relation) {
    ColumnSet free = columns_read(relation.op);
    if (relation.as<rel::Apply>())
        free.insert(relation.inputs[1]->free.begin(), relation.inputs[1]->free.end());
    for (const RelationPtr& input : relation.inputs) {
        if (free.empty()) break;
        for (const ColumnId column : input->columns) free.erase(column);
    }
    for (const RelationPtr& input : relation.inputs) {
        free.insert(input->free.begin(), input->free.end());
        if (relation.as<rel::Apply>()) break;
    }
    if (const auto* working = relation.as<rel::Working>()) free.insert(working->loop);
    if (const auto* recursive = relation.as<rel::Recursive>()) free.erase(recursive->loop);
    return free;
}

}  // namespace

RelationPtr make(Relation::Op op, std::vector<RelationPtr> inputs, ColumnIds defined) {
    Relation relation{std::move(op), std::move(inputs), std::move(defined)};
    relation.columns = passed_columns(relation);
    relation.columns.insert(relation.columns.end(), relation.defined.begin(), relation.defined.end());
    relation.free = free_columns(relation);
    for_each_expression(relation.op, [&](const expr::ExprPtr& value) {
        relation.can_fail = relation.can_fail || expr::can_fail(*value);
        relation.is_random = relation.is_random || expr::is_random(*value);
        if (!relation.span) relation.span = value->span;
    });
    for (const RelationPtr& input : relation.inputs) {
        relation.can_fail |= input->can_fail;
        relation.is_random |= input->is_random;
        if (!relation.as<rel::Shared>()) relation.size += input->size;
    }
    if (relation.size > kMostPlanNodes) {
        throw Error(sqlstate::kStatementTooComplex, "the query's plan has more than {} operators",
                    kMostPlanNodes);
    }
    return std::make_shared<const Relation>(std::move(relation));
}

RelationPtr with_inputs(const RelationPtr& original, std::vector<RelationPtr> inputs) {
    if (inputs == original->inputs) return original;
    RelationPtr copy = make(original->op, std::move(inputs), original->defined);
    copy->span = original->span;
    return copy;
}

RelationPtr attribute(RelationPtr relation, const SqlSpanPtr& span) {
    if (!span || relation->is_attributed) return relation;
    if (!relation->span) relation->span = span;
    relation->is_attributed = true;
    for (const RelationPtr& input : relation->inputs) attribute(input, relation->span);
    return relation;
}

Relation::Op map_expressions(Relation::Op op,
                             const std::function<expr::ExprPtr(const expr::ExprPtr&)>& replace) {
    for_each_expression(op, [&](expr::ExprPtr& value) { value = replace(value); });
    return op;
}

void for_each_named_column(Relation::Op& op, const std::function<void(ColumnId&)>& visit) {
    using namespace rel;
    const auto visit_order = [&](std::vector<rel::SortKey>& order) {
        for (rel::SortKey& key : order) visit(key.column);
    };
    const auto visit_call = [&](Aggregate& call) {
        std::ranges::for_each(call.arguments, visit);
        if (call.filter) visit(*call.filter);
        visit_order(call.order);
    };
    const auto visit_window_call = [&](WindowCall& call) {
        visit_call(call.call);
        for (std::optional<WindowCall::RangeEdge>* edge : {&call.range_start, &call.range_end}) {
            if (!*edge) continue;
            visit((*edge)->key);
            visit((*edge)->bound);
        }
    };
    std::visit(Overloaded{
                   [&](Reduce& reduce) {
                       std::ranges::for_each(reduce.key, visit);
                       std::ranges::for_each(reduce.aggregates, visit_call);
                   },
                   [&](TopK& top) {
                       std::ranges::for_each(top.key, visit);
                       visit_order(top.order);
                   },
                   [&](Window& window) {
                       std::ranges::for_each(window.key, visit);
                       visit_order(window.order);
                       std::ranges::for_each(window.calls, visit_window_call);
                   },
                   [&](Sessions& sessions) {
                       std::ranges::for_each(sessions.key, visit);
                       visit(sessions.time);
                   },
                   [&](AsOfJoin& join) {
                       for (AsOfJoin::Side* side : {&join.left, &join.right}) {
                           std::ranges::for_each(side->key, visit);
                           visit(side->time);
                       }
                   },
                   [&](EmitOnClose& closing) { visit(closing.end); },
                   [&](Apply& apply) {
                       if (apply.guard) visit(*apply.guard);
                   },
                   [](OneOf<Get, Constant, Subplan, Filter, Project, FlatMap, Join, Union, Repeat, Recursive,
                            Working, Shared> auto&) {},
               },
               op);
}

ColumnSet columns_read(const Relation::Op& op) {
    ColumnSet read;
    Relation::Op copy = op;
    for_each_named_column(copy, [&](ColumnId column) { read.insert(column); });
    for_each_expression(op, [&](const expr::ExprPtr& value) { read.merge(columns_in(*value)); });
    return read;
}

ColumnSet columns_in(const expr::Expr& value) {
    ColumnSet columns;
    expr::for_each_column(value, [&](const expr::Expr& column) { columns.insert(id_in(column)); });
    return columns;
}

bool reads_only(const expr::ExprPtr& value, const Relation& relation) {
    const ColumnSet columns = columns_in(*value);
    return !columns.empty() &&
           std::ranges::all_of(columns, [&](ColumnId column) { return relation.has(column); });
}

expr::ExprPtr substitute(const expr::ExprPtr& value, const std::map<ColumnId, expr::ExprPtr>& replacements) {
    return expr::rewrite(value, [&](const expr::ExprPtr& node) -> expr::ExprPtr {
        const auto found =
            node->is(expr::Kind::Column) ? replacements.find(id_in(*node)) : replacements.end();
        return found == replacements.end() ? nullptr : found->second;
    });
}

RelationPtr rewrite_upwards(const RelationPtr& root,
                            const std::function<RelationPtr(const RelationPtr&)>& rewrite) {
    std::map<RelationPtr, RelationPtr> shared;
    const std::function<RelationPtr(const RelationPtr&)> visit = [&](const RelationPtr& relation) {
        if (const auto done = shared.find(relation); done != shared.end()) return done->second;
        std::vector<RelationPtr> inputs;
        inputs.reserve(relation->inputs.size());
        for (const RelationPtr& input : relation->inputs) inputs.push_back(visit(input));
        RelationPtr result = attribute(rewrite(with_inputs(relation, std::move(inputs))), relation->span);
        if (relation->as<rel::Shared>()) shared[relation] = result;
        return result;
    };
    return visit(root);
}

RelationPtr DownwardRewrite::operator()(const RelationPtr& relation) {
    RelationPtr& done = done_[relation];
    if (!done) done = rewrite_(relation);
    if (done) return done;
    std::vector<RelationPtr> inputs;
    inputs.reserve(relation->inputs.size());
    for (const RelationPtr& input : relation->inputs) inputs.push_back((*this)(input));
    return done = with_inputs(relation, std::move(inputs));
}

}  // namespace tideline::sql
