// The figures that the shell puts under a result.
#pragma once

#include <fmt/format.h>

#include <chrono>

namespace tideline::cli {

inline std::string count_of_rows(std::int64_t rows, std::int64_t shown) {
    if (shown < rows) return fmt::format("the first {} of {} rows", shown, rows);
    return fmt::format("{} row{}", rows, rows == 1 ? "" : "s");
}

inline std::string time_taken(std::chrono::duration<double> elapsed) {
    const double seconds = elapsed.count();
    return seconds < 1 ? fmt::format("{:.1f} ms", seconds * 1000) : fmt::format("{:.2f} s", seconds);
}

}  // namespace tideline::cli
