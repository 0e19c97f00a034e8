// Event times as Unix milliseconds, whichever type their column has.
#pragma once

#include <QString>

#include "tideline/overview.h"

namespace tideline::widgets {

bool is_dated_type(std::string_view type);
bool is_integer_type(std::string_view type);
/// Whether the text of a date or a timestamp names a whole day.
bool is_midnight(std::string_view text);
/// Whether a number is likely to count Unix milliseconds: from 1973 to 2128.
bool is_plausible_date(double number);
/// Empty if the object has no such column.
std::string column_type(const api::Object& object, const std::string& column);

/// SQL for a column's milliseconds. They are floating point, since a time may be infinite.
std::string milliseconds_sql(const std::string& column, std::string_view type);
/// A value that such SQL gave. NULL is NaN.
double parse_milliseconds(const std::optional<std::string>& text);
/// From the text of a timestamp, a date or a number.
std::optional<double> parse_event_time(QString text);

}  // namespace tideline::widgets
