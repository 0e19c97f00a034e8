#include "sheets/row_key.h"

#include <algorithm>

namespace tideline::widgets {

RowKey::RowKey(const api::Started& result)
    : columns_((result.enveloped ? result.plain_columns : result.columns).size()),
      is_known_(result.key.has_value()),
      key_(result.key.value_or(std::vector<std::uint32_t>())) {}

void RowKey::learn(const Lines& rows) {
    constexpr std::size_t kSample = 256;
    if (is_known_ || !is_useful() || (rows.size() > kSample && rows.size() < 2 * learnt_size_)) return;
    learnt_size_ = rows.size();

    std::vector<Line> sample;
    for (std::size_t position = 0; position < std::min(rows.size(), 8 * kSample); ++position) {
        if (rows[position].copies != 0) sample.push_back({rows[position].row});
    }
    std::ranges::sort(sample, LineOrder{columns_});
    for (std::size_t i = 1; i < sample.size(); ++i) {
        while (is_useful() && compare(sample[i - 1], sample[i]) == 0)
            key_.push_back(static_cast<std::uint32_t>(key_.size()));
    }
}

int RowKey::compare(const Line& a, const Line& b) const {
    for (const std::uint32_t column : key_) {
        if (const int order = a.row.compare(column, b.row); order != 0) return order;
    }
    return 0;
}

}  // namespace tideline::widgets
