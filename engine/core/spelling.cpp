#include "core/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

#include "core/values/ascii.h"

namespace tideline {
namespace {

std::string enclose(std::string_view text, char quote) {
    std::string quoted(1, quote);
    for (const char letter : text) quoted.append(letter == quote ? 2 : 1, letter);
    return quoted + quote;
}

/// Insertions, deletions, substitutions and swaps of neighbours, ignoring ASCII case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    const auto same = [&](std::size_t i, std::size_t j) {
        return ascii::to_lower(a[i]) == ascii::to_lower(b[j]);
    };
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> previous(b.size() + 1);
    std::vector<std::size_t> current(b.size() + 1);
    std::iota(previous.begin(), previous.end(), 0);
    for (std::size_t i = 0; i < a.size(); ++i) {
        current[0] = i + 1;
        for (std::size_t j = 0; j < b.size(); ++j) {
            current[j + 1] =
                std::min({previous[j + 1] + 1, current[j] + 1, previous[j] + (same(i, j) ? 0 : 1)});
            if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) {
                current[j + 1] = std::min(current[j + 1], older[j - 1] + 1);
            }
        }
        older.swap(previous);
        previous.swap(current);
    }
    return previous.back();
}

}  // namespace

std::string quote_identifier(std::string_view name) {
    return enclose(name, '"');
}

std::string quote_literal(std::string_view text) {
    return enclose(text, '\'');
}

std::string suggest_near_misses(std::string_view wrong, std::span<const std::string> candidates) {
    constexpr std::size_t kMostSuggestions = 3;
    std::size_t best = std::min<std::size_t>((wrong.size() + 1) / 3, 3);
    std::set<std::string> nearest;
    for (const std::string& candidate : candidates) {
        if (candidate.size() + best < wrong.size() || wrong.size() + best < candidate.size()) continue;
        const std::size_t distance = edit_distance(wrong, candidate);
        if (distance > best || candidate == wrong) continue;
        if (distance < best) nearest.clear();
        best = distance;
        if (nearest.size() < kMostSuggestions) nearest.insert(quote_identifier(candidate));
    }
    return nearest.empty() ? "" : fmt::format("Did you mean {}?", fmt::join(nearest, " or "));
}

}  // namespace tideline
