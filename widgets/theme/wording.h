// How the window writes times, amounts and users' own text.
#pragma once

#include <QStringList>

#include "tideline/results.h"

namespace tideline::widgets {

/// "12:00:38.400", in UTC like the data, and with its date if it is half a day or more from now; or a plain
/// number, on a timeline that has no clock.
QString format_time(api::Time time, bool unix_milliseconds);
/// "2001-01-16 12:41", with seconds and milliseconds only if it has any.
QString format_date_time(double unix_milliseconds);
/// As a time, unless the column is an integer that is too small to be a date.
QString format_event_time(double milliseconds, bool is_integer);
QString format_watermark(const api::Object& relation);
/// "20 ms", "11.9 s", "3 min", "2.5 h" or "3.0 days".
QString format_duration(std::uint64_t milliseconds);
/// "1,250".
QString format_count(std::int64_t count);
/// A number as PostgreSQL prints it, cut to two decimals if it has more than three; or below one, to three
/// digits.
QString rounded_number(const QString& exact);
/// "1,250.5", rounded likewise.
QString format_number(double value);
/// "+3 −1".
QString format_tally(std::int64_t added, std::int64_t removed);
/// "+", "−", or with a count, "+3×".
QString format_diff(std::int64_t diff);
/// "512 B" or "3.4 MiB".
QString format_bytes(std::uint64_t bytes);
/// "68% · 1.5 MiB", or only the share if there are no bytes.
QString format_cost(double share, std::uint64_t bytes);
/// "1 row" or "1,250 rows".
QString format_row_count(std::int64_t count);
QString format_kind(api::ObjectKind kind);
/// "holds", "failing" or "failed".
QString format_status(const api::CheckRecord& check);
/// With its schema, unless that is the default one.
QString display_name(const api::Object& object);
/// Null if no object is displayed so.
const api::Object* find_displayed(const api::Overview& overview, const QString& name);
QString declared_name(const api::Declaration& declaration);

/// A row's first values, each cut short.
QStringList brief_values(const api::Rows& rows, std::size_t row, std::size_t columns);
/// A failure's detail and hint, a line each.
QString failure_explanation(const api::Failure& failure);

/// Qt guesses whether a tooltip is markup. This makes it show `text` as written.
QString plain_tooltip(const QString& text);
/// Keeps a tab or a menu from taking an ampersand as a mnemonic.
QString plain_title(QString text);
QString shortened(const QString& text, qsizetype length);

}  // namespace tideline::widgets
