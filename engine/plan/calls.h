// Calls of aggregate and window functions, as a plan holds them.
#pragma once

#include <optional>

#include "core/rows/row_order.h"
#include "expr/function.h"

namespace tideline::plan {

struct Aggregate {
    const expr::AggregateFunction* function = nullptr;
    std::vector<std::uint32_t> arguments;
    std::optional<std::uint32_t> filter;
    bool distinct = false;
    std::vector<SortKey> order;

    bool operator==(const Aggregate&) const = default;
    /// Whether it needs only the number of its arguments and their total.
    bool is_linear() const {
        const std::string& name = function->name;
        return !distinct && order.empty() && (name == "sum" || name == "avg" || name == "count");
    }
};

enum class WindowFunction : std::uint8_t {
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    Ntile,
    Lag,   ///< Arguments: the value, the offset and the default.
    Lead,  ///< Likewise.
    FirstValue,
    LastValue,
    NthValue,
    Aggregate,
};

/// The name that SQL calls it by; empty for Aggregate.
std::string_view to_string(WindowFunction function);
std::optional<WindowFunction> window_function_named(std::string_view name);

struct FrameEdge {
    enum class Kind : std::uint8_t {
        Unbounded,
        Rows,    ///< `offset` rows from the current one; negative is earlier.
        Groups,  ///< Likewise in groups of peers. RANGE's CURRENT ROW is zero groups.
        Value,   ///< Where column `key` passes the current row's column `bound`.
    };

    Kind kind = Kind::Unbounded;
    Word offset = 0;
    std::uint32_t key = 0;
    std::uint32_t bound = 0;
    /// How far, in microseconds, the bounds can be out of the keys' order. A month before 30 March at noon
    /// is later than a month before 31 March at dawn.
    Word disorder = 0;

    bool operator==(const FrameEdge&) const = default;
};

struct Frame {
    enum class Exclusion : std::uint8_t { None, CurrentRow, Group, Ties };

    FrameEdge start, end;
    Exclusion exclusion = Exclusion::None;

    bool operator==(const Frame&) const = default;
};

struct WindowCall {
    WindowFunction function = WindowFunction::Aggregate;
    Aggregate call;  ///< Holds the arguments of the other functions too.
    Frame frame;
    std::optional<Word> fixed_offset;  ///< Of lag or lead, where it is a constant.

    bool operator==(const WindowCall&) const = default;
};

}  // namespace tideline::plan
