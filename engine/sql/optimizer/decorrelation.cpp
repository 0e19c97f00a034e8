// Turns subqueries into joins, after Neumann and Kemper's "Unnesting Arbitrary Queries".
//
// The domain is the distinct values that the outer side gives the subquery's free columns. It is
// pushed down the subquery until nothing below depends on it, and joined in there. Every operator on
// the way carries the domain's columns, and keeps the rows of different values apart.

#include "core/overloaded.h"
#include "expr/calls.h"
#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;
using rel::JoinKind;

/// A relation that has been evaluated for every row of the domain, and its columns that say for which.
struct Tagged {
    RelationPtr relation;
    ColumnIds tags;
};

class DomainPush {
public:
    DomainPush(Builder& builder, RelationPtr domain, ColumnIds outer, bool is_guarded)
        : builder_(builder),
          domain_(std::move(domain)),
          outer_(std::move(outer)),
          dependent_(outer_.begin(), outer_.end()),
          is_guarded_(is_guarded) {}

    Tagged push(const RelationPtr& relation) {
        if (!depends(*relation)) {
            const RelationPtr domain = builder_.renamed(domain_, outer_);
            return {make(rel::Join{}, {domain, relation}), domain->columns};
        }
        Tagged pushed = std::visit([&](const auto& op) { return push(*relation, op); }, relation->op);
        attribute(pushed.relation, relation->span);
        return pushed;
    }

    expr::Exprs matching(const ColumnIds& a, const ColumnIds& b) const {
        expr::Exprs conditions;
        for (std::size_t i = 0; i < a.size(); ++i)
            conditions.push_back(identical(builder_.ref(a[i]), builder_.ref(b[i])));
        return conditions;
    }

private:
    bool depends(const Relation& relation) const {
        return (is_guarded_ && relation.can_fail) || std::ranges::any_of(relation.free, [&](ColumnId column) {
                   return dependent_.contains(column);
               });
    }

    /// The operator, reading the outer columns from the tags.
    Relation::Op localised(const Relation::Op& op, const ColumnIds& tags) const {
        std::map<ColumnId, ExprPtr> local;
        for (std::size_t i = 0; i < tags.size(); ++i) local[outer_[i]] = builder_.ref(tags[i]);
        Relation::Op result =
            map_expressions(op, [&](const ExprPtr& value) { return substitute(value, local); });
        for_each_named_column(result, [&](ColumnId& column) {
            if (local.contains(column)) column = id_in(*local[column]);
        });
        return result;
    }

    /// These pass the tags on unchanged.
    Tagged push(const Relation& relation, const OneOf<rel::Filter, rel::FlatMap> auto& /*op*/) {
        auto [input, tags] = push(relation.input());
        return {make(localised(relation.op, tags), {input}, relation.defined), tags};
    }

    /// Keyed operators add them to their key.
    template <OneOf<rel::Reduce, rel::TopK, rel::Window, rel::Sessions> Op>
    Tagged push(const Relation& relation, const Op& original) {
        auto [input, tags] = push(relation.input());
        Op op = std::get<Op>(localised(relation.op, tags));
        std::erase_if(op.key, [&](ColumnId column) { return std::ranges::count(tags, column) > 0; });
        op.key = concatenated(tags, op.key);
        if constexpr (std::is_same_v<Op, rel::Reduce>) {
            if (original.key.empty() && !op.is_distinct)
                return total(std::move(op), input, tags, relation.defined);
        }
        return {make(std::move(op), {input}, relation.defined), tags};
    }

    static Tagged push(const Relation& /*relation*/, const rel::AsOfJoin& /*join*/) {
        throw unsupported("an ASOF JOIN that depends on an outer query's row");
    }

    Tagged push(
        const Relation& /*relation*/,
        const OneOf<rel::Get, rel::Constant, rel::Subplan, rel::Apply, rel::EmitOnClose> auto& /*op*/) {
        throw_broken_invariant("a leaf or a whole view reads no outer column, and inner subqueries go first",
                               std::source_location::current());
    }

    /// An aggregate with no GROUP BY has a row even for no input. So each group gets a blank row,
    /// which every aggregate filters out.
    Tagged total(rel::Reduce reduce, const RelationPtr& input, const ColumnIds& tags,
                 const ColumnIds& results) {
        const ColumnId is_real = builder_.add_column("matched", TypeId::Boolean);
        const RelationPtr real = builder_.extend(input, {{is_real, expr::boolean(true)}});
        Bindings blanks;
        for (const ColumnId column : real->columns) {
            const auto tag = std::ranges::find(tags, column);
            blanks.emplace_back(column, tag == tags.end() ? expr::null(builder_.field(column).type)
                                                          : builder_.ref(outer_[tag - tags.begin()]));
        }
        for (rel::Aggregate& call : reduce.aggregates) call.filter = call.filter.value_or(is_real);
        const RelationPtr padded =
            make(rel::Union{}, {real, Builder::project(domain_, blanks)}, real->columns);
        return {make(std::move(reduce), {padded}, results), tags};
    }

    Tagged push(const Relation& relation, const rel::Project& /*project*/) {
        auto [input, tags] = push(relation.input());
        auto project = std::get<rel::Project>(localised(relation.op, tags));
        std::ranges::copy(builder_.refs(tags), std::back_inserter(project.values));
        const ColumnIds fresh = builder_.copies_of(tags);
        return {make(std::move(project), {input}, concatenated(relation.defined, fresh)), fresh};
    }

    Tagged push(const Relation& relation, const rel::Repeat& repeat) {
        auto [input, tags] = push(relation.input());
        return {make(repeat, {builder_.select(input, concatenated(tags, relation.input()->columns))}), tags};
    }

    Tagged push(const Relation& relation, const rel::Join& original) {
        const RelationPtr& left = relation.inputs[0];
        const RelationPtr& right = relation.inputs[1];
        const bool needs_right = depends(*right) || original.kind == JoinKind::Full;
        const bool needs_left = depends(*left) || original.kind != JoinKind::Inner || !needs_right;
        const Tagged a = needs_left ? push(left) : Tagged{left};
        const Tagged b = needs_right ? push(right) : Tagged{right};
        const ColumnIds& tags = needs_left ? a.tags : b.tags;

        auto join = std::get<rel::Join>(localised(relation.op, tags));
        if (needs_left && needs_right) {
            const expr::Exprs same_tags = matching(a.tags, b.tags);
            join.conditions.insert(join.conditions.begin(), same_tags.begin(), same_tags.end());
        }
        const RelationPtr joined = make(std::move(join), {a.relation, b.relation});
        if (original.kind != JoinKind::Full) return {joined, tags};

        Bindings either;
        const ColumnIds merged = builder_.copies_of(tags);
        for (std::size_t i = 0; i < tags.size(); ++i) {
            either.emplace_back(merged[i],
                                expr::combine(expr::Kind::Coalesce, builder_.refs({a.tags[i], b.tags[i]}),
                                              builder_.field(merged[i]).type));
        }
        return {builder_.extend(joined, either), merged};
    }

    /// For operators whose inputs' columns line up with their own.
    Tagged push_into_all(const Relation& relation, Relation::Op op) {
        std::vector<RelationPtr> inputs;
        for (const RelationPtr& input : relation.inputs) {
            // A random row of a VALUES is drawn again for each outer row, even if only its fellows read that.
            const auto* row = input->is_random ? input->as<rel::Project>() : nullptr;
            const auto [pushed, tags] = row != nullptr ? push(*input, *row) : push(input);
            inputs.push_back(builder_.select(pushed, concatenated(input->columns, tags)));
        }
        const ColumnIds tags = builder_.copies_of(outer_);
        return {make(std::move(op), std::move(inputs), concatenated(relation.defined, tags)), tags};
    }

    Tagged push(const Relation& relation, const rel::Union& op) { return push_into_all(relation, op); }

    Tagged push(const Relation& relation, const rel::Recursive& recursive) {
        dependent_.insert(recursive.loop);
        return push_into_all(
            relation, rel::Recursive{recursive.loop, recursive.distinct, recursive.tags + outer_.size()});
    }

    Tagged push(const Relation& relation, const rel::Working& working) {
        const ColumnIds tags = builder_.copies_of(outer_);
        return {make(working, {}, concatenated(relation.defined, tags)), tags};
    }

    Tagged push(const Relation& relation, const rel::Shared& /*op*/) {
        Tagged& done = shared_[&relation];
        if (!done.relation) {
            done = push(relation.input());
            done.relation = Builder::shared(done.relation);
        }
        return done;
    }

    Builder& builder_;
    RelationPtr domain_;
    ColumnIds outer_;
    ColumnSet dependent_;
    bool is_guarded_;
    std::map<const Relation*, Tagged> shared_;
};

RelationPtr unnest(const Relation& relation, const rel::Apply& apply, Builder& builder) {
    const RelationPtr& inner = relation.inputs[1];
    // A function of the row needs no domain: it can simply be called on each one.
    const bool is_call =
        inner->as<rel::FlatMap>() && inner->input()->as<rel::Constant>() && inner->input()->columns.empty();
    if (is_call && apply.join.kind == JoinKind::Inner) {
        return Builder::filter(make(inner->op, {relation.input()}, inner->defined), apply.join.conditions);
    }
    ColumnIds used;
    for (const ColumnId column : relation.input()->columns) {
        if (inner->free.contains(column) || column == apply.guard) used.push_back(column);
    }
    rel::Join join = apply.join;
    if (used.empty()) return make(std::move(join), relation.inputs);

    RelationPtr outer = relation.input();
    if (inner->is_random &&
        std::ranges::any_of(used, [&](ColumnId column) { return inner->free.contains(column); })) {
        // Each outer row must draw for itself, so no two may look alike.
        used.push_back(builder.add_column("row", TypeId::Uuid));
        outer = builder.extend(outer, {{used.back(), expr::call("gen_random_uuid", {})}});
    }
    outer = Builder::shared(outer);
    const RelationPtr wanted = apply.guard ? Builder::filter(outer, {builder.ref(*apply.guard)}) : outer;
    const RelationPtr domain = Builder::shared(make(rel::Reduce{.key = used, .is_distinct = true}, {wanted}));
    attribute(domain, relation.span);
    DomainPush pusher(builder, domain, used, apply.guard.has_value());
    const auto [results, tags] = pusher.push(inner);
    const expr::Exprs same_row = pusher.matching(used, tags);
    join.conditions.insert(join.conditions.begin(), same_row.begin(), same_row.end());
    return builder.select(make(std::move(join), {outer, results}), relation.columns);
}

}  // namespace

RelationPtr decorrelate(const RelationPtr& root, Builder& builder) {
    return rewrite_upwards(root, [&](const RelationPtr& relation) {
        const auto* apply = relation->as<rel::Apply>();
        return apply == nullptr ? relation : unnest(*relation, *apply, builder);
    });
}

}  // namespace tideline::sql
