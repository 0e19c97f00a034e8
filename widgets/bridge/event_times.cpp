#include "bridge/event_times.h"

#include <QDateTime>
#include <QRegularExpression>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "tideline/tideline.h"

namespace tideline::widgets {

bool is_dated_type(std::string_view type) {
    return type == "date" || (type.starts_with("timestamp") && !type.ends_with("[]"));
}

bool is_integer_type(std::string_view type) {
    return type == "bigint" || type == "integer" || type == "smallint";
}

bool is_midnight(std::string_view text) {
    const std::string_view time = text.substr(std::min(text.find(' '), text.size()));
    return time.empty() || time == " 00:00:00" || time == " 00:00:00+00";
}

bool is_plausible_date(double number) {
    return number >= 1e11 && number < 5e12;
}

std::string column_type(const api::Object& object, const std::string& column) {
    const auto found = std::ranges::find(object.columns, column, &std::pair<std::string, std::string>::first);
    return found == object.columns.end() ? "" : found->second;
}

std::string milliseconds_sql(const std::string& column, std::string_view type) {
    const std::string name = api::quote_identifier(column);
    if (!is_dated_type(type)) return name + "::float8";
    return "round(date_part('epoch', " + name + (type == "date" ? "::timestamp" : "") + ") * 1000)";
}

double parse_milliseconds(const std::optional<std::string>& text) {
    double milliseconds = NAN;
    if (text) std::from_chars(text->data(), text->data() + text->size(), milliseconds);
    return milliseconds;
}

std::optional<double> parse_event_time(QString text) {
    if (text.endsWith("infinity")) return text.startsWith('-') ? -HUGE_VAL : HUGE_VAL;
    bool is_number = false;
    if (const double number = text.toDouble(&is_number); is_number) return number;
    if (!text.replace(' ', 'T').contains('T')) text += "T00:00:00";
    static const QRegularExpression offset("T.*[+-]");
    const QDateTime moment =
        QDateTime::fromString(text.contains(offset) ? text : text + 'Z', Qt::ISODateWithMs);
    return moment.isValid() ? std::optional(static_cast<double>(moment.toMSecsSinceEpoch())) : std::nullopt;
}

}  // namespace tideline::widgets
