#pragma once

#include <map>

#include "output/table_layout.h"
#include "output/terminal_text.h"

namespace tideline::cli {

/// The rows that a subscription's changes add up to, in the order of their columns.
class LiveTable {
public:
    explicit LiveTable(const api::Started& started);

    /// Whether the changes add up to anything: they must be rows and diffs, from a snapshot on.
    static bool can_show(const api::Started& started) {
        return started.subscription && started.snapshot && !started.enveloped;
    }

    void apply(const api::Changes& changes);
    void advance(api::Time upper);

    /// The header, the first rows and a summary, in as many lines as fit. Rows that the last change added
    /// have a plus sign.
    std::vector<std::string> lines(ScreenSize screen);

private:
    struct Place {
        api::RowsPtr rows;
        std::size_t row;
    };
    struct Order {
        bool operator()(const Place& a, const Place& b) const;

        std::size_t columns;
    };
    struct Presence {
        std::int64_t copies = 0;
        std::optional<api::Time> added{};  ///< Nothing for the snapshot's.
    };

    std::string summary(std::size_t shown) const;

    std::size_t columns_;
    bool unix_milliseconds_;
    TableLayout layout_;
    std::map<Place, Presence, Order> rows_;
    std::int64_t count_ = 0;
    std::optional<api::Time> last_change_;
    api::Time complete_ = 0;  ///< The latest time at which the rows are known to be these.
};

}  // namespace tideline::cli
