// to_char for timestamps and intervals.
#include "core/values/ascii.h"
#include "core/values/times/datetime.h"
#include "core/values/times/time_zone.h"
#include "expr/library.h"
#include "expr/lift.h"
#include "expr/scalars/time_template.h"

namespace tideline::expr {
namespace {

class TimeWriter {
public:
    TimeWriter(Word timestamp, bool zoned)
        : offset_(TimeZone::local().offset_at(timestamp)),
          zone_name_(zoned ? TimeZone::local().abbreviation_at(timestamp) : ""),
          days_(day_of(timestamp + offset_)),
          date_(CivilDate::of(*days_)),
          time_(ClockTime::of(time_of_day(timestamp + offset_))) {}
    explicit TimeWriter(Interval x)
        : date_{x.months / 12, x.months % 12, x.days}, time_(ClockTime::of(x.micros)) {}

    std::optional<std::string> write(Text pattern) const {
        if (pattern.empty()) return std::nullopt;
        std::string out;
        for (const TimeTemplateItem& item : parse_time_template(pattern)) {
            if (item.field == TimeField::Literal) {
                out += item.text;
            } else if (item.field == TimeField::ZoneName || item.field == TimeField::ZoneOffset) {
                out += zone(item);
            } else {
                out += item.is_number() ? digits(item) : item.styled(word(item));
            }
        }
        return out;
    }

private:
    /// For the fields that only a calendar date has.
    Word days() const {
        if (days_) return *days_;
        throw Error(sqlstate::kInvalidDatetimeFormat, "invalid format specification for an interval value")
            .with_hint("Intervals are not tied to specific calendar dates.");
    }

    Word year() const { return days_ ? date_.year_of_era() : date_.year; }
    Word year_day() const {
        return days_ ? day_of_year(*days_) : (date_.year * 12 + date_.month) * 30 + date_.day;
    }

    Word number(const TimeTemplateItem& item) const {
        const auto power_of_ten = [](int exponent) {
            return static_cast<Word>(BigInt::power_of_ten(exponent).small());
        };
        const auto last_digits = [&](Word value) {
            return item.width < 4 ? value % power_of_ten(item.width) : value;
        };
        switch (item.field) {
            case TimeField::Hour12: return time_.hour % 12 == 0 ? 12 : time_.hour % 12;
            case TimeField::Hour24: return time_.hour;
            case TimeField::Minute: return time_.minute;
            case TimeField::Second: return time_.second;
            case TimeField::Fraction: return time_.micro / power_of_ten(6 - item.width);
            case TimeField::SecondOfDay: return (time_.hour * 60 + time_.minute) * 60 + time_.second;
            case TimeField::Year:
            case TimeField::YearWithComma: return last_digits(year());
            case TimeField::IsoYear: return last_digits(CivilDate{IsoWeek::of(days()).year}.year_of_era());
            case TimeField::Century:
                return days_ ? ((year() - 1) / 100 + 1) * (date_.year > 0 ? 1 : -1) : year() / 100;
            case TimeField::Quarter: return (date_.month + 2) / 3;
            case TimeField::Month: return date_.month;
            case TimeField::WeekOfMonth: return (date_.day - 1) / 7 + 1;
            case TimeField::WeekOfYear: return (year_day() - 1) / 7 + 1;
            case TimeField::IsoWeek: return IsoWeek::of(days()).week;
            case TimeField::Day: return date_.day;
            case TimeField::DayOfYear: return year_day();
            case TimeField::IsoDayOfYear: return (IsoWeek::of(days()).week - 1) * 7 + iso_weekday(days());
            case TimeField::Weekday: return weekday(days()) + 1;
            case TimeField::IsoWeekday: return iso_weekday(days());
            case TimeField::Julian: return days() + kJulianEpoch;
            case TimeField::ZoneHour: return std::abs(offset_) / kMicrosPerHour;
            default: return std::abs(offset_) / kMicrosPerMinute % 60;
        }
    }

    std::string digits(const TimeTemplateItem& item) const {
        const Word value = number(item);
        // A minus sign takes a digit's place only in these.
        const bool signless_width = item.field != TimeField::Day && item.field != TimeField::DayOfYear &&
                                    item.field != TimeField::Fraction;
        const int width = item.padded || item.field == TimeField::Fraction
                              ? item.width + (value < 0 && signless_width ? 1 : 0)
                              : 1;
        std::string text = item.field == TimeField::YearWithComma
                               ? fmt::format("{},{:03}", value / 1000, value % 1000)
                               : fmt::format("{:0{}}", value, width);
        if (item.field == TimeField::ZoneHour) text.insert(0, offset_ < 0 ? "-" : "+");
        return item.ordinal.empty() ? text : text + ordinal_suffix(text, item.ordinal);
    }

    std::string zone(const TimeTemplateItem& item) const {
        days();  // An interval has none.
        if (item.field == TimeField::ZoneName)
            return item.text == "tz" ? ascii::lowered(zone_name_) : zone_name_;
        std::string text = format_offset(offset_ - offset_ % kMicrosPerMinute);
        if (!item.padded && text[1] == '0') text.erase(1, 1);
        return text;
    }

    Text word(const TimeTemplateItem& item) const {
        const bool dotted = item.width == 4;
        if (item.field == TimeField::Meridiem)
            return std::array{"AM", "PM", "A.M.", "P.M."}[dotted * 2 + (time_.hour % 24 >= 12)];
        if (item.field == TimeField::RomanMonth)
            return date_.month == 0 && date_.year == 0 ? "" : kRomanMonths[floor_modulo(date_.month - 1, 12)];
        const Word day = days();
        switch (item.field) {
            case TimeField::Era:
                return std::array{"AD", "BC", "A.D.", "B.C."}[dotted * 2 + (date_.year <= 0)];
            case TimeField::MonthName: return kMonthNames[date_.month - 1].substr(0, item.width);
            default: return kWeekdayNames[weekday(day)].substr(0, item.width);
        }
    }

    Word offset_ = 0;
    std::string zone_name_;
    std::optional<Word> days_;
    CivilDate date_;
    ClockTime time_;
};

std::optional<std::string> write_timestamp(Any timestamp, Text pattern) {
    if (!is_finite_time(timestamp.value.word)) return std::nullopt;
    return TimeWriter(timestamp.value.word, timestamp.type.is(TypeId::TimestampTz)).write(pattern);
}

}  // namespace

void add_time_writing(Registry& r) {
    r.total("to_char(T, text) -> text for timestamp timestamptz", lift<write_timestamp>(),
            "Writes a time by a template such as `YYYY-MM-DD HH24:MI`.");
    r.partial("to_char(interval, text) -> text",
              lift([](Interval x, Text pattern) { return TimeWriter(x).write(pattern); }));
}

}  // namespace tideline::expr
