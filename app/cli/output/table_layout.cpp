#include "output/table_layout.h"

#include <algorithm>

#include "output/terminal_text.h"

namespace tideline::cli {

TableLayout::TableLayout(const Columns& columns) : columns_(columns), widths_(columns.size()) {
    Cells names;
    for (const api::ResultColumn& column : columns) names.emplace_back(column.name);
    names_ = measure(names);
}

TableLayout::Texts TableLayout::measure(const Cells& row) {
    Texts texts;
    for (std::size_t i = 0; i < row.size(); ++i) {
        texts.push_back(row[i] ? printable(*row[i]) : "NULL");
        widths_[i] = std::max(widths_[i], display_width(texts[i]));
    }
    return texts;
}

std::string TableLayout::line(const Texts& texts) const {
    std::string line;
    for (std::size_t i = 0; i < texts.size(); ++i) {
        const std::string padding(widths_[i] - display_width(texts[i]), ' ');
        line += i == 0 ? " " : " | ";
        if (columns_[i].category == api::ResultColumn::Category::Number)
            line += padding + texts[i];
        else
            line += i + 1 < texts.size() ? texts[i] + padding : texts[i];
    }
    return line;
}

std::string TableLayout::rule() const {
    std::string line;
    for (const std::size_t width : widths_) {
        if (!line.empty()) line += '+';
        line.append(width + 2, '-');
    }
    return line;
}

}  // namespace tideline::cli
