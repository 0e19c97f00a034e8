#include "sql/lineage/derivation.h"

#include "core/overloaded.h"
#include "expr/calls.h"
#include "sql/lineage/neighbours.h"

namespace tideline::sql::lineage {
namespace {

using expr::ExprPtr;
using expr::Exprs;

/// The columns by which the rows of an operator that is not linear find theirs in an input.
ColumnIds common_columns(const Relation& node, std::size_t input) {
    const auto* reduce = node.as<rel::Reduce>();
    return reduce != nullptr ? reduce->key : node.inputs[input]->columns;
}

/// A padded row of an ASOF JOIN looks like one that was paired with a row of NULLs, which never matches.
RelationPtr without_padding(const Builder& builder, const Relation& node, std::size_t input,
                            const RelationPtr& rows) {
    const auto* join = node.as<rel::AsOfJoin>();
    if (join == nullptr || input == 0) return rows;
    return Builder::filter(rows, {expr::call("$is_not_null", {builder.ref(join->right.time)})});
}

bool is_small(const expr::Expr& value) {
    constexpr std::size_t kMostNodes = 200;
    std::size_t nodes = 0;
    return !expr::contains(value, [&](const expr::Expr&) { return ++nodes > kMostNodes; });
}

}  // namespace

bool derives_from(const Relation& node, std::size_t input) {
    if (const auto* apply = node.as<rel::Apply>()) return input == 0 || !apply->only_rules_out;
    if (const auto* both = node.as<rel::Union>()) return input == 0 || !both->subtracts;
    return true;
}

bool is_linear(const Relation& node) {
    using namespace rel;
    return std::visit(
        Overloaded{
            [](const OneOf<Get, Constant, Subplan, Working, Filter, Project, FlatMap, Join, Apply, Union,
                           Repeat, Shared> auto&) { return true; },
            [](const OneOf<Reduce, TopK, Window, Sessions, AsOfJoin, EmitOnClose, Recursive> auto&) {
                return false;
            },
        },
        node.op);
}

ColumnIds data_columns(const Relation& relation) {
    return {relation.columns.begin() + 1, relation.columns.end()};
}

const std::vector<RelationPtr>& Derivation::inputs_of(const RelationPtr& node) {
    static const std::vector<RelationPtr> none;
    if (const auto* shared = node->as<rel::Shared>(); shared != nullptr && shared->is_opaque) return none;
    return node->as<rel::Recursive>() ? unrolled(node).inputs : node->inputs;
}

RelationPtr Derivation::ahead_of(const RelationPtr& node, std::size_t input, const RelationPtr& rows,
                                 const ColumnIds& tags) {
    using namespace rel;
    return std::visit(
        Overloaded{
            [&](const OneOf<Filter, FlatMap> auto& op) { return make(op, {rows}, node->defined); },
            [&](const Project& project) {
                return through_columns(rows, project.values, node->defined, tags);
            },
            [&](const Union&) {
                return through_columns(rows, builder_.refs(node->inputs[input]->columns), node->defined,
                                       tags);
            },
            [&](const OneOf<Join, Apply> auto&) { return through_join(*node, input, rows); },
            [&](const Repeat&) {
                return Builder::filter(
                    rows, {expr::call(">", {builder_.ref(node->input()->columns.back()), expr::bigint(0)})});
            },
            [&](const OneOf<Reduce, TopK, AsOfJoin, EmitOnClose> auto&) {
                const Exprs key = builder_.refs(common_columns(*node, input));
                return semi_join(builder_, node, key, without_padding(builder_, *node, input, rows), key,
                                 tags);
            },
            [&](const OneOf<Window, Sessions> auto&) {
                return Neighbours(builder_, node).ahead_of(rows, tags);
            },
            [&](const Recursive&) { return ahead_in_recursion(node, input, rows, tags); },
            [&](const OneOf<Shared, Get, Constant, Subplan, Working> auto&) { return rows; },
        },
        node->op);
}

RelationPtr Derivation::through_columns(const RelationPtr& rows, Exprs values, const ColumnIds& columns,
                                        const ColumnIds& tags) const {
    return make(rel::Project{concatenated(std::move(values), builder_.refs(tags))}, {rows},
                concatenated(columns, tags));
}

/// The other side's padded rows come from that side alone, and so are left out.
RelationPtr Derivation::through_join(const Relation& node, std::size_t input, const RelationPtr& rows) const {
    Relation::Op op = node.op;
    rel::JoinKind& kind = join_in(op)->kind;
    if (kind == rel::JoinKind::Full) {
        kind = rel::JoinKind::Left;
        return make(std::move(op), {rows, node.inputs[1 - input]});
    }
    if (input == 0) return make(std::move(op), {rows, node.inputs[1]});
    kind = rel::JoinKind::Inner;
    return make(std::move(op), {node.inputs[0], rows});
}

RelationPtr Derivation::ahead_of(const RelationPtr& node, const Seeds& seeds, const ColumnIds& tags) {
    std::map<RelationPtr, RelationPtr> known;
    const std::function<RelationPtr(const RelationPtr&)> ascend = [&](const RelationPtr& at) {
        if (const auto found = known.find(at); found != known.end()) return found->second;
        if (RelationPtr seed = seeds(at)) return seed;
        std::vector<RelationPtr> paths;
        const std::vector<RelationPtr>& inputs = inputs_of(at);
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            if (const RelationPtr rows = derives_from(*at, i) ? ascend(inputs[i]) : nullptr)
                paths.push_back(ahead_of(at, i, rows, tags));
        }
        const RelationPtr rows =
            paths.empty() ? nullptr : union_of(builder_, paths, concatenated(at->columns, tags));
        return known[at] = rows && at->as<rel::Shared>() ? Builder::shared(rows) : rows;
    };
    return ascend(node);
}

Keys Derivation::behind(const RelationPtr& node, std::size_t input, const Restriction& keep) {
    if (node->as<rel::Recursive>()) return behind_in_recursion(node, input, keep);
    if (node->as<rel::Window>() || node->as<rel::Sessions>()) return Neighbours(builder_, node).behind(keep);
    return keys_of(builder_, without_padding(builder_, *node, input, node),
                   builder_.refs(common_columns(*node, input)), node->free, keep);
}

Restriction Derivation::restrict_input(const RelationPtr& node, std::size_t input, const Restriction& keep) {
    if (!is_linear(*node)) return matching(builder_, behind(node, input, keep));
    return [this, node, input, keep](const RelationPtr& rows, const ColumnIds& tags) {
        return keep(ahead_of(node, input, rows, tags), tags);
    };
}

Exprs conditions_below(const Relation& node, const Relation& input, const Exprs& conditions,
                       bool own_row_only) {
    std::map<ColumnId, ExprPtr> values;
    const auto pass = [&](const ColumnIds& columns) {
        for (const ColumnId column : columns) {
            if (input.has(column)) values[column] = nullptr;
        }
    };
    using namespace rel;
    std::visit(Overloaded{
                   [&](const Project& project) {
                       for (std::size_t i = 0; i < project.values.size(); ++i)
                           values[node.defined[i]] = project.values[i];
                   },
                   [&](const Union&) {
                       for (const ExprPtr& condition : conditions) {
                           expr::for_each_column(*condition, [&](const expr::Expr& column) {
                               const auto place =
                                   std::ranges::find(node.columns, id_in(column)) - node.columns.begin();
                               if (node.has(id_in(column)))
                                   values[id_in(column)] = reference_to(input.columns[place], column.type);
                           });
                       }
                   },
                   [&](const Reduce& reduce) { pass(reduce.key); },
                   [&](const OneOf<Window, Sessions> auto& keyed) {
                       pass(own_row_only ? input.columns : keyed.key);
                   },
                   [&](const OneOf<Filter, FlatMap, Join, Apply, TopK, AsOfJoin, EmitOnClose, Repeat,
                                   Shared> auto&) { pass(input.columns); },
                   [](const OneOf<Get, Constant, Subplan, Recursive, Working> auto&) {},
               },
               node.op);
    Exprs below;
    for (const ExprPtr& condition : conditions) {
        if (!std::ranges::all_of(columns_in(*condition),
                                 [&](ColumnId column) { return values.contains(column); }))
            continue;
        const ExprPtr placed = substitute(condition, values);
        if (reads_only(placed, input) && !expr::reads_now(*placed) && is_small(*placed))
            below.push_back(placed);
    }
    return below;
}

}  // namespace tideline::sql::lineage
