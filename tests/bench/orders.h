// The core workload: a million orders, of which the oldest leave as new ones come, and three views of them.
#pragma once

#include <array>

#include "core/rows/batch.h"

namespace tideline::bench {

enum class View : std::uint8_t { Sum, Join, Max };

inline constexpr std::array kViews{View::Sum, View::Join, View::Max};
inline constexpr std::string_view kOrderColumns = "id bigint, customer bigint, amount bigint";
inline constexpr std::string_view kCustomerColumns = "id bigint, region bigint";
inline constexpr std::uint32_t kOrders = 1'000'000;
inline constexpr std::uint32_t kCustomers = 100'000;
inline constexpr std::uint32_t kRegions = 100;

std::string_view name_of(View view);
std::string query_of(View view);

/// MurmurHash3's 32-bit finaliser.
constexpr std::uint32_t scramble(std::uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    return bits ^ bits >> 16;
}

struct OrderChange {
    /// The first `kOrders` fill the table. The rest insert and delete by turns.
    explicit OrderChange(std::uint32_t number)
        : diff(number < kOrders || number % 2 == 0 ? 1 : -1),
          id(number < kOrders ? number : (number - kOrders) / 2 + (diff > 0 ? kOrders : 0)),
          customer(scramble(2 * id) % kCustomers),
          amount(scramble(2 * id + 1) % 10'000) {}

    Diff diff;
    std::uint32_t id;
    Word customer, amount;
};

Blocks order_changes(std::uint32_t first, std::uint32_t count);
Blocks all_customers();

/// Stands for a row. A view's contents are checked by the sum of theirs, and so need not be kept.
constexpr std::uint64_t fingerprint(Word key, Word first, Word second = 0) {
    const std::uint64_t mixed = (key + 1) * 0x9e3779b97f4a7c15ULL + first * 0xc2b2ae3d27d4eb4fULL + second;
    return mixed * (mixed >> 29);
}
std::uint64_t fingerprint(const Blocks& changes);
/// Of the view after so many changes, worked out from scratch.
std::uint64_t expected_fingerprint(View view, std::uint32_t changes);

}  // namespace tideline::bench
