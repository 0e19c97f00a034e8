#include "connectors/file/file_records.h"

#include <absl/container/flat_hash_map.h>
#include <xxhash.h>

namespace tideline::connectors {

namespace {

constexpr std::size_t kSampledRecords = 10'000;

std::uint64_t hash_of_record(const Record& record) {
    return XXH3_64bits(record.value->data(), record.value->size());
}

}  // namespace

const Record* FileRecords::peek() {
    try {
        if (peeked_ == nullptr) peeked_ = stream_.next();
        return peeked_;
    } catch (Error& error) {
        error.message.insert(0, fmt::format("file \"{}\": ", file.path()));
        throw;
    }
}

Record* FileRecords::take() {
    last_line_ = peeked_->line;
    return std::exchange(peeked_, nullptr);
}

std::optional<std::size_t> FileRecords::unfinished_line() const {
    return stream_.splitter().has_partial_record() ? std::optional(last_line_ + 1) : std::nullopt;
}

void ReadSoFar::add(const Record& record) {
    last = hash_of_record(record);
    digest = XXH3_64bits_withSeed(&last, sizeof last, digest);
    if (records++ == 0) first = last;
}

bool ReadSoFar::starts_with(const Record* record) const {
    return record != nullptr && hash_of_record(*record) == first;
}

Comparison compare(std::unique_ptr<FileRecords> records, const ReadSoFar& read) {
    ReadSoFar seen;
    bool overlaps = false;
    while (seen.records != read.records || seen.digest != read.digest) {
        if ((overlaps && seen.records >= read.records) || records->peek() == nullptr)
            return {nullptr, overlaps};
        seen.add(*records->take());
        overlaps |= seen.last == read.first || seen.last == read.last;
    }
    return {std::move(records), overlaps};
}

bool keeps_most(FileRecords& later, FileRecords& earlier) {
    absl::flat_hash_map<std::uint64_t, int> copies;
    std::size_t sampled = 0;
    for (; sampled < kSampledRecords && earlier.peek() != nullptr; ++sampled)
        ++copies[hash_of_record(*earlier.take())];
    std::size_t kept = 0;
    for (std::size_t seen = 0; seen < 2 * kSampledRecords && later.peek() != nullptr; ++seen)
        kept += copies[hash_of_record(*later.take())]-- > 0 ? 1 : 0;
    return 2 * kept > sampled;
}

}  // namespace tideline::connectors
