// What connectors do with encoded rows: fingerprint them, count them and describe them.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "core/rows/batch.h"
#include "core/rows/row_encoding.h"

namespace tideline::connectors {

/// Long enough that two different strings never share one in practice, and the same in every run.
using Fingerprint = std::pair<std::uint64_t, std::uint64_t>;
Fingerprint fingerprint(std::string_view bytes);

/// The encoded rows of a collection, once its retractions are cancelled.
absl::flat_hash_map<std::string, Diff> net_rows(const Delta& contents);

/// How many copies a collection has of each row, so that none is retracted that it does not hold.
class RowCounts {
public:
    void restore(const Delta& contents);
    /// False if there would be fewer copies than none, or more than can be counted.
    bool can_add(std::string_view encoded, Diff diff) const;
    void add(std::string_view encoded, Diff diff);

private:
    absl::flat_hash_map<Fingerprint, Diff> counts_;
};

/// `(1, a b, NULL)`, cut short if it is long.
std::string describe_row(const Schema& schema, std::string_view encoded);

}  // namespace tideline::connectors
