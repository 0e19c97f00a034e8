#include "sql/optimizer/lowering.h"

#include <ranges>

#include "core/values/order.h"
#include "expr/calls.h"
#include "sql/optimizer/passes.h"
#include "sql/optimizer/placement.h"
#include "sql/temporal.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;
using expr::Exprs;

ColumnIds those_in(const ColumnIds& columns, const ColumnSet& set) {
    ColumnIds kept;
    std::ranges::copy_if(columns, std::back_inserter(kept),
                         [&](ColumnId column) { return set.contains(column); });
    return kept;
}

/// Whether a condition reads mz_now() in a way that a temporal filter can take.
bool bounds_time(const ExprPtr& condition) try {
    return !columns_in(*condition).empty() && !time_boundaries(condition).empty();
} catch (const Error&) {
    return false;
}

/// Whether substituting into `values` would compute something twice.
bool repeats_work(const std::map<ColumnId, ExprPtr>& columns, const Exprs& values) {
    ColumnSet seen;
    bool repeats = false;
    for (const ExprPtr& value : values) {
        expr::for_each_column(*value, [&](const expr::Expr& column) {
            repeats |= !without_relabels(columns.at(id_in(column)))->arguments.empty() &&
                       !seen.insert(id_in(column)).second;
        });
    }
    return repeats;
}

}  // namespace

Lowering::Lowering(RelationPtr root, const Builder& builder, const Environment& environment)
    : root_(std::move(root)),
      builder_(builder),
      environment_(environment),
      demand_(root_, environment.settings.allows(Rewrite::ProjectionPushdown)),
      writer_(environment.settings.allows(Rewrite::CommonSubplans)) {}

OptimizedPlan Lowering::run() && {
    writer_.attribute_to(root_->span);
    const plan::NodeId root =
        materialize(lower(*root_, {root_->columns.begin(), root_->columns.end()}), root_->columns);
    for (const ObjectId table : scanned_) probes_.erase(table);
    auto plan = std::make_shared<plan::Plan>(std::move(writer_).finish(root));
    // A join that runs for one time stores little that it could sum.
    if (environment_.maintained && environment_.settings.allows(Rewrite::AggregatePushdown))
        push_sums_into_joins(*plan);
    if (environment_.maintained) check_time_is_only_filtered(*plan);
    return {std::move(plan), std::move(probes_)};
}

Lowering::Stream Lowering::lower(const Relation& relation, const ColumnSet& wanted) {
    const SqlSpanPtr outer = writer_.attribute_to(relation.span);
    Stream stream = std::visit([&](const auto& op) { return lower(relation, op, wanted); }, relation.op);
    writer_.attribute_to(outer);
    return stream;
}

Lowering::Stream Lowering::lower_input(const Relation& relation, std::size_t index, const ColumnSet& wanted) {
    const ColumnSet needed = demand_.of_input(relation, index, wanted);
    Stream stream = lower(*relation.inputs[index], needed);
    std::erase_if(stream.columns, [&](const auto& entry) { return !needed.contains(entry.first); });
    return stream;
}

Lowering::Stream Lowering::stream_of(plan::NodeId node, const ColumnIds& columns) {
    Stream stream{node};
    for (std::uint32_t i = 0; i < columns.size(); ++i) {
        stream.columns[columns[i]] = expr::column(i, builder_.field(columns[i]).type);
    }
    return stream;
}

Lowering::Stream Lowering::emit(plan::Node node, const ColumnIds& columns) {
    for (const ColumnId column : columns) {
        node.columns.push_back(builder_.field(column));
        if (node.columns.back().name.empty())
            node.columns.back().name = fmt::format("#{}", node.columns.size());
    }
    return stream_of(writer_.add(std::move(node)), columns);
}

Lowering::Stream Lowering::settled(const Stream& stream) {
    const auto ids = std::views::keys(stream.columns);
    const ColumnIds columns(ids.begin(), ids.end());
    return stream_of(materialize(stream, columns), columns);
}

plan::NodeId Lowering::materialize(const Stream& stream, const ColumnIds& columns) {
    Exprs outputs;
    std::vector<std::string> names;
    for (const ColumnId column : columns) {
        outputs.push_back(stream.columns.at(column));
        names.push_back(builder_.field(column).name);
    }
    return materialize(stream, std::move(outputs), names);
}

plan::NodeId Lowering::materialize(Stream stream, Exprs outputs, const std::vector<std::string>& names) {
    const auto* object = std::get_if<const catalog::Object*>(&stream.source);
    const plan::NodeId input =
        object != nullptr ? open(**object, stream.filters, outputs) : std::get<plan::NodeId>(stream.source);
    if (object != nullptr && stream.source_span) writer_[input].span = stream.source_span;
    const Schema& available = writer_[input].columns;

    bool is_identity = stream.filters.empty() && outputs.size() == available.size();
    Schema columns;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const ExprPtr plain = without_relabels(outputs[i]);
        const bool is_column = plain->is(expr::Kind::Column);
        is_identity = is_identity && is_column && plain->column == i && outputs[i]->type == available[i].type;
        std::string name = is_column || i >= names.size() ? "" : names[i];
        if (name.empty())
            name = expr::to_string(*plain, [&](std::uint32_t column) { return available[column].name; });
        constexpr std::size_t kLongestName = 60;
        columns.push_back({name.size() > kLongestName ? fmt::format("#{}", i + 1) : name, outputs[i]->type});
    }
    if (is_identity) return input;
    SqlSpanPtr span = stream.filters.empty() ? nullptr : stream.filters.front()->span;
    return writer_.add({plan::Map{std::move(stream.filters), std::move(outputs)},
                        {input},
                        std::move(columns),
                        std::move(span)});
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::Get& get, const ColumnSet& /*wanted*/) {
    Stream stream = stream_of(0, relation.columns);
    stream.source = &environment_.catalog.get(get.object);
    stream.source_span = relation.span;
    return stream;
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::Constant& constant,
                                 const ColumnSet& /*wanted*/) {
    return emit({plan::Constant{constant.rows}}, relation.columns);
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::Filter& filter,
                                 const ColumnSet& wanted) {
    return filtered(lower_input(relation, 0, wanted), filter.conditions);
}

bool Lowering::needs_clock(const expr::Expr& condition) const {
    return expr::contains(condition, [&](const expr::Expr& node) {
        return node.is(expr::Kind::Watermark) || (environment_.maintained && node.is_clock());
    });
}

Lowering::Stream Lowering::filtered(Stream stream, const Exprs& conditions) {
    const auto fits_temporal_filter = [](const ExprPtr& condition) {
        return !expr::is_random(*condition) && (!expr::reads_now(*condition) || bounds_time(condition));
    };
    const bool follows_clocks =
        std::ranges::any_of(conditions, [&](const ExprPtr& condition) { return needs_clock(*condition); }) ||
        (environment_.notes_row_ages && std::ranges::all_of(conditions, fits_temporal_filter));
    Exprs temporal;
    for (const ExprPtr& condition : conditions) {
        const bool follows_time = !temporal.empty() && expr::can_fail(*condition);
        if (follows_clocks && (expr::reads_now(*condition) || follows_time)) {
            temporal.push_back(condition);
        } else {
            stream.filters.push_back(substitute(condition, stream.columns));
        }
    }
    return filtered_by_time(std::move(stream), temporal);
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::Project& project,
                                 const ColumnSet& wanted) {
    ColumnIds columns;
    Exprs values;
    for (std::size_t i = 0; i < project.values.size(); ++i) {
        if (!wanted.contains(relation.columns[i])) continue;
        columns.push_back(relation.columns[i]);
        values.push_back(project.values[i]);
    }
    Stream input = lower_input(relation, 0, wanted);
    if (repeats_work(input.columns, values)) input = settled(input);
    Stream stream{input.source, std::move(input.filters), {}, input.source_span};
    for (std::size_t i = 0; i < columns.size(); ++i)
        stream.columns[columns[i]] = substitute(values[i], input.columns);
    return expr::is_any_random(values) ? settled(stream) : stream;
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::FlatMap& flat_map,
                                 const ColumnSet& wanted) {
    const Stream input = settled(lower_input(relation, 0, wanted));
    plan::FlatMap op{{}, flat_map.calls, flat_map.ordinality && wanted.contains(relation.defined.back())};
    for (plan::TableCall& call : op.calls) {
        for (ExprPtr& argument : call.arguments) argument = substitute(argument, input.columns);
    }
    ColumnIds columns = those_in(relation.input()->columns, wanted);
    for (const ColumnId column : columns) op.kept.push_back(input.columns.at(column)->column);
    columns.insert(columns.end(), relation.defined.begin(), relation.defined.end());
    if (flat_map.ordinality && !op.ordinality) columns.pop_back();
    return emit({std::move(op), {std::get<plan::NodeId>(input.source)}}, columns);
}

std::pair<plan::NodeId, ColumnIds> Lowering::lower_whole(const Relation& relation, std::size_t index,
                                                         const ColumnSet& wanted) {
    ColumnIds given = those_in(relation.inputs[index]->columns, demand_.of_input(relation, index, wanted));
    return {materialize(lower_input(relation, index, wanted), given), given};
}

template <class Op>
Lowering::Stream Lowering::lower_keyed(const Relation& relation, const Op& op, const ColumnIds& defined,
                                       const ColumnSet& wanted) {
    const auto [input, given] = lower_whole(relation, 0, wanted);
    const bool keeps_rows = !std::is_same_v<Op, rel::Reduce>;
    ColumnIds columns = keeps_rows ? given : op.key;
    columns.insert(columns.end(), defined.begin(), defined.end());
    return emit({Placement(given)(op), {input}}, columns);
}

Lowering::Stream Lowering::lower(const Relation& /*relation*/, const rel::Apply& /*apply*/,
                                 const ColumnSet& /*wanted*/) {
    throw_broken_invariant("subqueries are decorrelated before they are lowered",
                           std::source_location::current());
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::Reduce& /*reduce*/,
                                 const ColumnSet& wanted) {
    const auto [reduce, results] = wanted_aggregates(relation, wanted);
    return lower_keyed(relation, reduce, results, wanted);
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::TopK& top, const ColumnSet& wanted) {
    if (top.limit == 0) return emit({plan::Constant{}}, those_in(relation.columns, wanted));
    return lower_keyed(relation, top, {}, wanted);
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::Window& window,
                                 const ColumnSet& wanted) {
    return lower_keyed(relation, window, relation.defined, wanted);
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::Union& /*concatenation*/,
                                 const ColumnSet& wanted) {
    plan::Node node{plan::Union{}};
    for (std::size_t i = 0; i < relation.inputs.size(); ++i) {
        ColumnIds lined_up;
        for (std::size_t place = 0; place < relation.columns.size(); ++place) {
            if (wanted.contains(relation.columns[place]))
                lined_up.push_back(relation.inputs[i]->columns[place]);
        }
        node.inputs.push_back(materialize(lower_input(relation, i, wanted), lined_up));
    }
    return emit(std::move(node), those_in(relation.columns, wanted));
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::Repeat& /*repeat*/,
                                 const ColumnSet& wanted) {
    auto [input, columns] = lower_whole(relation, 0, wanted);
    columns.pop_back();
    return emit({plan::Repeat{}, {input}}, columns);
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::Recursive& recursive,
                                 const ColumnSet& wanted) {
    plan::Iterate iterate{std::nullopt, environment_.settings.max_recursive_iterations};
    // Under UNION, a column whose equal values can be spelled differently gets a canonical twin.
    std::vector<std::size_t> twinned;
    if (recursive.distinct) {
        iterate.distinct_key.emplace();
        for (std::uint32_t i = 1; i < relation.columns.size(); ++i) {
            const bool loose = i + recursive.tags < relation.columns.size() &&
                               has_many_spellings(builder_.field(relation.columns[i]).type);
            iterate.distinct_key->push_back(
                loose ? static_cast<std::uint32_t>(relation.columns.size() + twinned.size()) : i);
            if (loose) twinned.push_back(i);
        }
    }
    const plan::NodeId working = working_tables_[recursive.loop] = writer_.add({plan::Feedback{}});
    for (const ColumnId column : relation.columns) writer_[working].columns.push_back(builder_.field(column));
    for (const std::size_t i : twinned)
        writer_[working].columns.push_back(builder_.field(relation.columns[i]));

    plan::Node node{std::move(iterate), {}, writer_[working].columns};
    for (std::size_t i = 0; i < 2; ++i) {
        const Stream input = lower_input(relation, i, wanted);
        Exprs outputs;
        for (const ColumnId column : relation.inputs[i]->columns) outputs.push_back(input.columns.at(column));
        for (const std::size_t twin : twinned) outputs.push_back(expr::call("$canonical", {outputs[twin]}));
        node.inputs.push_back(materialize(input, std::move(outputs), {}));
    }
    const plan::NodeId loop = writer_.add(std::move(node));
    writer_[working].inputs = {loop};
    // What was shared within this loop reads its working table, and is no use to another copy of it.
    std::erase_if(shared_, [&](const auto& entry) { return entry.first->free.contains(recursive.loop); });
    return stream_of(loop, relation.columns);
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::Working& working,
                                 const ColumnSet& /*wanted*/) {
    return stream_of(working_tables_.at(working.loop), relation.columns);
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::Shared& /*shared*/,
                                 const ColumnSet& wanted) {
    if (!shared_.contains(&relation)) shared_.emplace(&relation, settled(lower_input(relation, 0, wanted)));
    return shared_.at(&relation);
}

}  // namespace tideline::sql
