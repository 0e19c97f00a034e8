// Moves each condition as close to the data as it can go.

#include "core/overloaded.h"
#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;
using expr::Exprs;
using expr::Kind;
using rel::JoinKind;

/// Removes the conditions that pass `test`, and returns them.
template <class Test>
Exprs extract_if(Exprs& conditions, Test test) {
    Exprs extracted;
    for (ExprPtr& condition : std::exchange(conditions, {}))
        (test(condition) ? extracted : conditions).push_back(std::move(condition));
    return extracted;
}

Exprs flattened(const Exprs& first, const Exprs& second = {}) {
    Exprs all;
    for (const Exprs* conditions : {&first, &second}) {
        for (const ExprPtr& condition : *conditions)
            std::ranges::copy(expr::conjuncts(condition), std::back_inserter(all));
    }
    return all;
}

bool reads_any(const ExprPtr& value, const Relation& relation) {
    return expr::contains(
        *value, [&](const expr::Expr& node) { return node.is(Kind::Column) && relation.has(id_in(node)); });
}

/// Whether the value is sure to be NULL when all of a relation's columns are.
bool is_null_with(const ExprPtr& value, const Relation& relation) {
    if (value->is(Kind::Column)) return relation.has(id_in(*value));
    const bool strict = value->is(Kind::InSet) || (value->is(Kind::Call) && value->function->strict);
    return strict && std::ranges::any_of(value->arguments,
                                         [&](const ExprPtr& each) { return is_null_with(each, relation); });
}

bool rejects_padding(const ExprPtr& condition, const Relation& relation) {
    return is_null_with(condition->calls("$is_not_null") ? condition->arguments.front() : condition,
                        relation);
}

/// `a = b AND a = 5` implies `b = 5`, which an index on `b` can look up.
void spread_constants(Exprs& conditions) {
    const auto operands = [](const ExprPtr& condition, std::size_t first) {
        return std::pair{without_relabels(condition->arguments[first]),
                         without_relabels(condition->arguments[1 - first])};
    };
    std::map<ColumnId, ExprPtr> constants;
    Exprs links;
    for (const ExprPtr& condition : conditions) {
        for (std::size_t side = 0; condition->calls("=") && side < 2; ++side) {
            const auto [column, other] = operands(condition, side);
            if (!column->is(Kind::Column)) continue;
            if (other->is(Kind::Literal)) constants.emplace(id_in(*column), other);
            if (other->is(Kind::Column) && side == 0) links.push_back(condition);
        }
    }
    for (bool grew = !constants.empty(); std::exchange(grew, false);) {
        for (const ExprPtr& link : links) {
            for (std::size_t side = 0; side < 2; ++side) {
                const auto [known, other] = operands(link, side);
                const auto constant = constants.find(id_in(*known));
                if (constant == constants.end() || !constants.emplace(id_in(*other), constant->second).second)
                    continue;
                conditions.push_back(
                    expr::with_arguments(link, {link->arguments[1 - side], constant->second}));
                grew = true;
            }
        }
    }
}

class PredicatePushdown {
public:
    RelationPtr push(const RelationPtr& relation, Exprs conditions) {
        return attribute(push_into(relation, std::move(conditions)), relation->span);
    }

private:
    RelationPtr push_into(const RelationPtr& relation, Exprs conditions) {
        if (const auto* filter = relation->as<rel::Filter>()) {
            return push(relation->input(), flattened(filter->conditions, conditions));
        }
        if (const auto* project = relation->as<rel::Project>())
            return through_project(relation, *project, conditions);
        if (const auto* join = relation->as<rel::Join>())
            return through_join(relation, *join, std::move(conditions));
        if (const auto* apply = relation->as<rel::Apply>())
            return through_join(relation, *apply, std::move(conditions));
        if (relation->as<rel::Union>()) return through_union(relation, conditions);
        if (relation->as<rel::Shared>()) {
            RelationPtr& done = shared_[relation];
            if (!done) done = with_inputs(relation, {push(relation->input(), {})});
            return Builder::filter(done, std::move(conditions));
        }
        Exprs below = extract_if(conditions, [&](const ExprPtr& each) { return commutes(*relation, each); });
        const std::vector<RelationPtr> given = relation->as<rel::Window>()
                                                   ? std::vector{rows_worth_numbering(*relation, conditions)}
                                                   : relation->inputs;
        std::vector<RelationPtr> inputs;
        inputs.reserve(relation->inputs.size());
        for (const RelationPtr& input : given) inputs.push_back(push(input, std::exchange(below, {})));
        return Builder::filter(with_inputs(relation, std::move(inputs)), std::move(conditions));
    }

    /// A condition on an operator's key keeps or drops whole groups, so it may go first. It is given to the
    /// first input alone.
    static bool commutes(const Relation& relation, const ExprPtr& condition) {
        using namespace rel;
        using Allowed = const ColumnIds*;
        const Allowed allowed = std::visit(
            Overloaded{
                [](const OneOf<Reduce, TopK, Window, Sessions> auto& keyed) -> Allowed { return &keyed.key; },
                [&](const OneOf<FlatMap, Repeat, AsOfJoin> auto&) -> Allowed {
                    return &relation.input()->columns;
                },
                [](const OneOf<Get, Constant, Subplan, Recursive, Working, EmitOnClose> auto&) -> Allowed {
                    return nullptr;
                },
                // These have ways of their own.
                [](const OneOf<Filter, Project, Join, Apply, Union, Shared> auto&) -> Allowed {
                    return nullptr;
                },
            },
            relation.op);
        if (allowed == nullptr || allowed->empty() || !is_movable(condition)) return false;
        return std::ranges::all_of(columns_in(*condition),
                                   [&](ColumnId column) { return std::ranges::count(*allowed, column) > 0; });
    }

    RelationPtr through_project(const RelationPtr& relation, const rel::Project& project,
                                const Exprs& conditions) {
        std::map<ColumnId, ExprPtr> values;
        for (std::size_t i = 0; i < project.values.size() && !conditions.empty(); ++i) {
            values[relation->defined[i]] = project.values[i];
        }
        Exprs below;
        Exprs above;
        for (const ExprPtr& condition : conditions) {
            const ExprPtr inlined = substitute(condition, values);
            const bool stays = expr::is_random(*inlined) || is_large(*inlined, *condition);
            // What can fail must not overtake a condition that guards it.
            if (stays || (!above.empty() && !is_movable(inlined))) {
                above.push_back(condition);
            } else {
                below.push_back(inlined);
            }
        }
        return Builder::filter(with_inputs(relation, {push(relation->input(), flattened(below))}),
                               std::move(above));
    }

    /// Inlining through a chain of projections could otherwise double a condition at each one.
    static bool is_large(const expr::Expr& inlined, const expr::Expr& original) {
        constexpr std::size_t kMostNodes = 200;
        const auto count = [](const expr::Expr& root) {
            std::size_t nodes = 0;
            expr::contains(root, [&](const expr::Expr&) { return ++nodes == 0; });
            return nodes;
        };
        return count(inlined) > std::max(kMostNodes, count(original));
    }

    RelationPtr through_union(const RelationPtr& relation, const Exprs& conditions) {
        std::vector<RelationPtr> inputs;
        for (const RelationPtr& input : relation->inputs) {
            Exprs renamed;
            for (const ExprPtr& condition : conditions) {
                renamed.push_back(expr::rewrite(condition, [&](const ExprPtr& node) -> ExprPtr {
                    if (!node->is(Kind::Column) || !relation->has(id_in(*node))) return nullptr;
                    const auto place =
                        std::ranges::find(relation->columns, id_in(*node)) - relation->columns.begin();
                    return reference_to(input->columns[place], node->type);
                }));
            }
            inputs.push_back(push(input, std::move(renamed)));
        }
        return with_inputs(relation, std::move(inputs));
    }

    static rel::Join& join_in(rel::Join& join) { return join; }
    static rel::Join& join_in(rel::Apply& apply) { return apply.join; }

    RelationPtr through_join(const RelationPtr& relation, OneOf<rel::Join, rel::Apply> auto op, Exprs above) {
        rel::Join& join = join_in(op);
        const RelationPtr& left = relation->inputs[0];
        const RelationPtr& right = relation->inputs[1];
        const auto rejected = [&](const Relation& side) {
            return std::ranges::any_of(above,
                                       [&](const ExprPtr& each) { return rejects_padding(each, side); });
        };
        if (join.kind == JoinKind::Full && rejected(*left)) join.kind = JoinKind::Left;
        if (join.kind == JoinKind::Left && rejected(*right)) join.kind = JoinKind::Inner;

        const auto avoids = [](const RelationPtr& side) {
            return [&side](const ExprPtr& each) { return is_movable(each) && !reads_any(each, *side); };
        };
        Exprs to_left;
        Exprs to_right;
        join.conditions = flattened(join.conditions);
        if (join.kind == JoinKind::Inner) {
            join.conditions = flattened(join.conditions, std::exchange(above, {}));
            spread_constants(join.conditions);
            to_left = extract_if(join.conditions, avoids(right));
        } else if (join.kind == JoinKind::Left) {
            to_left = extract_if(above, avoids(right));
        }
        if (join.kind != JoinKind::Full) to_right = extract_if(join.conditions, avoids(left));
        return Builder::filter(
            make(std::move(op), {push(left, std::move(to_left)), push(right, std::move(to_right))}),
            std::move(above));
    }

    std::map<RelationPtr, RelationPtr> shared_;
};

}  // namespace

RelationPtr push_predicates(const RelationPtr& root) {
    return PredicatePushdown().push(root, {});
}

}  // namespace tideline::sql
