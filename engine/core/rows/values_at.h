#pragma once

#include "core/rows/block.h"

namespace tideline {

/// Some columns of one row.
inline Row values_at(const Block& block, std::size_t row, std::span<const std::uint32_t> columns) {
    Row values;
    for (const auto column : columns) values.emplace_back(block.column(column).datum(row));
    return values;
}

}  // namespace tideline
