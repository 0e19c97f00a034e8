// A keyed operator of the logical plan as the physical plan's, with positions in place of its columns' ids.
#pragma once

#include "sql/logical/operators.h"

namespace tideline::sql {

/// Throws if it is asked for a column that is not among its own.
class Placement {
public:
    explicit Placement(const ColumnIds& columns) : columns_(columns) {}

    std::uint32_t operator()(ColumnId column) const;
    SortKey operator()(const rel::SortKey& key) const;
    plan::Aggregate operator()(const rel::Aggregate& call) const;
    plan::WindowCall operator()(const rel::WindowCall& call) const;
    plan::Reduce operator()(const rel::Reduce& reduce) const;
    plan::TopK operator()(const rel::TopK& top) const;
    plan::Window operator()(const rel::Window& window) const;

    template <class Item>
    auto each(const std::vector<Item>& items) const {
        std::vector<decltype((*this)(items.front()))> placed;
        placed.reserve(items.size());
        for (const Item& item : items) placed.push_back((*this)(item));
        return placed;
    }

private:
    const ColumnIds& columns_;
};

}  // namespace tideline::sql
