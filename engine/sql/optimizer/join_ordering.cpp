// Orders each run of inner joins greedily: follow equalities before anything else, and take next whatever
// leaves the fewest rows. With few inputs, each is tried as the start, and each pair as a branch of its own.

#include "core/rows/batch.h"
#include "expr/calls.h"
#include "sql/optimizer/passes.h"
#include "sql/optimizer/statistics.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;

class JoinOrdering {
public:
    JoinOrdering(Builder& builder, const Environment& environment)
        : builder_(builder), environment_(environment), statistics_(environment) {}

    RelationPtr visit(const RelationPtr& relation) { return rewrite_(relation); }

private:
    /// Of keeping a row, as against passing one on.
    static constexpr double kKeepingCost = 3;
    static constexpr double kClearlyBetter = 0.8;

    /// How well a condition ties an input to those joined so far, worst first.
    enum class Link : std::uint8_t { None, Condition, FailingKey, Key };

    struct Condition {
        ExprPtr test;
        std::set<std::size_t> inputs{};
        std::set<std::size_t> left{}, right{};  ///< Of an equality that could be a key.
        bool placed = false;
        double values = 1;  ///< How many distinct ones such a key has.
    };
    struct Graph {
        std::vector<RelationPtr> inputs;
        std::vector<Condition> conditions;
        std::vector<bool> joined;
        double rows = 1;  ///< Of those joined so far.
    };

    void gather(const RelationPtr& relation, Graph& graph) {
        if (!is_inner_join(*relation)) {
            graph.inputs.push_back(visit(relation));
            return;
        }
        for (const RelationPtr& input : relation->inputs) gather(input, graph);
        for (const ExprPtr& test : relation->as<rel::Join>()->conditions) graph.conditions.push_back({test});
    }

    static void analyse(Graph& graph) {
        std::map<ColumnId, std::size_t> owners;
        for (std::size_t input = 0; input < graph.inputs.size(); ++input) {
            for (const ColumnId column : graph.inputs[input]->columns) owners[column] = input;
        }
        const auto inputs_of = [&](const ExprPtr& value) {
            std::set<std::size_t> inputs;
            for (const ColumnId column : columns_in(*value)) inputs.insert(owners.at(column));
            return inputs;
        };
        bool guarded = false;
        for (Condition& condition : graph.conditions) {
            condition.inputs = inputs_of(condition.test);
            const auto equality = Equality::from(condition.test);
            if (equality && condition.inputs.size() > 1 && (!guarded || is_movable(condition.test))) {
                condition.left = inputs_of(equality->left);
                condition.right = inputs_of(equality->right);
            } else if (!is_movable(condition.test)) {
                guarded = true;
            }
        }
        graph.joined.resize(graph.inputs.size());
    }

    /// Gives a key to two inputs that only a Membership ties together.
    void spread_memberships(Graph& graph) {
        for (Condition& condition : graph.conditions) {
            const auto is_their_key = [&](const Condition& other) {
                return !other.left.empty() && other.inputs == condition.inputs;
            };
            if (condition.inputs.size() != 2) continue;
            const auto membership = Membership::from(condition.test);
            if (!membership || std::ranges::any_of(graph.conditions, is_their_key)) continue;
            RelationPtr* rows = &graph.inputs[*condition.inputs.begin()];
            RelationPtr* other = &graph.inputs[*condition.inputs.rbegin()];
            if (!reads_only(membership->candidates, **rows)) std::swap(rows, other);
            if (!reads_only(membership->candidates, **rows) || !reads_only(membership->needle, **other))
                continue;
            *rows = membership->spread(*rows, builder_);
            condition.test = expr::call("=", {membership->needle, builder_.ref((*rows)->columns.back())});
            analyse(graph);
        }
    }

    static Link link_of(const Graph& graph, const Condition& condition, std::size_t next) {
        const auto known = [&](std::size_t input) { return graph.joined[input] || input == next; };
        if (condition.placed || !condition.inputs.contains(next) ||
            !std::ranges::all_of(condition.inputs, known)) {
            return Link::None;
        }
        const auto is_alone = [&](const auto& side, const auto& other) {
            return side.size() == 1 && side.contains(next) && !other.empty() && !other.contains(next);
        };
        if (is_alone(condition.left, condition.right) || is_alone(condition.right, condition.left)) {
            return is_movable(condition.test) ? Link::Key : Link::FailingKey;
        }
        return is_movable(condition.test) || is_time_bound(condition.test) ? Link::Condition : Link::None;
    }

    /// A key is usually some table's own, so the columns that equalities tie together are taken to have as
    /// many values as the smallest of their tables has rows, unless samples of them all show fewer.
    void count_key_values(Graph& graph) {
        for (const RelationPtr& input : graph.inputs) estimate(input);
        std::map<ColumnId, double> values;
        for (bool fell = true; std::exchange(fell, false);) {
            for (Condition& condition : graph.conditions) {
                if (condition.left.empty()) continue;
                const ColumnSet columns = columns_in(*condition.test);
                condition.values = std::numeric_limits<double>::max();
                for (const ColumnId column : columns)
                    condition.values = std::min(
                        condition.values, values.try_emplace(column, values_of(column, graph)).first->second);
                for (const ColumnId column : columns)
                    fell |= std::exchange(values[column], condition.values) > condition.values;
            }
        }
        for (Condition& condition : graph.conditions) {
            if (condition.left.empty() || !has_choices_) continue;
            double most = 1;
            for (const ColumnId column : columns_in(*condition.test))
                most = std::max(most, statistics_.distinct_values(column).value_or(values.at(column)));
            condition.values = std::min(condition.values, most);
        }
    }

    double values_of(ColumnId column, const Graph& graph) {
        if (const auto stored = table_rows_.find(column); stored != table_rows_.end()) return stored->second;
        return estimate(*std::ranges::find_if(graph.inputs,
                                              [&](const RelationPtr& input) { return input->has(column); }));
    }

    struct Candidate {
        std::size_t input = 0;
        Link link = Link::None;
        double rows = 0;  ///< After joining it.
    };

    Candidate choose_next(const Graph& graph) {
        std::vector<Link> links(graph.inputs.size(), Link::None);
        std::vector<double> key_values(graph.inputs.size(), 1);
        for (const Condition& condition : graph.conditions) {
            for (const std::size_t input : condition.inputs) {
                const Link link = graph.joined[input] ? Link::None : link_of(graph, condition, input);
                links[input] = std::max(links[input], link);
                if (link >= Link::FailingKey)
                    key_values[input] = std::max(key_values[input], condition.values);
            }
        }
        std::optional<Candidate> best;
        for (std::size_t input = 0; input < graph.inputs.size(); ++input) {
            if (graph.joined[input]) continue;
            const Candidate next{
                input, links[input],
                std::clamp(graph.rows * estimate(graph.inputs[input]) / key_values[input], 1e-3, 1e18)};
            // Estimates that differ only by rounding are a tie, which the smaller input wins.
            const bool is_smaller =
                best && (std::abs(next.rows - best->rows) > 1e-6 * next.rows
                             ? next.rows < best->rows
                             : estimate(graph.inputs[input]) < estimate(graph.inputs[best->input]));
            if (!best || next.link > best->link || (next.link == best->link && is_smaller)) best = next;
        }
        return *best;
    }

    /// Of the greedy order from that start, in rows: those that each join gives, and those that it keeps. A
    /// join that is maintained keeps both its sides, of which the inputs are the same in any order.
    double cost_from(Graph graph, std::size_t start) {
        graph.joined[start] = true;
        graph.rows = estimate(graph.inputs[start]);
        double cost = 0;
        for (std::size_t count = 1; count < graph.inputs.size(); ++count) {
            const Candidate next = choose_next(graph);
            const double intermediate = count > 1 ? graph.rows : 0;
            const double kept = environment_.maintained
                                    ? intermediate
                                    : std::min(graph.rows, estimate(graph.inputs[next.input]));
            cost += next.rows + kKeepingCost * kept;
            graph.joined[next.input] = true;
            graph.rows = next.rows;
        }
        return cost;
    }

    /// With two inputs replaced by their join.
    Graph with_branch(const Graph& graph, const Condition& key) {
        RelationPtr larger = graph.inputs[*key.inputs.begin()];
        RelationPtr smaller = graph.inputs[*key.inputs.rbegin()];
        if (estimate(larger) < estimate(smaller)) std::swap(larger, smaller);
        Graph branched;
        rel::Join join;
        double values = 1;
        for (const Condition& condition : graph.conditions) {
            if (condition.inputs != key.inputs || !is_movable(condition.test)) {
                branched.conditions.push_back({condition.test});
                continue;
            }
            join.conditions.push_back(condition.test);
            values = std::max(values, condition.values);
        }
        for (std::size_t input = 0; input < graph.inputs.size(); ++input) {
            if (!key.inputs.contains(input)) branched.inputs.push_back(graph.inputs[input]);
        }
        estimates_[branched.inputs.emplace_back(make(std::move(join), {larger, smaller}))] =
            estimate(larger) * estimate(smaller) / values;
        analyse(branched);
        count_key_values(branched);
        return branched;
    }

    /// Joins pairs of inputs apart from the rest, for as long as that is clearly better. No index has a
    /// branch's rows.
    void grow_branches(Graph& graph) {
        constexpr std::size_t kMostInputsToBranch = 8;
        const auto is_large = [&](const RelationPtr& input) {
            return estimate(input) >= Statistics::kFewestRows;
        };
        if (reads_indexes_ || std::ranges::none_of(graph.inputs, is_large)) return;
        while (graph.inputs.size() > 3 && graph.inputs.size() <= kMostInputsToBranch) {
            std::optional<Graph> best;
            double least = cost_from(graph, choose_start(graph).input) * kClearlyBetter;
            for (const Condition& key : graph.conditions) {
                if (key.left.empty() || key.inputs.size() != 2 || !is_movable(key.test)) continue;
                Graph branched = with_branch(graph, key);
                const Relation& branch = *branched.inputs.back();
                const double rows = estimate(branched.inputs.back());
                const double cost =
                    cost_from(branched, choose_start(branched).input) + rows +
                    kKeepingCost * (environment_.maintained ? rows : estimate(branch.inputs[1]));
                if (cost < least) best = std::move(branched);
                least = std::min(least, cost);
            }
            if (!best) return;
            graph = std::move(*best);
        }
    }

    Candidate choose_start(const Graph& graph) {
        constexpr std::size_t kMostInputsToTry = 12;
        Candidate best = choose_next(graph);
        if (graph.inputs.size() <= 2 || graph.inputs.size() > kMostInputsToTry) return best;
        // The smallest input is the best start for lookups in indexes, so another must be clearly better.
        double least = cost_from(graph, best.input) * kClearlyBetter;
        for (std::size_t input = 0; input < graph.inputs.size(); ++input) {
            const double cost = cost_from(graph, input);
            if (cost < least) best = {input, Link::None, estimate(graph.inputs[input])};
            least = std::min(least, cost);
        }
        return best;
    }

    RelationPtr reorder(const RelationPtr& root) {
        Graph graph;
        gather(root, graph);
        analyse(graph);
        spread_memberships(graph);
        has_choices_ |= graph.inputs.size() > 2;
        count_key_values(graph);
        grow_branches(graph);
        RelationPtr result;
        for (std::size_t count = 1; count <= graph.inputs.size(); ++count) {
            const auto [next, best_link, rows] = count == 1 ? choose_start(graph) : choose_next(graph);
            rel::Join join;
            for (Condition& condition : graph.conditions) {
                const Link link = link_of(graph, condition, next);
                const bool wanted = link != Link::None && (link != Link::FailingKey || link == best_link);
                // What can fail waits for the last join, where it sees only rows that everything else kept.
                if (condition.placed || count == 1 || (!wanted && count < graph.inputs.size())) continue;
                condition.placed = true;
                join.conditions.push_back(condition.test);
            }
            graph.joined[next] = true;
            std::vector sides{result, graph.inputs[next]};
            // The right side is read first and kept, so it should be the smaller.
            if (result && estimate(sides[0]) < estimate(sides[1])) std::swap(sides[0], sides[1]);
            result = result ? make(std::move(join), std::move(sides)) : graph.inputs[next];
            estimates_[result] = graph.rows = rows;
        }
        return result;
    }

    /// Rough, but it need only tell small from large.
    double estimate(const RelationPtr& relation) {
        if (const auto known = estimates_.find(relation); known != estimates_.end()) return known->second;
        double rows = 1;
        for (const RelationPtr& input : relation->inputs) rows = std::max(rows, estimate(input));
        statistics_.follow(*relation);
        if (const auto* get = relation->as<rel::Get>()) {
            reads_indexes_ |= !environment_.usable_indexes(get->object).empty();
            // An empty table will not stay so.
            constexpr std::size_t kRowsOfEmptyTable = 1000;
            const std::size_t stored = environment_.count_rows ? environment_.count_rows(get->object) : 0;
            rows = static_cast<double>(stored == 0 ? kRowsOfEmptyTable : stored);
            for (const ColumnId column : relation->columns) table_rows_[column] = rows;
        } else if (const auto* constant = relation->as<rel::Constant>()) {
            rows = std::max(rows, static_cast<double>(Delta{.blocks = constant->rows}.rows()));
            for (const ColumnId column : relation->columns) table_rows_[column] = rows;
        } else if (const auto* project = relation->as<rel::Project>()) {
            for (std::size_t i = 0; i < project->values.size(); ++i) {
                const expr::Expr& value = *project->values[i];
                if (value.is(expr::Kind::Column) && table_rows_.contains(id_in(value)))
                    table_rows_[relation->columns[i]] = table_rows_[id_in(value)];
            }
        } else if (const auto* filter = relation->as<rel::Filter>()) {
            for (const ExprPtr& condition : filter->conditions) {
                const std::optional<double> share =
                    has_choices_ ? statistics_.selectivity(condition) : std::nullopt;
                rows *= share.value_or(condition->calls("=") ? 0.05 : 0.3);
            }
        } else if (const auto* reduce = relation->as<rel::Reduce>()) {
            rows = reduce->key.empty() ? 1 : rows * 0.3;
        }
        return estimates_[relation] = rows;
    }

    Builder& builder_;
    const Environment& environment_;
    Statistics statistics_;
    bool has_choices_ = false;  ///< Whether there are enough joins to be worth taking samples for.
    bool reads_indexes_ = false;
    DownwardRewrite rewrite_{[this](const RelationPtr& relation) {
        return is_inner_join(*relation)
                   ? attribute(builder_.select(reorder(relation), relation->columns), relation->span)
                   : nullptr;
    }};
    std::map<RelationPtr, double> estimates_;
    std::map<ColumnId, double> table_rows_;  ///< Of the table that a column comes from.
};

}  // namespace

RelationPtr order_joins(const RelationPtr& root, Builder& builder, const Environment& environment) {
    return JoinOrdering(builder, environment).visit(root);
}

}  // namespace tideline::sql
