#include "theme/wording.h"

#include <QCoreApplication>
#include <QDateTime>
#include <QLocale>
#include <QTimeZone>

#include <cmath>

#include "bridge/event_times.h"

namespace tideline::widgets {

namespace {

struct Wording {
    Q_DECLARE_TR_FUNCTIONS(Wording)
};

}  // namespace

QString format_time(api::Time time, bool unix_milliseconds) {
    constexpr api::Time kDay = 86'400'000;
    if (time == api::kEndOfTime) return Wording::tr("end of time");
    if (!unix_milliseconds) return QString::number(time);
    if (time == 0) return Wording::tr("the start");
    const auto now = static_cast<api::Time>(QDateTime::currentMSecsSinceEpoch());
    if (std::max(time, now) - std::min(time, now) >= kDay / 2)
        return format_date_time(static_cast<double>(time));
    return QTime::fromMSecsSinceStartOfDay(static_cast<int>(time % kDay)).toString(Qt::ISODateWithMs);
}

QString format_date_time(double unix_milliseconds) {
    constexpr double kYearOne = -62'135'596'800'000;
    constexpr double kYearTenThousand = 253'402'300'800'000;
    if (unix_milliseconds < kYearOne || unix_milliseconds >= kYearTenThousand)
        return QString::number(unix_milliseconds, 'f', 0);
    const qint64 time = qRound64(unix_milliseconds);
    QString pattern = "yyyy-MM-dd HH:mm";
    if (time % 60'000 != 0) pattern += ":ss";
    if (time % 1000 != 0) pattern += ".zzz";
    return QDateTime::fromMSecsSinceEpoch(time, QTimeZone::utc()).toString(pattern);
}

QString format_event_time(double milliseconds, bool is_integer) {
    if (std::isinf(milliseconds)) return milliseconds > 0 ? Wording::tr("infinite") : Wording::tr("none yet");
    if (is_integer && !is_plausible_date(milliseconds)) return QString::number(milliseconds, 'f', 0);
    return is_plausible_date(milliseconds) ? format_time(static_cast<api::Time>(milliseconds), true)
                                           : format_date_time(milliseconds);
}

QString format_watermark(const api::Object& relation) {
    const QString text = QString::fromStdString(relation.event_time->watermark);
    const auto time = text.isEmpty() ? -HUGE_VAL : parse_event_time(text);
    return time
               ? format_event_time(*time, is_integer_type(column_type(relation, relation.event_time->column)))
               : text;
}

QString format_duration(std::uint64_t milliseconds) {
    const double seconds = static_cast<double>(milliseconds) / 1000;
    if (seconds < 1) return Wording::tr("%1 ms").arg(milliseconds);
    if (seconds < 120) return Wording::tr("%1 s").arg(seconds, 0, 'f', 1);
    if (seconds < 7200) return Wording::tr("%1 min").arg(seconds / 60, 0, 'f', 0);
    if (seconds < 3 * 86'400) return Wording::tr("%1 h").arg(seconds / 3600, 0, 'f', 1);
    return Wording::tr("%1 days").arg(seconds / 86'400, 0, 'f', seconds < 100 * 86'400 ? 1 : 0);
}

QString format_count(std::int64_t count) {
    return QLocale(QLocale::English).toString(count);
}

QString rounded_number(const QString& exact) {
    const qsizetype point = exact.indexOf('.');
    if (point < 0 || exact.size() - point <= 4) return exact;
    const double value = exact.toDouble();
    if (exact.contains('e') || (value != 0 && std::abs(value) < 1)) return QString::number(value, 'g', 3);
    // Past twelve digits a double would change those that are kept.
    return point > 12 ? exact : QString::number(value, 'f', 2);
}

QString format_number(double value) {
    const QLocale english(QLocale::English);
    if (std::abs(value) >= 1e15 || std::abs(value) < 1) return english.toString(value, 'g', 3);
    QString text = english.toString(value, 'f', 2);
    while (text.endsWith('0')) text.chop(1);
    return text.endsWith('.') ? text.chopped(1) : text;
}

QString format_tally(std::int64_t added, std::int64_t removed) {
    return QString("+%1 −%2").arg(format_count(added), format_count(removed));
}

QString format_diff(std::int64_t diff) {
    return (diff < 0 ? "−" : "+") + (std::abs(diff) == 1 ? QString() : format_count(std::abs(diff)) + "×");
}

QString format_bytes(std::uint64_t bytes) {
    if (bytes < 1024) return QString("%1 B").arg(bytes);
    return QLocale(QLocale::English).formattedDataSize(static_cast<qint64>(bytes), 1);
}

QString format_row_count(std::int64_t count) {
    return count == 1 ? Wording::tr("1 row") : Wording::tr("%1 rows").arg(format_count(count));
}

QString format_cost(double share, std::uint64_t bytes) {
    const QString percent = QString::number(qRound(share * 100)) + '%';
    return bytes == 0 ? percent : percent + " · " + format_bytes(bytes);
}

QString format_kind(api::ObjectKind kind) {
    using enum api::ObjectKind;
    switch (kind) {
        case Source: return Wording::tr("source");
        case Table: return Wording::tr("table");
        case View: return Wording::tr("view");
        case MaterializedView: return Wording::tr("materialized view");
        case Index: return Wording::tr("index");
        case Sink: return Wording::tr("sink");
        case Check: return Wording::tr("check");
        case Subscription: return Wording::tr("subscription");
    }
    return {};
}

QString format_status(const api::CheckRecord& check) {
    if (check.status == api::CheckRecord::Status::Holds) return Wording::tr("holds");
    return check.status == api::CheckRecord::Status::Failing ? Wording::tr("failing") : Wording::tr("failed");
}

QString display_name(const api::Object& object) {
    const bool qualify = !object.schema.empty() && object.schema != "public";
    return QString::fromStdString(qualify ? object.schema + '.' + object.name : object.name);
}

const api::Object* find_displayed(const api::Overview& overview, const QString& name) {
    const auto found = std::ranges::find(overview.objects, name, display_name);
    return found == overview.objects.end() ? nullptr : &*found;
}

QString declared_name(const api::Declaration& declaration) {
    return display_name({.schema = declaration.schema, .name = declaration.name});
}

QStringList brief_values(const api::Rows& rows, std::size_t row, std::size_t columns) {
    QStringList values;
    for (std::size_t column = 0; column < columns; ++column)
        values << shortened(QString::fromStdString(rows.text(row, column).value_or("NULL")), 80);
    return values;
}

QString failure_explanation(const api::Failure& failure) {
    QStringList lines{QString::fromStdString(failure.detail), QString::fromStdString(failure.hint)};
    lines.removeAll(QString());
    return lines.join('\n');
}

QString plain_tooltip(const QString& text) {
    if (text.isEmpty()) return {};
    // Left to wrap, Qt breaks even a short tooltip into a narrow column.
    const bool is_short = text.size() < 60 * (text.count('\n') + 1);
    return QString("<p style='white-space:%1'>%2</p>")
        .arg(is_short ? "pre" : "pre-wrap", shortened(text, 2000).toHtmlEscaped());
}

QString plain_title(QString text) {
    return text.replace('&', "&&");
}

QString shortened(const QString& text, qsizetype length) {
    return text.size() <= length ? text : text.left(length - 1) + "…";
}

}  // namespace tideline::widgets
