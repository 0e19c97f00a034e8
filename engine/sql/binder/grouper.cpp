#include "sql/binder/grouper.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;

void check_set_count(std::size_t count) {
    constexpr std::size_t kMostSets = 4096;
    if (count > kMostSets)
        throw Error(sqlstate::kStatementTooComplex, "too many grouping sets present (maximum {})", kMostSets);
}

/// Every union of one set from each.
std::vector<ColumnSet> cross_sets(const std::vector<ColumnSet>& left, const std::vector<ColumnSet>& right) {
    check_set_count(left.size() * right.size());
    std::vector<ColumnSet> sets;
    for (const ColumnSet& a : left) {
        for (const ColumnSet& b : right) sets.emplace_back(a).insert(b.begin(), b.end());
    }
    return sets;
}

}  // namespace

void Grouper::bind_keys(const ast::Select& select, const BindKey& bind_key) {
    if (!select.group_by.empty()) level_.written.emplace();
    for (const ast::Grouping& grouping : select.group_by)
        sets_ = cross_sets(sets_, sets_of(grouping, bind_key));
    if (!select.group_by_distinct) return;
    std::ranges::sort(sets_);
    sets_.erase(std::ranges::unique(sets_).begin(), sets_.end());
}

ColumnSet Grouper::columns_read() const {
    ColumnSet read;
    for (const Key& key : keys_) read.merge(columns_in(*key.value));
    return read;
}

Grouper::Sets Grouper::sets_of(const ast::Grouping& grouping, const BindKey& bind_key) {
    using Kind = ast::Grouping::Kind;
    Sets sets(grouping.kind == Kind::Sets ? 0 : 1);
    for (const ast::ExprPtr& source : grouping.values) {
        const ExprPtr value = bind_key(*source);
        level_.written->insert(value);
        if (find_key(*value) == nullptr) {
            // An enclosing query's column gets one of its own here, which a grouping set can make NULL.
            const bool is_outer = value->is(expr::Kind::Column) && !level_.scope.has(id_in(*value));
            keys_.push_back({value, is_outer
                                        ? computed_.emplace_back(builder_.copy_of(id_in(*value)), value).first
                                        : builder_.name(value, computed_)});
        }
        sets.front().insert(find_key(*value)->column);
    }
    for (const ast::Grouping& child : grouping.children) {
        Sets parts = sets_of(child, bind_key);
        if (grouping.kind == Kind::Cube) {
            sets = cross_sets(sets, {parts.front(), {}});
            continue;
        }
        if (grouping.kind == Kind::Rollup) parts = cross_sets({sets.back()}, parts);
        sets.insert(sets.end(), parts.begin(), parts.end());
        check_set_count(sets.size());
    }
    return sets;
}

const Grouper::Key* Grouper::find_key(const expr::Expr& value) const {
    const auto found =
        std::ranges::find_if(keys_, [&](const Key& key) { return expr::equal(*key.value, value); });
    return found == keys_.end() ? nullptr : &*found;
}

/// A grouping set makes the keys that it lacks NULL, which must not happen to what merely looks like one: a
/// constant elsewhere, or the `k = 1` in `CASE k WHEN 1`.
bool Grouper::can_be_key(const ExprPtr& value) const {
    if (sets_.size() == 1) return !value->is(expr::Kind::Literal);
    if (value->is(expr::Kind::Column) || level_.written->contains(value)) return true;
    // Such as an implied cast of a column that is not itself a key, which nothing else could stand for.
    return std::ranges::any_of(columns_in(*value), [&](ColumnId column) {
        return level_.scope.has(column) && find_key(*builder_.ref(column)) == nullptr;
    });
}

ExprPtr Grouper::regroup(const ExprPtr& value, const Relation& input) {
    return expr::rewrite(value, [&](const ExprPtr& node) -> ExprPtr {
        if (const Key* key = find_key(*node); key != nullptr && can_be_key(node))
            return builder_.ref(key->column);
        if (!node->is(expr::Kind::Column) || !input.has(id_in(*node))) return nullptr;
        // A function of text takes a varchar as it is, without the cast that the key spells out.
        if (node->type.is(TypeId::Varchar)) {
            if (const Key* key = find_key(*expr::coerce(node, TypeId::Text, expr::CastContext::Implicit)))
                return expr::coerce(builder_.ref(key->column), node->type, expr::CastContext::Explicit);
        }
        require_grouped(id_in(*node));
        return nullptr;
    });
}

void Grouper::regroup(PendingSubquery& subquery, const Relation& input) {
    for (ExprPtr& condition : subquery.conditions) condition = regroup(condition, input);
    for (auto& [column, value] : subquery.computed) value = regroup(value, input);
    if (subquery.guard) subquery.guard = regroup(subquery.guard, input);
    if (!subquery.inner) return;
    for (const ColumnId column : subquery.inner->free) regroup(builder_.ref(column), input);
}

void Grouper::require_grouped(ColumnId column) {
    const Range* range = level_.scope.range_of(column);
    const auto is_grouped = [&](std::uint32_t place) {
        return std::ranges::all_of(
            sets_, [&](const ColumnSet& set) { return set.contains(range->columns[place].id); });
    };
    const auto determines = [&](const catalog::UniqueKey& key) {
        return key.primary && std::ranges::all_of(key.columns, is_grouped);
    };
    if (range != nullptr && range->object != nullptr &&
        std::ranges::any_of(range->object->constraints().keys, determines)) {
        keys_.push_back({builder_.ref(column), column});
        for (ColumnSet& set : sets_) set.insert(column);
        return;
    }
    const std::string name =
        range == nullptr
            ? builder_.field(column).name
            : range->name + "." + std::ranges::find(range->columns, column, &NamedColumn::id)->name;
    throw Error(sqlstate::kGroupingError,
                "column \"{}\" must appear in the GROUP BY clause or be used in an aggregate function", name)
        .at(level_.mentions[column]);
}

Word Grouper::grouping_bits(const PendingGrouping& grouping, const ColumnSet& set) const {
    Word bits = 0;
    for (const ExprPtr& argument : grouping.arguments) {
        const Key* key = find_key(*argument);
        if (key == nullptr) {
            throw Error(sqlstate::kGroupingError,
                        "arguments to GROUPING must be grouping expressions of the associated query level")
                .at(grouping.position);
        }
        bits = bits * 2 + (set.contains(key->column) ? 0 : 1);
    }
    return bits;
}

/// The aggregates that have no order of their own all take the rows in one, so that their results line up.
void Grouper::order_inputs(std::vector<rel::Aggregate>& calls, const ImpliedOrder& implied) {
    std::vector<rel::Aggregate*> unordered;
    for (std::size_t i = 0; i < calls.size(); ++i) {
        if (shows_input_order(level_.aggregates[i])) unordered.push_back(&calls[i]);
    }
    if (unordered.empty() || (unordered.size() == 1 && implied.keys.empty())) return;
    std::vector<rel::SortKey> order = binder_.name_order(implied.keys, computed_);
    for (rel::Aggregate* call : unordered) {
        for (const ColumnId argument : call->arguments) order.push_back({argument});
        call->order = order;
    }
}

RelationPtr Grouper::group(RelationPtr input, const ImpliedOrder& implied) {
    rel::Reduce reduce;
    ColumnIds results;
    for (const PendingCall& call : level_.aggregates) {
        reduce.aggregates.push_back(binder_.name_call(call, computed_));
        results.push_back(call.result);
    }
    order_inputs(reduce.aggregates, implied);
    input = builder_.extend(binder_.attach(std::move(input), level_.subqueries_in_aggregates), computed_);
    if (sets_.size() > 1) input = Builder::shared(input);

    std::vector<RelationPtr> branches;
    for (const ColumnSet& set : sets_) {
        Bindings shown;
        for (const Key& key : keys_) {
            // A total over all windows belongs to none.
            if (!set.contains(key.column)) builder_.set_time(key.column, nullptr);
            shown.emplace_back(key.column, set.contains(key.column) ? builder_.ref(key.column)
                                                                    : expr::null(key.value->type));
        }
        for (const ColumnId result : results) shown.emplace_back(result, builder_.ref(result));
        for (const PendingGrouping& grouping : level_.groupings) {
            shown.emplace_back(grouping.result,
                               expr::literal(Value(grouping_bits(grouping, set)), TypeId::Integer));
        }
        branches.push_back(
            Builder::project(builder_.group(input, {set.begin(), set.end()}, reduce, results), shown));
    }
    const ColumnIds columns = branches.front()->columns;
    return branches.size() == 1 ? branches.front() : make(rel::Union{}, std::move(branches), columns);
}

}  // namespace tideline::sql
