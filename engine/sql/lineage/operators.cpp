#include "sql/lineage/operators.h"

#include "core/overloaded.h"
#include "expr/calls.h"
#include "sql/lineage/keys.h"

namespace tideline::sql::lineage {
namespace {

using expr::ExprPtr;

ColumnIds chosen_from(const Relation& rows, const plan::Columns& places) {
    ColumnIds columns;
    for (const auto place : places) columns.push_back(rows.columns[place]);
    return columns;
}

/// A plan's names say which table a column is from, which is only needed where two would be alike.
std::string short_name(const Schema& columns, const std::string& name) {
    const auto unqualified = [](const std::string& full) {
        return full.find_first_of("( ") == std::string::npos ? full.substr(full.rfind('.') + 1) : full;
    };
    return std::ranges::count(columns, unqualified(name),
                              [&](const Field& field) { return unqualified(field.name); }) == 1
               ? unqualified(name)
               : name;
}

}  // namespace

OperatorView::OperatorView(Builder& builder, const catalog::Catalog& catalog, const catalog::Object& object,
                           Word node)
    : builder_(builder), catalog_(catalog), object_(object), node_(static_cast<plan::NodeId>(node)) {
    if (node >= 0 && node < std::ssize(object_.plan()->nodes)) return;
    throw Error(sqlstate::kInvalidParameterValue, "{} has no operator {} with rows of its own",
                object.title(), node)
        .with_hint(fmt::format("Its operators are numbered from 0 to {} in tideline.operators. Any others "
                               "only pass rows between workers.",
                               object_.plan()->nodes.size() - 1));
}

RelationPtr OperatorView::subplan(const catalog::Object& object, plan::NodeId node) const {
    const plan::PlanPtr& plan = object.as<catalog::Maintained>()->plan;
    Schema fields = plan->nodes[node].columns;
    // The last operator's rows are the relation's own, so they take its names.
    if (node + 1 == plan->nodes.size()) {
        const Schema& own =
            object.is<catalog::Index>() ? catalog_.get(*object.owner).columns : object.columns;
        for (std::size_t i = 0; i < std::min(own.size(), fields.size()); ++i) fields[i].name = own[i].name;
    }
    ColumnIds columns;
    for (const Field& field : fields)
        columns.push_back(builder_.add_column(short_name(fields, field.name), field.type));
    return make(rel::Subplan{plan, node}, {}, std::move(columns));
}

RelationPtr OperatorView::input(std::size_t place) const {
    const auto* join = std::get_if<plan::Join>(&node().op);
    if (join == nullptr) return subplan(object_, node().inputs[place]);
    const plan::JoinSide& side = place == 0 ? join->left : join->right;
    if (!side.index) return subplan(object_, place == 0 ? node().inputs.front() : node().inputs.back());
    const catalog::Object& index = catalog_.get(*side.index);
    return subplan(index, index.plan()->nodes.size() - 1);
}

ExprPtr OperatorView::over(const ColumnIds& columns, const ExprPtr& value) const {
    return expr::rewrite(value, [&](const ExprPtr& part) {
        return part->is(expr::Kind::Column) ? reference_to(columns[part->column], part->type) : nullptr;
    });
}

RelationPtr OperatorView::counted(const std::vector<std::pair<RelationPtr, plan::Columns>>& sides) const {
    const ColumnIds key = builder_.copies_of(chosen_from(*sides.front().first, sides.front().second));
    rel::Reduce count{.key = key, .is_distinct = true};
    ColumnIds flags;
    ColumnIds counts;
    for (const char* name :
         sides.size() == 1 ? std::vector{"rows"} : std::vector{"left_rows", "right_rows"}) {
        count.aggregates.push_back({expr::resolve_aggregate("count", {}).function,
                                    {},
                                    flags.emplace_back(builder_.add_column(name, TypeId::Boolean))});
        counts.push_back(builder_.add_column(name, TypeId::BigInt));
    }
    std::vector<RelationPtr> marked;
    for (const auto& [rows, places] : sides) {
        expr::Exprs values = builder_.refs(chosen_from(*rows, places));
        for (std::size_t side = 0; side < sides.size(); ++side)
            values.push_back(expr::boolean(side == marked.size()));
        marked.push_back(make(rel::Project{std::move(values)}, {rows}, concatenated(key, flags)));
    }
    return make(std::move(count), {union_of(builder_, marked, concatenated(key, flags))}, counts);
}

RelationPtr OperatorView::state() const {
    using namespace plan;
    return std::visit(
        Overloaded{
            [&](const OneOf<Join, AsOfJoin> auto& join) {
                return counted({{input(0), join.left.key}, {input(1), join.right.key}});
            },
            [&](const Reduce& reduce) {
                const RelationPtr results = output();
                const RelationPtr counts = counted({{input(0), reduce.key}});
                const expr::Exprs key = builder_.refs({counts->columns.begin(), counts->columns.end() - 1});
                const RelationPtr both =
                    make(rel::Join{rel::JoinKind::Inner, all_identical(key, builder_.refs(results->columns))},
                         {results, counts});
                return builder_.select(both, concatenated(results->columns, {counts->columns.back()}));
            },
            [&](const OneOf<TopK, Window, Sessions> auto& keyed) { return counted({{input(0), keyed.key}}); },
            [&](const EmitOnClose& closing) { return counted({{dropped(0), {closing.end}}}); },
            [&](const OneOf<TemporalFilter, Iterate> auto&) { return counted({{input(0), {}}}); },
            [](const OneOf<Constant, Scan, Map, FlatMap, Union, Repeat, Feedback, Exchange> auto&)
                -> RelationPtr { throw Error(sqlstate::kWrongObjectType, "this operator keeps no state"); },
        },
        node().op);
}

RelationPtr OperatorView::dropped_by_join(const plan::Join& join, std::size_t side) const {
    const std::array sides{input(0), input(1)};
    if ((side == 0 ? join.left : join.right).preserved)
        return Builder::filter(sides[side], {expr::boolean(false)});
    rel::Join same;
    for (std::size_t i = 0; i < join.left.key.size(); ++i) {
        const ExprPtr left = builder_.ref(sides[0]->columns[join.left.key[i]]);
        same.conditions.push_back(identical(left, builder_.ref(sides[1]->columns[join.right.key[i]])));
        if (!join.nulls_match[i])
            same.conditions.push_back(expr::call("$not", {identical(left, expr::null(left->type))}));
    }
    for (const ExprPtr& filter : join.filters)
        same.conditions.push_back(over(concatenated(sides[0]->columns, sides[1]->columns), filter));
    return unmatched(builder_, std::move(same), sides[side], sides[1 - side]);
}

RelationPtr OperatorView::dropped(Word place) const {
    using namespace plan;
    const bool has_sides =
        std::holds_alternative<Join>(node().op) || std::holds_alternative<AsOfJoin>(node().op);
    const bool is_leaf = node().inputs.empty() && !has_sides;
    if (place < 0 || place > (has_sides ? 1 : 0))
        throw Error(sqlstate::kInvalidParameterValue,
                    "the input must be 0, or 1 for the right side of a join");
    const RelationPtr rows = is_leaf ? output() : input(place);
    const auto not_in_output = [&](const RelationPtr& given, std::size_t first_column) {
        const ColumnIds& columns = given->columns;
        const expr::Exprs values =
            builder_.refs({columns.begin() + static_cast<std::ptrdiff_t>(first_column), columns.end()});
        return anti_join(builder_, rows, rows->columns,
                         make(rel::Project{{values.begin(), values.begin() + std::ssize(rows->columns)}},
                              {given}, rows->columns));
    };
    const auto failing = [&](const ExprPtr& condition) {
        return Builder::filter(rows, {expr::call("$not", {expr::call("$is_true", {condition})})});
    };
    return std::visit(
        Overloaded{
            [&](const Map& map) { return failing(over(rows->columns, expr::all_of(map.filters))); },
            [&](const Join& join) { return dropped_by_join(join, place); },
            [&](const AsOfJoin&) {
                return not_in_output(output(), place == 0 ? 0 : node().columns.size() - rows->columns.size());
            },
            [&](const OneOf<TopK, TemporalFilter, EmitOnClose> auto&) { return not_in_output(output(), 0); },
            [&](const Repeat&) {
                return failing(expr::call(">", {builder_.ref(rows->columns.back()), expr::bigint(0)}));
            },
            [&](const FlatMap& flat_map) {
                rel::FlatMap calls{flat_map.calls};
                for (TableCall& call : calls.calls) {
                    for (ExprPtr& argument : call.arguments) argument = over(rows->columns, argument);
                }
                const ColumnIds all = output()->columns;
                const ColumnIds made(all.begin() + std::ssize(flat_map.kept),
                                     all.end() - (flat_map.ordinality ? 1 : 0));
                return not_in_output(make(std::move(calls), {rows}, made), 0);
            },
            [&](const OneOf<Constant, Scan, Reduce, Window, Sessions, Union, Iterate, Feedback,
                            Exchange> auto&) { return failing(expr::boolean(true)); },
        },
        node().op);
}

RelationPtr OperatorView::keys_of_index(Builder& builder, const catalog::Catalog& catalog,
                                        const catalog::Object& index) {
    const OperatorView last(builder, catalog, index, std::ssize(index.plan()->nodes) - 1);
    return last.counted({{last.output(), index.as<catalog::Index>()->key.columns}});
}

}  // namespace tideline::sql::lineage
