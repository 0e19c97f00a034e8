#include "sql/lineage/stops.h"

#include <ranges>
#include "core/overloaded.h"
#include "sql/parser/spans.h"

namespace tideline::sql::lineage {
namespace {

using expr::ExprPtr;
using expr::Exprs;

/// A filter over a product, as in `FROM a, b, c WHERE …`, whose conditions a row of one input meets in turn.
class Product {
public:
    struct Step {
        RelationPtr reached, passed;
        Clause clause;
    };

    explicit Product(const RelationPtr& node) : span_(node->span) {
        const auto* filter = node->as<rel::Filter>();
        conditions_ = filter != nullptr ? filter->conditions : node->as<rel::Join>()->conditions;
        for (const RelationPtr& input : node->inputs) add_input(input);
    }

    const std::vector<RelationPtr>& inputs() const { return inputs_; }

    /// A condition is met as soon as its inputs are there, and an input comes in with all the conditions that
    /// tie it to the others. So no step is a cross product unless the query is.
    std::vector<Step> steps_from(std::size_t start) const {
        std::vector<Step> steps;
        Inputs joined{start};
        RelationPtr rows = inputs_[start];
        for (Exprs waiting = conditions_; !waiting.empty() || joined.size() < inputs_.size();) {
            const Inputs before = joined;
            const Exprs next = take_next(waiting, joined);
            RelationPtr wider = rows;
            for (const std::size_t input : joined) {
                if (!before.contains(input) && input < inputs_.size())
                    wider = make(rel::Join{}, {wider, inputs_[input]});
            }
            wider = Builder::filter(wider, next);
            steps.push_back({std::exchange(rows, wider), wider, clause_for(next)});
            if (waiting.empty()) joined.erase(inputs_.size());
        }
        return steps;
    }

private:
    /// The outer query's row counts as one more, after the last.
    using Inputs = std::set<std::size_t>;

    static bool is_bare_join(const Relation& node) {
        const auto* join = node.as<rel::Join>();
        return join != nullptr && join->kind == rel::JoinKind::Inner && join->conditions.empty();
    }

    void add_input(const RelationPtr& node) {
        if (!is_bare_join(*node)) return inputs_.push_back(node);
        for (const RelationPtr& input : node->inputs) add_input(input);
    }

    Inputs inputs_read_by(const ExprPtr& condition) const {
        Inputs read;
        for (const ColumnId column : columns_in(*condition))
            read.insert(
                std::ranges::find_if(inputs_, [&](const RelationPtr& input) { return input->has(column); }) -
                inputs_.begin());
        return read;
    }

    Exprs take_next(Exprs& waiting, Inputs& joined) const {
        const auto is_ready = [&](const ExprPtr& condition) {
            return std::ranges::includes(joined, inputs_read_by(condition));
        };
        if (const auto ready = std::ranges::find_if(waiting, is_ready); ready != waiting.end()) {
            ExprPtr condition = std::move(*ready);
            waiting.erase(ready);
            return {std::move(condition)};
        }
        const auto tie = std::ranges::find_if(waiting, [&](const ExprPtr& condition) {
            return std::ranges::any_of(inputs_read_by(condition),
                                       [&](std::size_t input) { return joined.contains(input); });
        });
        if (tie == waiting.end()) {
            for (std::size_t input = 0; input < inputs_.size(); ++input) joined.insert(input);
            return std::exchange(waiting, {});
        }
        joined.merge(inputs_read_by(*tie));
        const auto ties = std::ranges::stable_partition(waiting, [&](const ExprPtr& condition) {
            return !is_ready(condition) || inputs_read_by(condition).size() < 2;
        });
        Exprs taken(ties.begin(), ties.end());
        waiting.erase(ties.begin(), ties.end());
        return taken;
    }

    /// Those of USING were not written out, and neither is a cross join's.
    Clause clause_for(const Exprs& conditions) const {
        Clause clause = Clause::at(span_);
        std::vector<std::string_view> texts;
        for (const ExprPtr& condition : conditions) {
            const std::string_view text = text_of(condition->span);
            if (!text.empty() && std::ranges::count(texts, text) == 0) texts.push_back(text);
        }
        if (!texts.empty()) clause.text = fmt::to_string(fmt::join(texts, " AND "));
        return clause;
    }

    SqlSpanPtr span_;
    std::vector<RelationPtr> inputs_;
    Exprs conditions_;
};

/// Whether it has exactly one row, as an aggregate with no GROUP BY does.
bool has_one_row(const Relation& node) {
    if (const auto* reduce = node.as<rel::Reduce>()) return reduce->key.empty() && !reduce->is_distinct;
    return node.as<rel::Project>() && has_one_row(*node.input());
}

class StopFinder {
public:
    struct Place {
        std::size_t depth = 0;
        Restriction context = keep_all;
        Exprs expected{};
        SqlSpanPtr subquery{};  ///< The innermost one around it.
    };

    explicit StopFinder(Tracer& tracer) : tracer_(tracer) {}

    void visit(const RelationPtr& node, const Place& place) {
        if (!tracer_.leads_to_target(node)) return;
        if (tracer_.is_target(*node)) {
            tracer_.count_path();
            // With no outer row, a subquery's rows go nowhere.
            if (place.subquery) add(node, {node, place.context}, Clause::at(place.subquery), place);
            return;
        }
        const auto* join = node->as<rel::Join>();
        if (node->as<rel::Filter>() || (join != nullptr && join->kind == rel::JoinKind::Inner))
            return visit_product(node, place);
        const std::vector<RelationPtr>& inputs = tracer_.derivation().inputs_of(node);
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            if (!tracer_.leads_to_target(inputs[i])) continue;
            Place below = place;
            below.expected =
                derives_from(*node, i) ? conditions_below(*node, *inputs[i], place.expected, true) : Exprs();
            if (node->as<rel::Apply>() && i == 1) {
                below.context = within_subquery(node, place.context);
                below.subquery = node->span;
            }
            if (can_stop(*node, i)) {
                add(inputs[i], {derives_from(*node, i) ? node : nullptr, place.context},
                    Clause::at(node->span), below);
                ++below.depth;
            }
            visit(inputs[i], below);
        }
    }

    std::vector<Stop> stops;

private:
    static bool can_stop(const Relation& node, std::size_t input) {
        using namespace rel;
        const auto join_stops = [&](const Join& join) {
            if (input == 1) return join.kind != JoinKind::Full;
            return join.kind == JoinKind::Inner && !(join.conditions.empty() && has_one_row(*node.inputs[1]));
        };
        return std::visit(
            Overloaded{
                [&](const Join& join) { return join_stops(join); },
                [&](const Apply& apply) { return join_stops(apply.join); },
                [&](const AsOfJoin& join) { return input == 1 || !join.keeps_unmatched; },
                [&](const Union&) { return !derives_from(node, input); },
                [](const OneOf<Filter, FlatMap, TopK, Repeat, EmitOnClose> auto&) { return true; },
                [](const OneOf<Get, Constant, Subplan, Project, Reduce, Window, Sessions, Recursive, Working,
                               Shared> auto&) { return false; },
            },
            node.op);
    }

    void visit_product(const RelationPtr& node, const Place& place) {
        const Product product(node);
        for (std::size_t i = 0; i < product.inputs().size(); ++i) {
            const RelationPtr& input = product.inputs()[i];
            if (!tracer_.leads_to_target(input)) continue;
            const std::vector<Product::Step> steps = product.steps_from(i);
            Place below = place;
            for (const Product::Step& step : std::views::reverse(steps)) {
                std::erase_if(below.expected,
                              [&](const ExprPtr& each) { return !reads_only(each, *step.reached); });
                add(step.reached, {step.passed, place.context}, step.clause, below);
                ++below.depth;
            }
            visit(input, below);
        }
    }

    void add(const RelationPtr& reached, RowsInContext passed, Clause clause, const Place& place) {
        stops.push_back(
            {{reached, place.context}, std::move(passed), std::move(clause), place.depth, place.expected});
    }

    Tracer& tracer_;
};

}  // namespace

Clause Clause::at(const SqlSpanPtr& span) {
    return {span ? span->view : ObjectId{}, std::string(text_of(span))};
}

std::vector<Stop> find_stops(Tracer& tracer, const RelationPtr& root, const Exprs& expected) {
    StopFinder finder(tracer);
    finder.visit(root, {.expected = expected});
    return std::move(finder.stops);
}

Restriction within_subquery(const RelationPtr& apply, Restriction context) {
    return [apply, context = std::move(context)](const RelationPtr& rows, const ColumnIds& tags) {
        const RelationPtr& outer = apply->input();
        if (std::ranges::none_of(rows->free, [&](ColumnId column) { return outer->has(column); }))
            return context(rows, tags);
        return context(make(rel::Apply{{}, apply->as<rel::Apply>()->guard}, {outer, rows}), tags);
    };
}

}  // namespace tideline::sql::lineage
