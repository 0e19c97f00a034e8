#include "sql/lineage/verdicts.h"

#include "expr/calls.h"

namespace tideline::sql::lineage {

void Verdicts::add(const std::vector<RelationPtr>& rows, const std::optional<Row>& label) {
    Builder& builder = question_.builder;
    for (const RelationPtr& part : rows)
        ranked_.push_back(
            builder.extend(part, {{builder.add_column("rank", TypeId::BigInt), expr::bigint(ranks_)}}));
    if (label) shown_.push_back(concatenated({Value(ranks_)}, *label));
    ++ranks_;
}

Row Verdicts::label_for(const Clause& clause) const {
    const catalog::Object* view = question_.environment.catalog.find(clause.view);
    return {view != nullptr ? Value(view->name.to_string()) : Value(),
            clause.text.empty() ? Value() : Value(clause.text)};
}

RelationPtr Verdicts::judge(const RelationPtr& rows) const {
    Builder& builder = question_.builder;
    const ColumnIds key = builder.copies_of(question_.rows->columns);
    const ColumnId rank = builder.add_column("rank", TypeId::BigInt);
    const ColumnId first = builder.copy_of(rank);
    const RelationPtr all = ranked_.empty() ? make(rel::Constant{}, {}, concatenated(key, {rank}))
                                            : make(rel::Union{}, ranked_, concatenated(key, {rank}));
    const RelationPtr earliest =
        make(rel::Reduce{key, {{expr::resolve_aggregate("min", {builder.ref(rank)}).function, {rank}}}, true},
             {all}, {first});

    ColumnIds columns{builder.copy_of(rank)};
    for (const std::string& name : labels_) columns.push_back(builder.add_column(name, TypeId::Text));
    std::vector<Type> types(columns.size(), TypeId::Text);
    types.front() = TypeId::BigInt;
    BlockWriter labels(types);
    for (const Row& label : shown_) labels.push(label);
    const RelationPtr labelled =
        make(rel::Join{rel::JoinKind::Inner, {identical(builder.ref(first), builder.ref(columns.front()))}},
             {earliest, make(rel::Constant{labels.take()}, {}, columns)});

    const RelationPtr judged =
        make(rel::Join{rel::JoinKind::Inner, all_identical(builder.refs(key), builder.refs(rows->columns))},
             {rows, labelled});
    return builder.select(judged, concatenated(rows->columns, {columns.begin() + 1, columns.end()}));
}

}  // namespace tideline::sql::lineage
