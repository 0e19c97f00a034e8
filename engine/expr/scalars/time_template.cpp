#include "expr/scalars/time_template.h"

#include "core/values/ascii.h"
#include "core/values/utf8.h"

namespace tideline::expr {
namespace {

struct TimeKeyword {
    std::string_view name;
    TimeField field;
    int width;
};

/// A keyword comes before any that it starts with.
constexpr auto kTimeKeywords = [] {
    using enum TimeField;
    return std::to_array<TimeKeyword>({{"A.D.", Era, 4},
                                       {"A.M.", Meridiem, 4},
                                       {"AD", Era, 2},
                                       {"AM", Meridiem, 2},
                                       {"B.C.", Era, 4},
                                       {"BC", Era, 2},
                                       {"CC", Century, 2},
                                       {"DAY", WeekdayName, 9},
                                       {"DDD", DayOfYear, 3},
                                       {"DD", Day, 2},
                                       {"DY", WeekdayName, 3},
                                       {"D", Weekday, 1},
                                       {"FF1", Fraction, 1},
                                       {"FF2", Fraction, 2},
                                       {"FF3", Fraction, 3},
                                       {"FF4", Fraction, 4},
                                       {"FF5", Fraction, 5},
                                       {"FF6", Fraction, 6},
                                       {"HH24", Hour24, 2},
                                       {"HH12", Hour12, 2},
                                       {"HH", Hour12, 2},
                                       {"IDDD", IsoDayOfYear, 3},
                                       {"ID", IsoWeekday, 1},
                                       {"IW", IsoWeek, 2},
                                       {"IYYY", IsoYear, 4},
                                       {"IYY", IsoYear, 3},
                                       {"IY", IsoYear, 2},
                                       {"I", IsoYear, 1},
                                       {"J", Julian, 1},
                                       {"MI", Minute, 2},
                                       {"MM", Month, 2},
                                       {"MONTH", MonthName, 9},
                                       {"MON", MonthName, 3},
                                       {"MS", Fraction, 3},
                                       {"OF", ZoneOffset, 3},
                                       {"P.M.", Meridiem, 4},
                                       {"PM", Meridiem, 2},
                                       {"Q", Quarter, 1},
                                       {"RM", RomanMonth, 4},
                                       {"SSSSS", SecondOfDay, 1},
                                       {"SSSS", SecondOfDay, 1},
                                       {"SS", Second, 2},
                                       {"TZH", ZoneHour, 2},
                                       {"TZM", ZoneMinute, 2},
                                       {"TZ", ZoneName, 3},
                                       {"US", Fraction, 6},
                                       {"WW", WeekOfYear, 2},
                                       {"W", WeekOfMonth, 1},
                                       {"Y,YYY", YearWithComma, 5},
                                       {"YYYY", Year, 4},
                                       {"YYY", Year, 3},
                                       {"YY", Year, 2},
                                       {"Y", Year, 1}});
}();

/// Takes a keyword that is all in one case; or, where it may be, capitalised.
std::string_view take_keyword(std::string_view& pattern, std::string_view name,
                              bool may_be_capitalised = false) {
    const std::string_view written = pattern.substr(0, name.size());
    if (!ascii::equal_ignoring_case(written, name)) return {};
    const std::size_t free = may_be_capitalised ? 1 : 0;
    if (written != name && std::ranges::any_of(written.substr(free), ascii::is_upper)) return {};
    pattern.remove_prefix(name.size());
    return written;
}

bool take_field(std::string_view& pattern, TimeTemplateItem& item) {
    for (const auto& [name, field, width] : kTimeKeywords) {
        item.text =
            take_keyword(pattern, name, field == TimeField::MonthName || field == TimeField::WeekdayName);
        if (item.text.empty()) continue;
        item.field = field;
        item.width = width;
        item.ordinal = take_keyword(pattern, "TH");
        return true;
    }
    return false;
}

std::vector<TimeTemplateItem> split_time_template(std::string_view pattern) {
    std::vector<TimeTemplateItem> items;
    for (bool quoted = false; !pattern.empty();) {
        TimeTemplateItem item{TimeField::Literal};
        if (!quoted) {
            item.padded = take_keyword(pattern, "FM").empty() && take_keyword(pattern, "TM").empty();
            take_keyword(pattern, "FX");
        }
        if (ascii::take(pattern, '"')) {
            quoted = !quoted;
            continue;
        }
        if (quoted || !take_field(pattern, item)) {
            if (pattern.starts_with("\\\"") || (quoted && pattern.size() > 1)) ascii::take(pattern, '\\');
            item.text = utf8::take(pattern);
        }
        if (!item.text.empty()) items.push_back(std::move(item));
    }
    return items;
}

}  // namespace

std::string TimeTemplateItem::styled(std::string_view word) const {
    std::string result(word);
    if (ascii::is_lower(text[0])) result = ascii::lowered(word);
    if (ascii::is_upper(text[1])) result = ascii::uppered(word);
    if (padded && !result.empty()) result.resize(width, ' ');
    return result;
}

const std::vector<TimeTemplateItem>& parse_time_template(std::string_view pattern) {
    static thread_local std::pair<std::string, std::vector<TimeTemplateItem>> last;
    if (last.first != pattern) last = {std::string(pattern), split_time_template(pattern)};
    return last.second;
}

std::string ordinal_suffix(std::string_view digits, std::string_view model) {
    constexpr std::array<std::string_view, 4> kSuffixes{"th", "st", "nd", "rd"};
    const bool teen = digits.size() > 1 && digits[digits.size() - 2] == '1';
    const std::string_view suffix =
        kSuffixes[!teen && digits.back() >= '1' && digits.back() <= '3' ? digits.back() - '0' : 0];
    return model == "TH" ? ascii::uppered(suffix) : std::string(suffix);
}

}  // namespace tideline::expr
