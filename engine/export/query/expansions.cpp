#include "export/query/expansions.h"

#include "core/spelling.h"
#include "core/values/ascii.h"
#include "core/values/times/calendar.h"
#include "export/query/syntax.h"
#include "expr/scalars/time_template.h"

namespace tideline::exporting {

namespace {

using expr::TimeField;
using expr::TimeTemplateItem;

constexpr std::string_view kMonthsInAll = "extract(year FROM $1) * 12 + extract(month FROM $1)";

/// A date has no hours to ask for.
Written with_time_of_day(const Written& time) {
    if (!time.type.is(TypeId::Date)) return time;
    return {fmt::format("CAST({} AS timestamp)", time.text), TypeId::Timestamp};
}

std::string difference_by(std::string_view measure, const Written& from, const Written& to) {
    return fmt::format("(({}) - ({}))", apply_spelling(measure, std::array{with_time_of_day(to)}),
                       apply_spelling(measure, std::array{with_time_of_day(from)}));
}

std::string expanded_datediff(std::string unit, const Written& from, const Written& to) {
    if (unit.ends_with('s')) unit.pop_back();
    const std::map<std::string, Word> seconds{
        {"second", 1}, {"minute", 60}, {"hour", 3600}, {"day", 86'400}, {"week", 604'800}};
    const std::map<std::string, std::string_view> periods{
        {"month", kMonthsInAll},
        {"quarter", "extract(year FROM $1) * 4 + extract(quarter FROM $1)"},
        {"year", "extract(year FROM $1)"}};
    if (!from.type.has_date() || from.type.id != to.type.id) return {};
    if (periods.contains(unit))
        return fmt::format("CAST({} AS bigint)", difference_by(periods.at(unit), from, to));
    if (!seconds.contains(unit)) return {};
    return fmt::format("(CAST(trunc({}) AS bigint) / {})", difference_by("extract(epoch FROM $1)", from, to),
                       seconds.at(unit));
}

/// `format` writes a boolean as one letter, where its cast gives a word.
std::string_view spelling_as_text(const Type& type) {
    if (type.is(TypeId::Boolean)) return "CASE WHEN $1 THEN 't' WHEN NOT $1 THEN 'f' END";
    return type.is_string() ? "$1" : "CAST($1 AS text)";
}

/// Only `%s`, `%1$s` and `%%` have a match in `concat`.
std::string expanded_format(std::string_view pattern, std::span<const Written> values) {
    std::vector<std::string> parts;
    for (std::size_t next = 0; !pattern.empty();) {
        if (!ascii::take(pattern, '%')) {
            parts.push_back(quote_literal(ascii::take_while(pattern, [](char c) { return c != '%'; })));
            continue;
        }
        if (ascii::take(pattern, '%')) {
            parts.emplace_back("'%'");
            continue;
        }
        if (const std::string_view place = ascii::take_while(pattern, ascii::is_digit); !place.empty()) {
            if (!ascii::take(pattern, '$')) return {};
            next = static_cast<std::size_t>(ascii::saturating_value(place) - 1);
        }
        if (!ascii::take(pattern, 's') || next >= values.size()) return {};
        const auto value = values.subspan(next++, 1);
        parts.push_back(apply_spelling(spelling_as_text(value.front().type), value));
    }
    return parts.empty() ? "''" : "concat(" + joined(parts) + ")";
}

/// Whether every target's own `to_char` has it.
bool is_plain(const TimeTemplateItem& item) {
    if (item.field == TimeField::Literal) return is_among(item.text, {"-", "/", ":", ".", ",", " "});
    return item.padded && item.ordinal.empty() &&
           is_among(ascii::uppered(item.text),
                    {"YYYY", "YY", "MM", "DD", "HH24", "HH12", "MI", "SS", "MS", "US"});
}

/// Empty for a field that has no spelling here.
std::string_view number_in(const TimeTemplateItem& item) {
    switch (item.field) {
        using enum TimeField;
        case Year: return item.width == 4 ? "extract(year FROM $1)" : "";
        // A week belongs to the year that has its Thursday.
        case IsoYear:
            return item.width == 4 ? "extract(year FROM date_trunc('week', $1) + interval '3 days')" : "";
        case Quarter: return "extract(quarter FROM $1)";
        case Month: return "extract(month FROM $1)";
        case IsoWeek: return "extract(week FROM $1)";
        case Day: return "extract(day FROM $1)";
        case DayOfYear: return "extract(doy FROM $1)";
        case Weekday: return "extract(dow FROM $1) + 1";
        case IsoWeekday: return "extract(isodow FROM $1)";
        case Hour24: return "extract(hour FROM $1)";
        case Hour12: return "(extract(hour FROM $1) + 11) % 12 + 1";
        case Minute: return "extract(minute FROM $1)";
        default: return {};
    }
}

std::string word_among(std::span<const std::string_view> words, std::string_view place,
                       const TimeTemplateItem& item) {
    std::string choice = fmt::format("CASE {}", place);
    for (std::size_t i = 0; i < words.size(); ++i)
        choice += fmt::format(" WHEN {} THEN '{}'", i, item.styled(words[i].substr(0, item.width)));
    return choice + " END";
}

/// A spelling, in which `$1` is the time. Words are chosen by number, so the target's locale has no say.
std::string spelling_of(const TimeTemplateItem& item) {
    if (is_plain(item)) return fmt::format("to_char($1, '{}')", ascii::uppered(item.text));
    if (item.field == TimeField::MonthName)
        return word_among(kMonthNames, "CAST(extract(month FROM $1) AS integer) - 1", item);
    if (item.field == TimeField::WeekdayName)
        return word_among(kWeekdayNames, "CAST(extract(dow FROM $1) AS integer)", item);
    if (item.field == TimeField::Meridiem && item.width == 2) {
        return word_among(std::to_array<std::string_view>({"AM", "PM"}),
                          "CAST(extract(hour FROM $1) AS integer) / 12", item);
    }
    const std::string_view number = number_in(item);
    if (number.empty() || !item.ordinal.empty()) return {};
    const std::string digits = fmt::format("CAST(CAST({} AS integer) AS text)", number);
    return item.padded && item.width > 1 ? fmt::format("lpad({}, {}, '0')", digits, item.width) : digits;
}

std::string expanded_to_char(const Written& time, std::string_view pattern) {
    const std::vector<TimeTemplateItem>& items = expr::parse_time_template(pattern);
    if (!time.type.has_date() || std::ranges::all_of(items, is_plain)) return {};
    std::vector<std::string> parts;
    std::string words;
    for (const TimeTemplateItem& item : items) {
        if (item.field == TimeField::Literal) {
            words += item.text;
            continue;
        }
        if (!words.empty()) parts.push_back(quote_literal(std::exchange(words, {})));
        const std::string spelling = spelling_of(item);
        if (spelling.empty()) return {};
        parts.push_back(apply_spelling(spelling, std::array{with_time_of_day(time)}));
    }
    // With no field, nothing would be NULL when the time is.
    if (parts.empty()) return {};
    if (!words.empty()) parts.push_back(quote_literal(words));
    return "(" + joined(parts, " || ") + ")";
}

}  // namespace

std::string expanded_call(std::string_view name, std::span<const Written> arguments) {
    const auto is_given = [&](std::size_t place) { return arguments[place].constant.has_value(); };
    if (name == "format" && is_given(0)) return expanded_format(*arguments[0].constant, arguments.subspan(1));
    if (name == "to_char" && is_given(1)) return expanded_to_char(arguments[0], *arguments[1].constant);
    if (name == "datediff" && is_given(0))
        return expanded_datediff(ascii::lowered(*arguments[0].constant), arguments[1], arguments[2]);
    return {};
}

std::string field_of_age(std::string_view field, std::span<const Written> times) {
    if (!is_among(field, {"year", "month"}) || times.size() != 2) return {};
    const std::array both{with_time_of_day(times[0]), with_time_of_day(times[1])};
    // The last month counts only if it is whole.
    const std::string unfinished = apply_spelling(
        "CASE WHEN $1 > $2 AND to_char($1, 'DD HH24:MI:SS.US') < to_char($2, 'DD HH24:MI:SS.US') THEN 1 "
        "WHEN $1 < $2 AND to_char($1, 'DD HH24:MI:SS.US') > to_char($2, 'DD HH24:MI:SS.US') THEN -1 ELSE 0 "
        "END",
        both);
    return fmt::format("(CAST({} AS integer) - {}) {} 12", difference_by(kMonthsInAll, both[1], both[0]),
                       unfinished, field == "year" ? '/' : '%');
}

}  // namespace tideline::exporting
