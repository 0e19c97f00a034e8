#include "shell/live_table.h"

#include <fmt/chrono.h>

#include <algorithm>

#include "shell/wording.h"

namespace tideline::cli {

namespace {

/// The header, its rule, the summary, and the line that the cursor rests on.
constexpr std::size_t kLinesAroundRows = 4;

}  // namespace

bool LiveTable::Order::operator()(const Place& a, const Place& b) const {
    for (std::size_t column = 0; column < columns; ++column) {
        if (const int order = a.rows->compare(a.row, column, *b.rows, b.row)) return order < 0;
    }
    return false;
}

LiveTable::LiveTable(const api::Started& started)
    : columns_(started.columns.size()),
      unix_milliseconds_(started.unix_milliseconds),
      layout_(started.columns),
      rows_(Order{columns_}) {}

void LiveTable::apply(const api::Changes& changes) {
    for (const api::RowsPtr& rows : changes.rows) {
        for (std::size_t row = 0; row < rows->size(); ++row) {
            const auto entry = rows_.try_emplace({rows, row}).first;
            count_ += rows->diff(row);
            entry->second.copies += rows->diff(row);
            if (last_change_ && rows->diff(row) > 0) entry->second.added = changes.time;
            if (entry->second.copies == 0) rows_.erase(entry);
        }
    }
    last_change_ = complete_ = changes.time;
}

void LiveTable::advance(api::Time upper) {
    if (upper > complete_ && upper != api::kEndOfTime) complete_ = upper - 1;
}

std::vector<std::string> LiveTable::lines(ScreenSize screen) {
    if (!last_change_) return {};
    const std::size_t room = std::max(screen.height, kLinesAroundRows) - kLinesAroundRows;
    std::vector<std::pair<char, TableLayout::Texts>> shown;
    for (auto entry = rows_.begin(); entry != rows_.end() && shown.size() < room; ++entry) {
        const auto& [place, presence] = *entry;
        Cells cells;
        for (std::size_t column = 0; column < columns_; ++column)
            cells.push_back(place.rows->text(place.row, column));
        shown.insert(shown.end(), std::clamp<std::int64_t>(presence.copies, 0, room - shown.size()),
                     {presence.added == last_change_ ? '+' : ' ', layout_.measure(cells)});
    }
    std::vector<std::string> lines{' ' + layout_.header(), ' ' + layout_.rule()};
    for (const auto& [mark, texts] : shown) lines.push_back(mark + layout_.line(texts));
    lines.push_back(summary(shown.size()));
    for (std::string& line : lines) line = clipped(line, screen.width - 1);
    return lines;
}

std::string LiveTable::summary(std::size_t shown) const {
    std::string time = std::to_string(complete_);
    if (unix_milliseconds_)
        time += fmt::format(", {:%T} UTC", std::chrono::seconds(complete_ / 1000) % std::chrono::days(1));
    return fmt::format("({} at {})", count_of_rows(count_, static_cast<std::int64_t>(shown)), time);
}

}  // namespace tideline::cli
