#pragma once

#include "core/rows/block.h"
#include "core/values/text_form.h"

namespace tideline::testing {

/// One row's values as text.
inline std::vector<std::string> cells_of(const Schema& columns, const Block& block, std::size_t row,
                                         std::string_view null = "NULL") {
    std::vector<std::string> cells;
    for (const Field& column : columns) {
        const Datum value = block.column(cells.size()).datum(row);
        cells.push_back(value.null ? std::string(null) : format_value(column.type, value));
    }
    return cells;
}

}  // namespace tideline::testing
