#pragma once

#include "sheets/sheet.h"
#include "theme/wording.h"

namespace tideline::widgets {

/// A sheet's rows as cells, or its changes with their times first. Any thread may use a copy.
struct Grid {
    const Lines& lines() const { return sheet->lines(part); }
    int leading_columns() const { return part == SheetPart::Changes ? 1 : 0; }
    int column_count() const { return static_cast<int>(columns.size()) + leading_columns(); }

    const api::ResultColumn& column(int index) const {
        static const api::ResultColumn time{"time", "virtual time"};
        return index < leading_columns() ? time : columns[index - leading_columns()];
    }

    std::optional<std::string> cell(int position, int index) const {
        const Line& line = lines()[position];
        if (index < leading_columns()) return format_time(line.time, unix_milliseconds).toStdString();
        return line.row.text(index - leading_columns());
    }

    SheetPtr sheet;
    SheetPart part = SheetPart::Rows;
    std::vector<api::ResultColumn> columns;  ///< Of the lines' own values.
    bool unix_milliseconds = true;
};

}  // namespace tideline::widgets
