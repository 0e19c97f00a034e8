#include "core/values/times/time_unit.h"

#include <unordered_map>
#include <vector>

#include "core/values/ascii.h"

namespace tideline {

std::optional<TimeUnit> find_time_unit(std::string_view name) {
    static const auto units = [] {
        using enum TimeUnit;
        std::unordered_map<std::string_view, TimeUnit> all;
        const auto add = [&](TimeUnit unit, const std::vector<std::string_view>& names) {
            for (const std::string_view spelling : names) all.emplace(spelling, unit);
        };
        add(Microsecond, {"microsecond", "microseconds", "us", "usec", "usecs", "usecond", "useconds"});
        add(Millisecond, {"millisecond", "milliseconds", "ms", "msec", "msecs", "msecond", "mseconds"});
        add(Second, {"second", "seconds", "s", "sec", "secs"});
        add(Minute, {"minute", "minutes", "m", "min", "mins"});
        add(Hour, {"hour", "hours", "h", "hr", "hrs"});
        add(Day, {"day", "days", "d"});
        add(Week, {"week", "weeks", "w"});
        add(Month, {"month", "months", "mon", "mons"});
        add(Quarter, {"quarter", "qtr"});
        add(Year, {"year", "years", "y", "yr", "yrs"});
        add(Decade, {"decade", "decades", "dec", "decs"});
        add(Century, {"century", "centuries", "c", "cent"});
        add(Millennium, {"millennium", "millennia", "millenniums", "mil", "mils"});
        all.insert({{"timezone", Zone},
                    {"timezone_hour", ZoneHour},
                    {"timezone_minute", ZoneMinute},
                    {"epoch", Epoch},
                    {"dow", Weekday},
                    {"isodow", IsoWeekday},
                    {"doy", DayOfYear},
                    {"isoyear", IsoYear},
                    {"julian", Julian}});
        return all;
    }();
    const auto found = units.find(ascii::lowered(name));
    return found == units.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace tideline
