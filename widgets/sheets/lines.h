#pragma once

#include <functional>

#include "sheets/line.h"

namespace tideline::widgets {

/// Lines in order, in small pages that copies share until one of them writes. So one thread can make the next
/// state of a million rows, at the cost of the pages that change, while another shows the last.
class Lines {
public:
    Lines() = default;
    Lines(LineOrder order, std::vector<Line> lines);

    const LineOrder& order() const { return order_; }
    std::size_t size() const { return size_; }
    /// The sum of all lines' copies.
    std::int64_t copies() const { return copies_; }
    const Line& operator[](std::size_t position) const;
    std::optional<std::size_t> position_of(const Line& line) const;
    std::vector<Line> select(const std::function<bool(const Line&)>& wanted) const;

    /// Lets `change` edit the line that equals `key`, or else a copy of `key` with no copies. It says whether
    /// the line is to stay. Positions are wrong from then until `recount`.
    void update(const Line& key, const std::function<bool(Line&)>& change);
    /// Likewise needs a `recount`.
    void drop_last_while(const std::function<bool(const Line&)>& unwanted);
    void recount();

private:
    using Page = std::vector<Line>;
    struct Slot {
        std::shared_ptr<Page> page;
        std::size_t size = 0;
        std::size_t start = 0;
    };

    std::size_t slot_for(const Line& line) const;
    Page& writable(std::size_t slot);
    void rebalance(std::size_t slot);

    LineOrder order_;
    std::vector<Slot> slots_;  ///< No page is empty.
    std::size_t size_ = 0;
    std::int64_t copies_ = 0;
};

}  // namespace tideline::widgets
