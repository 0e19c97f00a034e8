#include "connectors/records/bad_records.h"

#include "core/values/utf8.h"

namespace tideline::connectors {

constexpr std::size_t kListedBadRecords = 10;
constexpr std::size_t kLongestCause = 300;

std::string BadRecords::add(const Record& record, const Error& cause) {
    std::string placed = fmt::format("{}: {}", record.place(), utf8::clip(cause.message, kLongestCause));
    if (++count_ <= kListedBadRecords) listed_ += (count_ == 1 ? "" : "; ") + placed;
    return placed;
}

std::string BadRecords::summary(std::string_view verb) const {
    if (count_ == 0) return {};
    return fmt::format("{} {} record{}: {}{}", verb, count_, count_ == 1 ? "" : "s", listed_,
                       count_ > kListedBadRecords ? "; …" : "");
}

void BadRecords::restore(PositionReader& position) {
    count_ = position.number();
    listed_ = position.text();
}

}  // namespace tideline::connectors
