// What relations and their columns say of the time at which each row's event happened.
#pragma once

#include <map>

#include "expr/expr.h"

namespace tideline::catalog {

/// These follow a relation's name in those of the relations that come with its watermark.
inline constexpr std::string_view kLateSuffix = "_late";
inline constexpr std::string_view kWatermarkSuffix = "_watermark";

/// Cut short, if that is needed to make room for the suffix.
std::string companion_name(std::string_view relation, std::string_view suffix);

/// How many of a time's own units make a millisecond. An integer counts Unix milliseconds.
inline Word ticks_per_ms(const Type& time) {
    return time.has_date() ? 1000 : 1;
}

/// The type of the watermarks and windows of a column. Nothing unless the column can be a time.
inline std::optional<Type> event_time_type(const Type& column) {
    if (column.is_integer()) return Type(TypeId::BigInt);
    if (column.is(TypeId::Date)) return Type(TypeId::Timestamp);
    return column.is(TypeId::Timestamp) || column.is(TypeId::TimestampTz)
               ? std::optional(column.without_modifiers())
               : std::nullopt;
}

/// The columns of `NAME_watermark`.
inline Schema watermark_columns(const Type& time) {
    return {{"watermark", time}, {"forgotten_through", time}, {"held_by", TypeId::Text}};
}

/// What a table or a source declares.
struct EventTime {
    bool is_declared() const { return time || forgets(); }
    bool forgets() const { return retention > 0; }
    bool forgets_by_arrival() const { return forgets() && !column; }
    /// The retention, in the unit of `time`.
    Word retained_ticks() const {
        return static_cast<Word>(retention) * (column ? ticks_per_ms(time->type) : 1);
    }

    std::optional<std::uint32_t> column{};
    expr::ExprPtr time{};       ///< That column in its `event_time_type`, or the constant of TIMESTAMP BY.
    expr::ExprPtr watermark{};  ///< What each row raises the watermark to. Null if none is declared.
    std::string watermark_clause{};
    bool is_timeline = false;  ///< TIMESTAMP BY
    Time retention = 0;        ///< RETAIN ROWS, in milliseconds.
    Time idle_timeout = 0;

    // The relations that come with it. Only one with a `column` has the second.
    std::optional<ObjectId> late_rows{};
    std::optional<ObjectId> watermarks{};
};

/// A column that has event times, or the bounds of windows over them, as far as a query can tell.
struct TimeColumn {
    enum class Role : std::uint8_t { Event, WindowStart, WindowEnd };

    bool is_window() const { return role != Role::Event; }
    bool is_session() const { return is_window() && window_size == 0; }
    /// Whether anything tells how far its times are complete.
    bool has_progress() const { return !watermarks.empty(); }
    /// Makes it stand for the rows of both.
    void merge(const TimeColumn& other) {
        for (const ObjectId id : other.watermarks) {
            if (std::ranges::count(watermarks, id) == 0) watermarks.push_back(id);
        }
        is_timeline &= other.is_timeline;
        if (retention == 0 || (other.retention > 0 && other.retention < retention))
            retention = other.retention;
    }

    Role role = Role::Event;
    /// The relations that hold the watermarks of all that its rows come from. None unless each has one.
    std::vector<ObjectId> watermarks{};
    bool is_timeline = false;
    // These are in the column's own unit.
    Word retention = 0;    ///< The shortest, among those that forget.
    Word window_size = 0;  ///< Zero for a session.
};

/// By place.
using TimeColumns = std::map<std::uint32_t, TimeColumn>;

}  // namespace tideline::catalog
