#include "support/naive_lineage.h"

#include <numeric>
#include "expr/evaluator.h"
#include "sql/optimizer/placement.h"

namespace tideline::testing {
namespace {

namespace rel = sql::rel;
using sql::ColumnId;
using sql::Relation;

/// The values of the columns in view.
using Scope = std::map<ColumnId, Value>;

Scope with_row(Scope scope, const sql::ColumnIds& columns, const Row& row) {
    for (std::size_t i = 0; i < columns.size(); ++i) scope[columns[i]] = row[i];
    return scope;
}

void add_traced(TracedRows& rows, const Row& row, Diff copies, const std::set<RowId>& from) {
    if (copies <= 0) return;
    rows[row].copies += copies;
    rows[row].from.insert(from.begin(), from.end());
}

class NaiveTracer {
public:
    NaiveTracer(const std::map<ObjectId, Bag>& inputs, Time time) : inputs_(inputs), time_(time) {}

    TracedRows rows_of(const Relation& node, const Scope& scope) {
        Row context;
        for (const ColumnId column : node.free) context.push_back(scope.at(column));
        const auto known = known_.find({&node, context});
        if (known != known_.end()) return known->second;
        TracedRows out;
        std::visit([&](const auto& op) { trace(op, node, scope, out); }, node.op);
        return known_[{&node, context}] = out;
    }

private:
    /// A keyed operator's input, with the outer columns after its own, since the operator may name those too.
    struct KeyedInput {
        std::set<RowId> from(const Rows& some) const {
            std::set<RowId> all;
            for (const Row& row : some)
                all.insert(traced.at(own(row)).from.begin(), traced.at(own(row)).from.end());
            return all;
        }
        Row own(const Row& row) const { return {row.begin(), row.begin() + width}; }

        TracedRows traced;
        std::ptrdiff_t width = 0;
        sql::ColumnIds columns{};
        Bag rows{};
    };

    KeyedInput keyed_input(const Relation& node, std::size_t index, const Scope& scope) {
        const Relation& input = *node.inputs[index];
        KeyedInput keyed{rows_of(input, scope), std::ssize(input.columns), input.columns};
        Row context;
        for (const ColumnId column : node.free) {
            keyed.columns.push_back(column);
            context.push_back(scope.at(column));
        }
        for (const auto& [row, provenance] : keyed.traced)
            keyed.rows[joined(row, context)] = provenance.copies;
        return keyed;
    }

    /// One physical operator over these inputs.
    Bag apply(plan::Node node, const std::vector<Bag>& inputs, const std::vector<std::size_t>& widths) const {
        plan::Plan plan;
        std::map<ObjectId, Bag> stored;
        for (std::uint32_t i = 0; i < inputs.size(); ++i) {
            plan::Columns all(widths[i]);
            std::iota(all.begin(), all.end(), 0);
            plan.nodes.push_back({plan::Scan{ObjectId{i}, false, all}});
            stored[ObjectId{i}] = inputs[i];
            node.inputs.push_back(i);
        }
        plan.nodes.push_back(std::move(node));
        return evaluate_naively(plan, stored, time_).rows;
    }

    Word watermark_of(ObjectId relation) const {
        const Bag& rows = inputs_.at(relation);
        return rows.empty() ? std::numeric_limits<Word>::min() : rows.begin()->first.front().word();
    }

    Value value_of(const expr::ExprPtr& value, const Scope& scope) const {
        if (value->is(expr::Kind::Column)) return scope.at(sql::id_in(*value));
        return expr::evaluate_row(expr::rewrite(value, [&](const expr::ExprPtr& node) -> expr::ExprPtr {
            if (node->is(expr::Kind::Watermark))
                return expr::bigint(watermark_of(static_cast<ObjectId>(node->members->front().word())));
            if (node->is(expr::Kind::Now)) return expr::bigint(static_cast<Word>(time_));
            return node->is(expr::Kind::Column) ? expr::literal(scope.at(sql::id_in(*node)), node->type)
                                                : nullptr;
        }));
    }

    bool holds(const expr::Exprs& conditions, const Scope& scope) const {
        return std::ranges::all_of(
            conditions, [&](const expr::ExprPtr& each) { return value_of(each, scope).word() != 0; });
    }

    void trace(const rel::Get& get, const Relation& /*node*/, const Scope& /*scope*/, TracedRows& out) const {
        for (const auto& [row, copies] : inputs_.at(get.object))
            add_traced(out, row, copies, {{get.object, row}});
    }

    static void trace(const rel::Constant& constant, const Relation& /*node*/, const Scope& /*scope*/,
                      TracedRows& out) {
        for (const BlockPtr& block : constant.rows) {
            for (std::size_t i = 0; i < block->size(); ++i)
                add_traced(out, block->row(i), block->diffs()[i], {});
        }
    }

    static void trace(const rel::Subplan& /*op*/, const Relation& /*node*/, const Scope& /*scope*/,
                      TracedRows& /*out*/) {
        ensure(false, "no query that is traced reads an operator");
    }

    void trace(const rel::Shared& /*op*/, const Relation& node, const Scope& scope, TracedRows& out) {
        out = rows_of(*node.input(), scope);
    }

    void trace(const rel::Filter& filter, const Relation& node, const Scope& scope, TracedRows& out) {
        out = rows_of(*node.input(), scope);
        std::erase_if(out, [&](const auto& entry) {
            return !holds(filter.conditions, with_row(scope, node.columns, entry.first));
        });
    }

    void trace(const rel::EmitOnClose& closing, const Relation& node, const Scope& scope, TracedRows& out) {
        out = rows_of(*node.input(), scope);
        std::erase_if(out, [&](const auto& entry) {
            return with_row(scope, node.columns, entry.first).at(closing.end).word() >
                   watermark_of(closing.watermarks.front());
        });
    }

    void trace(const rel::Project& project, const Relation& node, const Scope& scope, TracedRows& out) {
        for (const auto& [row, provenance] : rows_of(*node.input(), scope)) {
            const Scope own = with_row(scope, node.input()->columns, row);
            Row made;
            for (const expr::ExprPtr& value : project.values) made.push_back(value_of(value, own));
            add_traced(out, made, provenance.copies, provenance.from);
        }
    }

    void trace(const rel::FlatMap& flat_map, const Relation& node, const Scope& scope, TracedRows& out) {
        for (const auto& [row, provenance] : rows_of(*node.input(), scope)) {
            plan::FlatMap call{{}, flat_map.calls, flat_map.ordinality};
            for (expr::ExprPtr& argument : call.calls.front().arguments)
                argument = expr::literal(value_of(argument, with_row(scope, node.input()->columns, row)),
                                         argument->type);
            for (const auto& [made, copies] : apply({call}, {{{Row(), 1}}}, {0}))
                add_traced(out, joined(row, made), provenance.copies * copies, provenance.from);
        }
    }

    void trace(const rel::Join& join, const Relation& node, const Scope& scope, TracedRows& out) {
        trace(rel::Apply{join}, node, scope, out);
    }

    void trace(const rel::Apply& apply, const Relation& node, const Scope& scope, TracedRows& out) {
        const Relation& right = *node.inputs[1];
        const rel::JoinKind kind = apply.join.kind;
        TracedRows lonely = kind == rel::JoinKind::Full ? rows_of(right, scope) : TracedRows();
        for (const auto& [a, left] : rows_of(*node.input(), scope)) {
            const Scope outer = with_row(scope, node.input()->columns, a);
            bool has_match = false;
            for (auto [b, other] :
                 !apply.guard || outer.at(*apply.guard).word() != 0 ? rows_of(right, outer) : TracedRows()) {
                if (!holds(apply.join.conditions, with_row(outer, right.columns, b))) continue;
                has_match = true;
                lonely.erase(b);
                add_traced(out, joined(a, b), left.copies * other.copies, left.from);
                if (!apply.only_rules_out) out[joined(a, b)].from.merge(other.from);
            }
            if (!has_match && kind != rel::JoinKind::Inner)
                add_traced(out, joined(a, Row(right.columns.size())), left.copies, left.from);
        }
        for (const auto& [b, other] : lonely)
            add_traced(out, joined(Row(node.input()->columns.size()), b), other.copies, other.from);
    }

    void trace(const rel::Reduce& logical, const Relation& node, const Scope& scope, TracedRows& out) {
        const KeyedInput input = keyed_input(node, 0, scope);
        const plan::Reduce reduce = sql::Placement(input.columns)(logical);
        auto groups = sorted_groups(input.rows, reduce.key, {});
        if (reduce.key.empty() && !reduce.is_distinct) groups[{}];
        for (const auto& [key, rows] : groups) {
            Row row = key;
            for (const plan::Aggregate& call : reduce.aggregates) row.push_back(aggregate(call, rows));
            add_traced(out, row, 1, input.from(rows));
        }
    }

    void trace(const rel::TopK& top, const Relation& node, const Scope& scope, TracedRows& out) {
        const KeyedInput input = keyed_input(node, 0, scope);
        for (const auto& [row, copies] :
             apply({sql::Placement(input.columns)(top)}, {input.rows}, {input.columns.size()}))
            add_traced(out, input.own(row), copies, input.from({row}));
    }

    void trace(const rel::Window& logical, const Relation& node, const Scope& scope, TracedRows& out) {
        const KeyedInput input = keyed_input(node, 0, scope);
        const plan::Window window = sql::Placement(input.columns)(logical);
        for (const auto& [key, rows] : sorted_groups(input.rows, window.key, window.order)) {
            for (Word at = 0; at < std::ssize(rows); ++at) {
                Row row = input.own(rows[at]);
                std::set<RowId> from = input.from({rows[at]});
                for (const plan::WindowCall& call : window.calls) {
                    row.push_back(window_result(call, window.order, rows, at));
                    from.merge(input.from(call.function < plan::WindowFunction::FirstValue
                                              ? rows
                                              : frame_of(call, window.order, rows, at)));
                }
                add_traced(out, row, 1, from);
            }
        }
    }

    void trace(const rel::Sessions& logical, const Relation& node, const Scope& scope, TracedRows& out) {
        const KeyedInput input = keyed_input(node, 0, scope);
        const sql::Placement place(input.columns);
        plan::Sessions sessions{place.each(logical.key), place(logical.time), logical.gap};
        const Bag bounded = apply({sessions}, {input.rows}, {input.columns.size()});
        sessions.key.push_back(input.columns.size());
        for (const auto& [key, rows] : sorted_groups(bounded, sessions.key, {})) {
            for (const Row& row : rows)
                add_traced(out, joined(input.own(row), {row.end() - 2, row.end()}), 1, input.from(rows));
        }
    }

    void trace(const rel::AsOfJoin& join, const Relation& node, const Scope& scope, TracedRows& out) {
        const std::array sides{keyed_input(node, 0, scope), keyed_input(node, 1, scope)};
        const auto placed = [&](const rel::AsOfJoin::Side& side, const KeyedInput& input) {
            return plan::AsOfJoin::Side{sql::Placement(input.columns).each(side.key),
                                        sql::Placement(input.columns)(side.time)};
        };
        const plan::AsOfJoin op{placed(join.left, sides[0]), placed(join.right, sides[1]), join.looks_ahead,
                                join.is_strict, join.keeps_unmatched};
        for (const auto& [row, copies] :
             apply({op, {}, Schema(node.columns.size())}, {sides[0].rows, sides[1].rows},
                   {sides[0].columns.size(), sides[1].columns.size()})) {
            const Row right(row.begin() + sides[0].width, row.end());
            add_traced(out, row, copies, sides[0].from({row}));
            if (!right[op.right.time].is_null()) out[row].from.merge(sides[1].from({right}));
        }
    }

    void trace(const rel::Union& both, const Relation& node, const Scope& scope, TracedRows& out) {
        for (std::size_t i = 0; i < node.inputs.size(); ++i) {
            for (const auto& [row, provenance] : rows_of(*node.inputs[i], scope))
                add_traced(out, row, provenance.copies,
                           both.subtracts && i > 0 ? std::set<RowId>() : provenance.from);
        }
    }

    void trace(const rel::Repeat& /*op*/, const Relation& node, const Scope& scope, TracedRows& out) {
        for (const auto& [row, provenance] : rows_of(*node.input(), scope))
            add_traced(out, {row.begin(), row.end() - 1}, provenance.copies * row.back().word(),
                       provenance.from);
    }

    void trace(const rel::Working& working, const Relation& /*node*/, const Scope& scope,
               TracedRows& out) const {
        out = rounds_[scope.at(working.loop).word()];
    }

    /// Runs the recursive term on all the rows so far, until neither they nor their sets grow.
    void trace(const rel::Recursive& recursive, const Relation& node, Scope scope, TracedRows& out) {
        const auto is_same = [](const auto& a, const auto& b) {
            return a.first == b.first && a.second.copies == b.second.copies && a.second.from == b.second.from;
        };
        for (TracedRows before; before.empty() || !std::ranges::equal(before, out, is_same);) {
            scope[recursive.loop] = Value(std::ssize(rounds_));
            rounds_.push_back(before = std::exchange(out, {}));
            TracedRows all;
            trace(rel::Union{}, node, scope, all);
            if (all.empty()) return;
            std::map<Row, Row> first_seen;
            for (const auto& [row, provenance] : all) {
                const Row& kept =
                    recursive.distinct
                        ? first_seen.try_emplace({row.begin() + 1, row.end()}, row).first->second
                        : row;
                add_traced(out, kept, provenance.copies, provenance.from);
                if (recursive.distinct) out[kept].copies = 1;
            }
        }
    }

    const std::map<ObjectId, Bag>& inputs_;
    Time time_;
    std::vector<TracedRows>
        rounds_;  ///< Each working table so far. A loop's id stands for the place of its own.
    std::map<std::pair<const Relation*, Row>, TracedRows> known_;
};

}  // namespace

TracedRows trace_naively(const sql::RelationPtr& query, const std::map<ObjectId, Bag>& inputs, Time time) {
    return NaiveTracer(inputs, time).rows_of(*query, {});
}

}  // namespace tideline::testing
