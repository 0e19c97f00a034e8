#include "connectors/encoded_rows.h"

#include <fmt/ranges.h>
#include <xxhash.h>

#include "core/values/text_form.h"
#include "core/values/utf8.h"

namespace tideline::connectors {

constexpr std::size_t kLongestDescribedRow = 120;

Fingerprint fingerprint(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return {hash.high64, hash.low64};
}

absl::flat_hash_map<std::string, Diff> net_rows(const Delta& contents) {
    absl::flat_hash_map<std::string, Diff> rows;
    for (const BlockPtr& block : contents.blocks) {
        for (std::size_t i = 0; i < block->size(); ++i) {
            const auto row = rows.try_emplace(encode_row(block->row(i)), 0).first;
            row->second += block->diffs()[i];
            if (row->second == 0) rows.erase(row);
        }
    }
    return rows;
}

void RowCounts::restore(const Delta& contents) {
    for (const auto& [row, copies] : net_rows(contents)) add(row, copies);
}

bool RowCounts::can_add(std::string_view encoded, Diff diff) const {
    const auto found = counts_.find(fingerprint(encoded));
    Diff sum = 0;
    return !__builtin_add_overflow(found == counts_.end() ? 0 : found->second, diff, &sum) && sum >= 0;
}

void RowCounts::add(std::string_view encoded, Diff diff) {
    const auto count = counts_.try_emplace(fingerprint(encoded), 0).first;
    count->second += diff;
    if (count->second == 0) counts_.erase(count);
}

std::string describe_row(const Schema& schema, std::string_view encoded) {
    std::vector<std::string> values;
    for (const Value& value : decode_row(encoded))
        values.push_back(value.is_null() ? "NULL" : format_value(schema[values.size()].type, value));
    return fmt::format("({})", utf8::clip(fmt::to_string(fmt::join(values, ", ")), kLongestDescribedRow));
}

}  // namespace tideline::connectors
