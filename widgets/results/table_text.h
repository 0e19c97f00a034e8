// Lines as text for other programs, on any thread. Rows that only linger are left out.
#pragma once

#include <QRect>

#include <atomic>
#include <stop_token>

#include "results/grid.h"

class QIODevice;

namespace tideline::widgets {

/// Blocks of cells as tab-separated text, as a spreadsheet reads it. One cell alone is copied as it is.
/// A row comes once for each copy, unless that is far too many, when each line starts with its count.
QString copied_text(const Grid& grid, const std::vector<QRect>& blocks, bool with_header);

enum class TableFormat : std::uint8_t { Csv, Json, Markdown };

/// A row comes once for each copy. A change log starts with `mz_timestamp` and `mz_diff`, oldest first.
/// False if it was stopped, or the device failed.
bool write_table(const Grid& grid, TableFormat format, QIODevice& device, std::atomic<int>& percent,
                 const std::stop_token& stop);

}  // namespace tideline::widgets
