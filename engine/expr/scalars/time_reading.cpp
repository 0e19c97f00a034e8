// to_date and to_timestamp, which read text by a template.
#include "core/values/ascii.h"
#include "core/values/times/datetime.h"
#include "core/values/times/time_zone.h"
#include "core/values/utf8.h"
#include "expr/library.h"
#include "expr/lift.h"
#include "expr/scalars/time_template.h"

namespace tideline::expr {
namespace {

class TemplateTimeReader {
public:
    TemplateTimeReader(Text text, Text pattern) : text_(text), rest_(text) {
        const std::vector<TimeTemplateItem>& items = parse_time_template(pattern);
        for (std::size_t i = 0; i < items.size() && !rest_.empty(); ++i) {
            const TimeTemplateItem& item = items[i];
            if (item.field == TimeField::Literal) {
                skip_literal(item.text);
                continue;
            }
            ascii::take_while(rest_, ascii::is_space);
            if (item.is_number()) {
                const bool digits_follow = i + 1 < items.size() && (items[i + 1].is_number() ||
                                                                    ascii::is_digit(items[i + 1].text[0]));
                read_number(item, digits_follow && item.padded && item.ordinal.empty());
            } else {
                read_word(item);
            }
            after_minus_ = false;
            spare_spaces_ = ascii::take_while(rest_, ascii::is_space).size();
        }
    }

    Word days() const {
        using enum TimeField;
        if (has(Julian)) return get(Julian) - kJulianEpoch;
        const bool iso = has(IsoYear) || has(IsoWeek) || has(IsoWeekday) || has(IsoDayOfYear);
        if (iso && (has(Year) || has(Month) || has(Day) || has(DayOfYear) || has(WeekOfYear))) {
            throw Error(sqlstate::kInvalidDatetimeFormat, "invalid combination of date conventions")
                .with_hint("Do not mix Gregorian and ISO week date conventions in a formatting template.");
        }
        Word year = get(iso ? IsoYear : Year);
        if (has(Century) && (!has(Year) || short_year_))
            year = (get(Century) - 1) * 100 + (has(Year) ? (year + 99) % 100 + 1 : 1);
        if (get(Era) == 1) year = -year;
        if (year < 0) ++year;
        if (iso)
            return tideline::IsoWeek{year, get(IsoWeek, 1)}.monday() + get(IsoWeekday, get(IsoDayOfYear, 1)) -
                   1;

        const Word year_day = has(WeekOfYear) ? get(WeekOfYear) * 7 - 6 : get(DayOfYear);
        const Word day = has(WeekOfMonth) ? get(WeekOfMonth) * 7 - 6 : get(Day);
        const CivilDate date{year, get(Month) == 0 ? 1 : get(Month), day == 0 ? 1 : day};
        if (!date.is_valid() || year_day < 0 || year_day > day_of_year(CivilDate{year, 12, 31}.days()))
            throw out_of_range();
        return year_day != 0 && !has(Month) ? date.days() + year_day - 1 : date.days();
    }

    /// Since the start of the day in UTC.
    Word micros() const {
        using enum TimeField;
        ClockTime time = ClockTime::of(get(SecondOfDay) * kMicrosPerSecond);
        time = {get(Hour24, get(Hour12, time.hour)), get(Minute, time.minute), get(Second, time.second),
                get(Fraction)};
        if (has(Hour12) || has(Meridiem)) {
            if (time.hour < 1 || time.hour > 12) {
                throw Error(sqlstate::kInvalidDatetimeFormat, "hour \"{}\" is invalid for the 12-hour clock",
                            time.hour)
                    .with_hint("Use the 24-hour clock, or give an hour between 1 and 12.");
            }
            time.hour = time.hour % 12 + get(Meridiem) * 12;
        }
        const auto within = [](Word value, Word end) { return value >= 0 && value < end; };
        if (!within(time.hour, 24) || !within(time.minute, 60) || !within(time.second, 60) ||
            !within(time.micro, kMicrosPerSecond))
            throw out_of_range();
        if (!within(get(ZoneHour), 16) || !within(get(ZoneMinute), 60)) {
            throw Error(sqlstate::kInvalidTimeZoneDisplacement, "time zone displacement out of range: \"{}\"",
                        text_);
        }
        const Word offset = (get(ZoneHour) * 60 + get(ZoneMinute)) * (west_ ? -1 : 1);
        return ((time.hour * 60 + time.minute - offset) * 60 + time.second) * kMicrosPerSecond + time.micro;
    }

    int fraction_digits() const { return fraction_digits_; }
    bool has_zone() const { return has(TimeField::ZoneHour) || has(TimeField::ZoneMinute); }

private:
    bool has(TimeField field) const { return fields_.contains(field); }
    Word get(TimeField field, Word otherwise = 0) const { return has(field) ? fields_.at(field) : otherwise; }

    void set(TimeField field, Word value, const TimeTemplateItem& item) {
        if (fields_.try_emplace(field, value).first->second == value) return;
        throw Error(sqlstate::kInvalidDatetimeFormat,
                    "conflicting values for \"{}\" field in formatting string", item.text);
    }

    Error out_of_range() const {
        return Error(sqlstate::kDatetimeOverflow, "date/time field value out of range: \"{}\"", text_);
    }
    static Error invalid_value(Text value, const TimeTemplateItem& item) {
        return Error(sqlstate::kInvalidDatetimeFormat, R"(invalid value "{}" for "{}")", value, item.text);
    }

    /// A separator matches any separator or none. Any other character matches any character, unless
    /// spaces that were skipped have already taken its place.
    void skip_literal(Text literal) {
        const auto separates = [](char c) { return c > 0 && !ascii::is_letter(c) && !ascii::is_digit(c); };
        const bool skips = separates(literal.front()) ? separates(rest_.front()) : spare_spaces_ == 0;
        after_minus_ = skips && utf8::take(rest_) == "-";
        if (!skips && spare_spaces_ > 0) --spare_spaces_;
    }

    void read_number(const TimeTemplateItem& item, bool fixed_width) {
        if (item.field == TimeField::ZoneHour) west_ = ascii::take_sign(rest_) || after_minus_;
        if (fixed_width && std::ssize(rest_) < item.width) {
            throw Error(sqlstate::kInvalidDatetimeFormat,
                        "source string too short for \"{}\" formatting field", item.text);
        }
        const Text available = fixed_width ? rest_.substr(0, item.width) : rest_;
        Text unread = available;
        const bool negative = ascii::take_sign(unread);
        std::string digits(ascii::take_while(unread, ascii::is_digit));
        if (item.field == TimeField::YearWithComma && ascii::take(unread, ','))
            digits += ascii::take_while(unread, ascii::is_digit);
        if (digits.empty() || (fixed_width && !unread.empty()))
            throw invalid_value(utf8::prefix(available, item.width), item);
        rest_.remove_prefix(available.size() - unread.size());
        if (!item.ordinal.empty()) rest_.remove_prefix(utf8::prefix(rest_, 2).size());

        if (item.field == TimeField::Fraction) {
            // More than three digits of MS count whole seconds too, which is out of range.
            const bool is_milliseconds = ascii::equal_ignoring_case(item.text, "ms");
            digits.resize(std::max<std::size_t>(digits.size() + (is_milliseconds ? 3 : 0), 6), '0');
            if (!is_milliseconds) fraction_digits_ = item.width;
        }
        Word value = ascii::saturating_value(digits) * (negative ? -1 : 1);
        if (!fits_integer(TypeId::Integer, value))
            throw Error(sqlstate::kDatetimeOverflow, "value for \"{}\" in source string is out of range",
                        item.text);
        if ((item.field == TimeField::Year || item.field == TimeField::IsoYear) && item.width < 4 &&
            digits.size() < 4) {
            value = nearest_to_2020(value);
            short_year_ = true;
        }
        set(item.field == TimeField::YearWithComma ? TimeField::Year : item.field, value, item);
    }

    static Word nearest_to_2020(Word year) {
        if (year < 70 || (year >= 100 && year < 520)) return year + 2000;
        return year + (year < 100 ? 1900 : 1000);
    }

    /// The place in `names` of the longest that comes next.
    Word take_name(std::span<const Text> names, const TimeTemplateItem& item) {
        std::pair<std::size_t, Word> best;
        for (Word i = 0; i < std::ssize(names); ++i) {
            const Text name = names[i].substr(0, item.width);
            if (ascii::equal_ignoring_case(rest_.substr(0, name.size()), name))
                best = std::max(best, {name.size(), i});
        }
        if (best.first == 0)
            throw invalid_value(ascii::take_while(rest_, [](char c) { return !ascii::is_space(c); }), item);
        rest_.remove_prefix(best.first);
        return best.second;
    }

    void read_word(const TimeTemplateItem& item) {
        using Pair = std::array<Text, 2>;
        const bool dotted = item.width == 4;
        switch (item.field) {
            case TimeField::Meridiem:
                set(item.field, take_name(dotted ? Pair{"A.M.", "P.M."} : Pair{"AM", "PM"}, item), item);
                break;
            case TimeField::Era:
                set(item.field, take_name(dotted ? Pair{"A.D.", "B.C."} : Pair{"AD", "BC"}, item), item);
                break;
            case TimeField::MonthName: set(TimeField::Month, take_name(kMonthNames, item) + 1, item); break;
            case TimeField::RomanMonth: set(TimeField::Month, take_name(kRomanMonths, item) + 1, item); break;
            case TimeField::WeekdayName: take_name(kWeekdayNames, item); break;
            default:
                throw Error(sqlstate::kFeatureNotSupported,
                            "formatting field \"{}\" is only supported in to_char", item.text);
        }
    }

    Text text_;
    Text rest_;
    std::map<TimeField, Word> fields_;
    std::size_t spare_spaces_ = 0;
    bool short_year_ = false;
    int fraction_digits_ = 6;
    bool after_minus_ = false;  ///< The last separator may turn out to be a zone's sign.
    bool west_ = false;
};

Word read_date(Text text, Text pattern) {
    const TemplateTimeReader reader(text, pattern);
    reader.micros();  // A time is ignored, but must be valid.
    if (!is_valid_date(reader.days()))
        throw Error(sqlstate::kDatetimeOverflow, "date out of range: \"{}\"", text);
    return reader.days();
}

Word read_timestamp(Text text, Text pattern) {
    const TemplateTimeReader reader(text, pattern);
    const Word written = checked_timestamp(Int128{reader.days()} * kMicrosPerDay +
                                           round_micros(reader.micros(), reader.fraction_digits()));
    return reader.has_zone() ? written : TimeZone::local().from_wall_clock(written);
}

}  // namespace

void add_time_reading(Registry& r) {
    r.partial("to_date(text, text) -> date", lift<read_date>(),
              "Reads a date by a template such as `DD Mon YYYY`.");
    r.partial("to_timestamp(text, text) -> timestamptz", lift<read_timestamp>(),
              "Reads a moment by a template such as `YYYY-MM-DD HH24:MI`.");
}

}  // namespace tideline::expr
