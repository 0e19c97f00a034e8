#include "sheets/lines.h"

#include <algorithm>
#include <atomic>

namespace tideline::widgets {
namespace {

constexpr std::size_t kPageLines = 32;

}  // namespace

Lines::Lines(LineOrder order, std::vector<Line> lines) : order_(std::move(order)), size_(lines.size()) {
    if (!std::ranges::is_sorted(lines, order_)) std::ranges::sort(lines, order_);
    for (const Line& line : lines) copies_ += line.copies;
    for (std::size_t start = 0; start < lines.size(); start += kPageLines) {
        const std::size_t count = std::min(kPageLines, lines.size() - start);
        const auto first = std::make_move_iterator(lines.begin() + static_cast<std::ptrdiff_t>(start));
        slots_.push_back(
            {std::make_shared<Page>(first, first + static_cast<std::ptrdiff_t>(count)), count, start});
    }
}

const Line& Lines::operator[](std::size_t position) const {
    const Slot& slot = *std::prev(std::ranges::upper_bound(slots_, position, {}, &Slot::start));
    return (*slot.page)[position - slot.start];
}

std::optional<std::size_t> Lines::position_of(const Line& line) const {
    if (slots_.empty()) return std::nullopt;
    const Slot& slot = slots_[slot_for(line)];
    const auto place = std::ranges::lower_bound(*slot.page, line, order_);
    if (place == slot.page->end() || order_.compare(*place, line) != 0) return std::nullopt;
    return slot.start + (place - slot.page->begin());
}

std::vector<Line> Lines::select(const std::function<bool(const Line&)>& wanted) const {
    std::vector<Line> lines;
    for (const Slot& slot : slots_) std::ranges::copy_if(*slot.page, std::back_inserter(lines), wanted);
    return lines;
}

void Lines::update(const Line& key, const std::function<bool(Line&)>& change) {
    if (slots_.empty()) slots_.push_back({std::make_shared<Page>()});
    const std::size_t slot = slot_for(key);
    Page& page = writable(slot);
    auto place = std::ranges::lower_bound(page, key, order_);
    if (place == page.end() || order_.compare(*place, key) != 0)
        place = page.insert(place, {.row = key.row, .copies = 0, .ordinal = key.ordinal});
    copies_ -= place->copies;
    if (change(*place))
        copies_ += place->copies;
    else
        page.erase(place);
    rebalance(slot);
}

void Lines::drop_last_while(const std::function<bool(const Line&)>& unwanted) {
    while (!slots_.empty() && unwanted(slots_.back().page->back())) {
        Page& page = writable(slots_.size() - 1);
        copies_ -= page.back().copies;
        page.pop_back();
        rebalance(slots_.size() - 1);
    }
}

void Lines::recount() {
    std::size_t start = 0;
    for (Slot& slot : slots_) slot.start = std::exchange(start, start + slot.size);
}

/// The last whose first line is not after this one; or else the first.
std::size_t Lines::slot_for(const Line& line) const {
    const auto after = std::partition_point(slots_.begin() + 1, slots_.end(), [&](const Slot& slot) {
        return !order_(line, slot.page->front());
    });
    return after - slots_.begin() - 1;
}

Lines::Page& Lines::writable(std::size_t slot) {
    std::shared_ptr<Page>& page = slots_[slot].page;
    if (page.use_count() > 1) {
        auto copy = std::make_shared<Page>();
        copy->reserve(page->size() + 2);
        copy->assign(page->begin(), page->end());
        page = std::move(copy);
    }
    // Pairs with the release by which another thread's copy let go of it.
    std::atomic_thread_fence(std::memory_order_acquire);
    return *page;
}

void Lines::rebalance(std::size_t slot) {
    const auto place = slots_.begin() + static_cast<std::ptrdiff_t>(slot);
    Page& page = *place->page;
    size_ += page.size() - std::exchange(place->size, page.size());
    if (page.empty()) {
        slots_.erase(place);
    } else if (page.size() >= 2 * kPageLines) {
        const auto middle = page.begin() + kPageLines;
        auto rest =
            std::make_shared<Page>(std::make_move_iterator(middle), std::make_move_iterator(page.end()));
        page.erase(middle, page.end());
        place->size = page.size();
        const std::size_t count = rest->size();
        slots_.insert(place + 1, {std::move(rest), count});
    }
}

}  // namespace tideline::widgets
