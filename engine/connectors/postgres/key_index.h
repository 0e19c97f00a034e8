// Finds a followed table's rows by their key, for the updates and deletes that give only that.
//
// It has no copy of the rows. It points into the blocks that storage has, at about 11 bytes a row, and does
// not keep those alive. So it becomes outdated once storage has merged them, and must then be built again.
#pragma once

#include "core/rows/block.h"

namespace tideline::connectors::postgres {

class KeyIndex {
public:
    /// The retractions among `contents` need not have been cancelled.
    KeyIndex(std::vector<std::uint32_t> key, const Blocks& contents);

    const std::vector<std::uint32_t>& key() const { return key_; }
    bool is_outdated() const { return is_outdated_; }

    /// Rows must be added in the order in which they lie.
    void add(const BlockPtr& block, std::size_t row);
    /// The row that has the key of `probe`. Nothing unless there is just one, or if the index proves
    /// outdated.
    std::optional<Row> find(const Row& probe);
    void erase(const Row& row);

private:
    /// `number` counts the rows of all the blocks, from 1. It is 0 in an empty bucket.
    struct Bucket {
        std::uint32_t hash = 0;
        std::uint32_t number = 0;
    };
    struct Run {
        std::uint32_t first_number;
        std::weak_ptr<const Block> block;
    };

    template <class ValueAt>
    std::uint32_t hash_of(const ValueAt& value_at) const;
    std::size_t home_of(std::uint32_t hash) const { return std::uint64_t{hash} * buckets_.size() >> 32; }
    std::size_t after(std::size_t bucket) const { return bucket + 1 == buckets_.size() ? 0 : bucket + 1; }
    /// Calls `visit` with each bucket whose row has the key, and that row, until it returns true.
    template <class Visit>
    void visit_matches(const Row& probe, const Visit& visit);
    void resize(std::size_t rows);
    void place(Bucket bucket);
    void vacate(std::size_t bucket);

    std::vector<std::uint32_t> key_;
    std::vector<Bucket> buckets_;  ///< Linear probing.
    std::size_t size_ = 0;
    std::vector<Run> runs_;
    std::uint32_t next_number_ = 1;
    std::size_t most_runs_ = SIZE_MAX;  ///< Those of blocks that have gone would otherwise pile up.
    bool is_outdated_ = false;
};

}  // namespace tideline::connectors::postgres
