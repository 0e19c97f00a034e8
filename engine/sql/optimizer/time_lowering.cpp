// Lowers the operators that go by time: temporal filters, sessions, ASOF JOIN and closing windows.

#include "sql/optimizer/lowering.h"
#include "sql/optimizer/placement.h"
#include "sql/temporal.h"

namespace tideline::sql {

plan::NodeId Lowering::scan_watermark(ObjectId relation) {
    const catalog::Object& object = environment_.catalog.get(relation);
    Schema columns(object.columns.begin(), object.columns.begin() + 2);
    for (Field& column : columns) column.name = object.name.name + "." + column.name;
    return writer_.add({plan::Scan{relation, false, {0, 1}}, {}, std::move(columns)});
}

/// Each run of conditions on one clock becomes an operator.
Lowering::Stream Lowering::filtered_by_time(Stream stream, const expr::Exprs& conditions) {
    for (auto first = conditions.begin(); first != conditions.end();) {
        const expr::ExprPtr clock = clock_in(*first);
        const auto end = std::find_if(first, conditions.end(), [&](const expr::ExprPtr& condition) {
            return expr::reads_now(*condition) && !expr::equal(*clock_in(condition), *clock);
        });
        stream = settled(stream);
        const expr::ExprPtr placed =
            substitute(expr::all_of({std::exchange(first, end), end}), stream.columns);
        const auto input = std::get<plan::NodeId>(stream.source);
        plan::TemporalFilter filter{placed, time_boundaries(placed)};
        std::vector inputs{input};
        if (clock->is(expr::Kind::Watermark)) {
            filter.clock = {clock->literal.word()};
            for (const Value& id : *clock->members)
                inputs.push_back(scan_watermark(static_cast<ObjectId>(id.word())));
        }
        stream.source = writer_.add({std::move(filter), std::move(inputs), writer_[input].columns});
    }
    return stream;
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::Sessions& sessions,
                                 const ColumnSet& wanted) {
    auto [input, columns] = lower_whole(relation, 0, wanted);
    const Placement place(columns);
    const plan::Sessions op{place.each(sessions.key), place(sessions.time), sessions.gap,
                            wanted.contains(relation.defined.back())};
    columns.insert(columns.end(), relation.defined.begin(), relation.defined.end() - (op.gives_end ? 0 : 1));
    return emit({op, {input}}, columns);
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::AsOfJoin& join,
                                 const ColumnSet& wanted) {
    std::vector<plan::NodeId> inputs;
    ColumnIds columns;
    const auto lower_side = [&](const rel::AsOfJoin::Side& side) {
        const auto [input, given] = lower_whole(relation, inputs.size(), wanted);
        inputs.push_back(input);
        columns.insert(columns.end(), given.begin(), given.end());
        return plan::AsOfJoin::Side{Placement(given).each(side.key), Placement(given)(side.time)};
    };
    const plan::AsOfJoin op{lower_side(join.left), lower_side(join.right), join.looks_ahead, join.is_strict,
                            join.keeps_unmatched};
    return emit({op, std::move(inputs)}, columns);
}

Lowering::Stream Lowering::lower(const Relation& relation, const rel::EmitOnClose& closing,
                                 const ColumnSet& wanted) {
    const auto [input, columns] = lower_whole(relation, 0, wanted);
    plan::EmitOnClose op = closing.terms;
    op.end = Placement(columns)(closing.end);
    std::vector inputs{input};
    for (const ObjectId id : closing.watermarks) inputs.push_back(scan_watermark(id));
    return emit({op, std::move(inputs)}, columns);
}

}  // namespace tideline::sql
