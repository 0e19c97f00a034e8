#include "adapter/session/dml/partition_router.h"

#include "adapter/session/dml/row_changes.h"

namespace tideline::adapter {

PartitionRouter::PartitionRouter(const catalog::Catalog& catalog, const catalog::Object& parent)
    : key_(parent.as<catalog::Table>()->partitioning->key) {
    for (const expr::ExprPtr& part : key_) types_.push_back(part->type);
    for (const catalog::Object* each : catalog.partitions_of(parent)) {
        each->as<catalog::Table>()->partition->strategy ? bounded_.push_back(each) : void(otherwise_ = each);
    }
}

std::vector<const catalog::Object*> PartitionRouter::route(const Block& rows) const {
    const BlockPtr keys = evaluated(key_, rows);
    std::vector<const catalog::Object*> places;
    // Rows tend to come in runs for one partition.
    auto last = bounded_.end();
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto takes_it = [&, key = keys->row(i)](const catalog::Object* each) {
            return each->as<catalog::Table>()->partition->takes(key, types_);
        };
        if (last == bounded_.end() || !takes_it(*last)) last = std::ranges::find_if(bounded_, takes_it);
        places.push_back(last != bounded_.end() ? *last : otherwise_);
    }
    return places;
}

BlockPtr rearranged(const BlockPtr& rows, const catalog::Object& from, const catalog::Object& to) {
    if (!rows || std::ranges::equal(from.columns, to.columns, {}, &Field::name, &Field::name)) return rows;
    expr::Exprs columns;
    for (const Field& column : to.columns)
        columns.push_back(expr::column(
            std::ranges::find(from.columns, column.name, &Field::name) - from.columns.begin(), column.type));
    return evaluated(columns, *rows);
}

}  // namespace tideline::adapter
