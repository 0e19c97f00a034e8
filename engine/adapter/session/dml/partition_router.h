// Which of a table's partitions each row belongs in.
#pragma once

#include "catalog/catalog.h"

namespace tideline::adapter {

class PartitionRouter {
public:
    PartitionRouter(const catalog::Catalog& catalog, const catalog::Object& parent);

    /// One for each row, or null where there is none.
    std::vector<const catalog::Object*> route(const Block& rows) const;

private:
    const expr::Exprs& key_;
    std::vector<Type> types_;
    std::vector<const catalog::Object*> bounded_;
    const catalog::Object* otherwise_ = nullptr;
};

/// The rows of one table with the columns of another, which has the same ones in any order. Null stays null.
BlockPtr rearranged(const BlockPtr& rows, const catalog::Object& from, const catalog::Object& to);

}  // namespace tideline::adapter
