// Aggregates the rows of HOP and SESSION in slices of time, and gives windows only to the slices' totals.
//
// A slice of HOP is one slide long, so all its rows are in the same windows. A slice of SESSION is one gap
// long, so all its rows are in the same session, and the first and the last of them say how far that reaches.

#include "expr/time_windows.h"
#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;

/// Projections are put into one another, which can double an expression each time.
constexpr int kMostProjections = 6;

/// The function that makes an aggregate's result from its results over parts of the group. Null if none can.
const expr::AggregateFunction* combiner_of(const rel::Aggregate& call, const Type& result) {
    const expr::AggregateFunction& function = *call.function;
    if (function.make_accumulator == nullptr && function.fold == nullptr) return &function;
    if (call.distinct || !call.order.empty() || (function.name != "count" && function.name != "sum"))
        return nullptr;
    // The sum of integers adds whole words, and gives a bigint. A float's parts would each be rounded.
    if (result.is(TypeId::BigInt))
        return expr::resolve_aggregate("sum", {expr::null(TypeId::Integer)}).function;
    return result.is(TypeId::Numeric) ? expr::resolve_aggregate("sum", {expr::null(result)}).function
                                      : nullptr;
}

class Slicer {
public:
    Slicer(Builder& builder, const catalog::Catalog& catalog) : builder_(builder), catalog_(catalog) {}

    /// Null if it cannot be sliced.
    RelationPtr slice(const Relation& grouping) && {
        rel::Reduce combining = *grouping.as<rel::Reduce>();
        if (combining.key.empty() || grouping.is_random || !find_windows(grouping.input(), 0)) return nullptr;
        Bindings combined;
        for (const ColumnId key : combining.key) {
            const ExprPtr& value = values_.at(key);
            if (!reads_window(value)) {
                combined.emplace_back(key, builder_.ref(add_key(value)));
            } else if (std::ranges::none_of(columns_in(*value), [&](ColumnId column) {
                           return windows_->input()->has(column);
                       })) {
                combined.emplace_back(key, value);
            } else {
                return nullptr;
            }
        }
        for (std::size_t i = 0; i < combining.aggregates.size(); ++i) {
            rel::Aggregate& call = combining.aggregates[i];
            const Type type = builder_.field(grouping.defined[i]).type;
            const expr::AggregateFunction* combiner = combiner_of(call, type);
            if (combiner == nullptr || !move_below_windows(call)) return nullptr;
            const ColumnId part = builder_.copy_of(grouping.defined[i]);
            combined.emplace_back(part, builder_.ref(add_total(call, type)));
            call = {combiner, {part}};
        }
        const RelationPtr windows = windows_->as<rel::Sessions>() ? sessions_of_slices() : hops_of_slices();
        return make(std::move(combining), {Builder::project(windows, combined)}, grouping.defined);
    }

private:
    /// Slicing sessions costs a min and a max, which are cheap only over rows that stay.
    bool is_worth_slicing(const Relation& relation) const {
        if (relation.as<rel::Sessions>()) return is_append_only(*relation.input(), catalog_);
        const auto* flat_map = relation.as<rel::FlatMap>();
        if (flat_map == nullptr || flat_map->calls.front().function->name != "hop") return false;
        const expr::Exprs& arguments = flat_map->calls.front().arguments;
        const Word slide = arguments[1]->literal.word();
        const Word size = arguments[2]->literal.word();
        return size > slide && size % slide == 0;
    }

    bool find_windows(const RelationPtr& relation, int projections) {
        if (is_worth_slicing(*relation)) {
            windows_ = relation;
            for (const ColumnId column : relation->columns) values_[column] = builder_.ref(column);
            return true;
        }
        const auto* project = relation->as<rel::Project>();
        if (project == nullptr || projections == kMostProjections ||
            !find_windows(relation->input(), projections + 1))
            return false;
        const std::map<ColumnId, ExprPtr> below = std::exchange(values_, {});
        for (std::size_t i = 0; i < project->values.size(); ++i)
            values_[relation->columns[i]] = substitute(project->values[i], below);
        return true;
    }

    bool reads_window(const ExprPtr& value) const {
        const ColumnSet read = columns_in(*value);
        return std::ranges::any_of(windows_->defined, [&](ColumnId bound) { return read.contains(bound); });
    }

    bool move_below_windows(rel::Aggregate& call) {
        const auto move = [&](ColumnId& column) {
            const ExprPtr& value = values_.at(column);
            column = builder_.name(value, computed_);
            return !reads_window(value);
        };
        call.order.clear();
        return std::ranges::all_of(call.arguments, move) && (!call.filter || move(*call.filter));
    }

    ColumnId add_key(const ExprPtr& value) {
        const ColumnId column = builder_.name(value, computed_);
        if (std::ranges::count(slices_.key, column) == 0) slices_.key.push_back(column);
        return column;
    }

    ColumnId add_total(const rel::Aggregate& call, const Type& type) {
        const auto place = std::ranges::find(slices_.aggregates, call) - slices_.aggregates.begin();
        if (place < std::ssize(totals_)) return totals_[place];
        slices_.aggregates.push_back(call);
        return totals_.emplace_back(builder_.add_column(call.function->name, type));
    }

    RelationPtr totals_of_slices() const {
        return make(slices_, {builder_.extend(windows_->input(), computed_)}, totals_);
    }

    RelationPtr hops_of_slices() {
        rel::FlatMap hops = *windows_->as<rel::FlatMap>();
        expr::Exprs& arguments = hops.calls.front().arguments;
        arguments[0] = builder_.ref(add_key(
            expr::slice_of(arguments[0], arguments[1]->literal.word(), arguments[3]->literal.word())));
        return make(std::move(hops), {totals_of_slices()}, windows_->defined);
    }

    /// A slice becomes a row at its last time, with its totals, and one at its first time, with none.
    RelationPtr sessions_of_slices() {
        rel::Sessions sessions = *windows_->as<rel::Sessions>();
        const ExprPtr time = builder_.ref(sessions.time);
        for (const ColumnId key : sessions.key) add_key(builder_.ref(key));
        const ColumnIds kept = slices_.key;
        add_key(expr::slice_of(time, sessions.gap, 0));
        const auto extreme = [&](std::string_view name) {
            return builder_.ref(
                add_total({expr::resolve_aggregate(name, {time}).function, {sessions.time}}, time->type));
        };
        const ExprPtr first = extreme("min");
        const ExprPtr last = extreme("max");
        const RelationPtr slices = Builder::shared(totals_of_slices());

        ColumnIds columns = kept;
        expr::Exprs at_first = builder_.refs(kept);
        for (const ColumnId total : totals_) {
            columns.push_back(total);
            at_first.push_back(expr::null(builder_.field(total).type));
        }
        expr::Exprs at_last = builder_.refs(columns);
        at_first.push_back(first);
        at_last.push_back(last);
        columns.push_back(sessions.time = builder_.copy_of(sessions.time));
        const RelationPtr ends =
            make(rel::Union{},
                 {make(rel::Project{at_last}, {slices}, builder_.copies_of(columns)),
                  make(rel::Project{at_first}, {Builder::filter(slices, {expr::call("<", {first, last})})},
                       builder_.copies_of(columns))},
                 columns);
        return make(std::move(sessions), {ends}, windows_->defined);
    }

    Builder& builder_;
    const catalog::Catalog& catalog_;
    RelationPtr windows_;
    std::map<ColumnId, ExprPtr> values_;  ///< The columns that are grouped, in terms of those of `windows_`.
    Bindings computed_;                   ///< What the slices' key and aggregates read.
    rel::Reduce slices_;
    ColumnIds totals_;
};

}  // namespace

RelationPtr slice_windows(const RelationPtr& root, Builder& builder, const catalog::Catalog& catalog) {
    return rewrite_upwards(root, [&](const RelationPtr& relation) {
        const RelationPtr sliced =
            relation->as<rel::Reduce>() ? Slicer(builder, catalog).slice(*relation) : nullptr;
        return sliced ? sliced : relation;
    });
}

}  // namespace tideline::sql
