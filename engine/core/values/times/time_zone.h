// Time zones, from the system's tz database.
#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string>

#include "core/value.h"

namespace tideline {

class TimeZone {
public:
    explicit TimeZone(Word micros_east = 0) : offset_(micros_east) {}

    /// By full name or common abbreviation in any case, or as POSIX writes an offset, where "UTC+3"
    /// lies west of Greenwich.
    static std::optional<TimeZone> find(std::string_view name);
    /// Throws for a name that `find` does not know.
    static TimeZone named(std::string_view name);

    /// As PostgreSQL's TimeZone setting names it, where "CET" has a summer time. It lives for ever.
    static const TimeZone* of_setting(std::string_view name);
    /// The one that `LocalZone` has set for this thread, or else UTC.
    static const TimeZone& local();
    /// As the setting is shown: the zone's own spelling of its name, or else the name as given.
    static std::string spelling_of(std::string_view name);

    /// Microseconds east of Greenwich at an instant.
    Word offset_at(Word utc) const;
    /// The same for a wall-clock time. One that is skipped or repeated counts as standard time.
    Word offset_at_local(Word local) const;
    std::string abbreviation_at(Word utc) const;

    /// A word has room past the timestamps' range, so only an offset of many days can fail. Infinities stay.
    Word to_wall_clock(Word utc) const;
    Word from_wall_clock(Word local) const;

private:
    static std::optional<TimeZone> installed(const std::string& lowered_name);

    /// That of the rules while they use the abbreviation, and otherwise its usual one.
    Word abbreviated_offset(absl::Time instant) const;

    std::string abbreviation_ = "UTC";
    Word offset_;
    std::optional<absl::TimeZone> rules_;
    bool is_abbreviation_ = false;
};

}  // namespace tideline
