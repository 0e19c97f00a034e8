#include "frontiers/lane_painter.h"

#include <QPaintEngine>
#include <QtMath>

#include <algorithm>
#include <cmath>

#include "bridge/overview_queries.h"
#include "frontiers/lane_text.h"
#include "theme/glyphs.h"
#include "theme/theme.h"
#include "theme/wording.h"

namespace tideline::widgets {

namespace {

constexpr int kNameLeft = 30;
constexpr int kBandInset = 3;

/// A subscription goes by what it reads.
QString lane_name(const api::Object& object) {
    if (object.check) return (object.check->first_failed_at ? "✕ " : "✓ ") + display_name(object);
    return object.kind == api::ObjectKind::Subscription
               ? display_name(object).section(' ', 2) + QObject::tr(" (live)")
               : display_name(object);
}

}  // namespace

void paint_compacted(QPainter& painter, const QRect& rect) {
    if (painter.paintEngine()->type() == QPaintEngine::Raster && painter.device()->devicePixelRatio() == 1)
        return painter.fillRect(rect, QBrush(theme().outline, Qt::BDiagPattern));
    // Qt's pattern is a bitmap, which would be coarse here.
    const QPen pen = painter.pen();
    painter.setPen(QPen(theme().outline, 1));
    for (int x = (rect.left() - rect.height()) / 8 * 8; x < rect.right(); x += 8) {
        const int from = std::max(x, rect.left());
        const int to = std::min(x + rect.height() - 1, rect.right());
        if (from < to) painter.drawLine(from, rect.bottom() - (from - x), to, rect.bottom() - (to - x));
    }
    painter.setPen(pen);
}

void paint_unknown(QPainter& painter, const QRect& rect) {
    // Counted from the right, so that the dots stand still while the frontier moves over them.
    for (int x = rect.right() - 2; x > rect.left() + 2; x -= 6)
        painter.fillRect(x, rect.center().y(), 2, 1, theme().faint);
}

LanePainter::LanePainter(QPainter& painter, const LaneGroup& group, const TimeScale& scale, int width)
    : painter_(painter),
      group_(group),
      scale_(scale),
      width_(width),
      clock_(group.timeline->unix_milliseconds),
      follows_clock_(group.timeline->follows_clock) {}

void LanePainter::paint(const QRect& exposed, std::optional<api::Id> selected,
                        const std::optional<Moment>& cursor) {
    if (group_.bottom() < exposed.top() || group_.top > exposed.bottom()) return;
    for (std::size_t lane = 0; lane < group_.objects.size(); ++lane) {
        const int top = group_.lane_top(lane);
        if (top + kLaneHeight < exposed.top() || top > exposed.bottom()) continue;
        const api::Object& object = *group_.objects[lane];
        paint_labels(object, top, object.id == selected);
        paint_band(*object.frontiers, top);
        if (object.check) paint_failures(*object.check, object.frontiers->upper, top);
        if (const auto late = group_.late_rows.find(object.id); late != group_.late_rows.end())
            paint_late_rows(*late->second, top);
        if (lane > 0)
            paint_queries(group_.objects[lane - 1]->id, top - kLaneHeight);  // They reach into this one.
    }
    paint_queries(group_.objects.back()->id, group_.lanes_bottom() - kLaneHeight);
    const int axis_top = group_.axis_top(exposed.top());
    const QRect lanes(0, axis_top + kAxisHeight, width_,
                      std::min(group_.lanes_bottom(), exposed.bottom() + 1) - axis_top - kAxisHeight);
    if (follows_clock_) paint_now(lanes);
    if (cursor) paint_cursor(*cursor, lanes);

    painter_.save();
    painter_.translate(0, axis_top);
    paint_axis(cursor ? cursor_label_box(*cursor) : QRect());
    if (cursor) paint_cursor_label(*cursor);
    painter_.restore();
}

void LanePainter::paint_axis(const QRect& taken) {
    const QString name = QString::fromStdString(group_.timeline->name);
    const QColor color = theme().timeline(name);
    const int room = static_cast<int>(scale_.left()) - kNameLeft - 8;
    painter_.fillRect(0, 0, width_, kAxisHeight, theme().surface);
    paint_glyph(painter_, Glyph::Dot, QPointF(18, 16), color);
    painter_.setFont(ui_font(13, QFont::DemiBold));
    painter_.setPen(color);
    painter_.drawText(QRect(kNameLeft, 6, room, 20), Qt::AlignVCenter | Qt::TextSingleLine,
                      painter_.fontMetrics().elidedText(name, Qt::ElideRight, room));

    painter_.setFont(ui_font(12));
    painter_.setPen(theme().muted);
    const auto step_for = [this](api::Time finest) {
        const QString widest = tick_label(group_.timeline->now / finest * finest, finest, *group_.timeline);
        return scale_.round_step(painter_.fontMetrics().horizontalAdvance(widest) + 36, clock_);
    };
    // A coarser step has shorter labels, which may allow a finer one, if its own labels fit.
    const api::Time finer = step_for(step_for(1));
    const api::Time step = std::max(finer, step_for(finer));
    for (const api::Time tick : is_dated(*group_.timeline) ? scale_.date_ticks(step) : scale_.ticks(step)) {
        const QString label = tick_label(tick, step, *group_.timeline);
        const int x = pixel(tick);
        const int label_left = x - painter_.fontMetrics().horizontalAdvance(label) / 2;
        const bool is_covered = taken.intersects({label_left - 4, 10, 2 * (x - label_left) + 8, 10});
        if (label_left > kNameLeft + room - 24 && !is_covered) painter_.drawText(label_left, 20, label);
        painter_.fillRect(x, kAxisHeight - 5, 1, 5, theme().faint);
    }
}

void LanePainter::paint_now(const QRect& lanes) {
    if (!in_range(group_.timeline->now)) return;
    const int x = pixel(group_.timeline->now) + 2;
    painter_.setPen(QPen(theme().muted, 1, Qt::DashLine));
    painter_.drawLine(x, lanes.top(), x, lanes.bottom());
    painter_.setFont(ui_font(11));
    painter_.drawText(QRect(x - 40, group_.lanes_bottom(), 80, kFooterHeight), Qt::AlignCenter,
                      QObject::tr("now"));
}

void LanePainter::paint_cursor(const Moment& cursor, const QRect& lanes) {
    const QColor ink = theme().accent.ink;
    if (cursor.from) {
        const int left = pixel(*cursor.from);
        painter_.fillRect(left, lanes.top(), pixel(cursor.time) - left, lanes.height(),
                          QColor(ink.red(), ink.green(), ink.blue(), 48));
        if (in_range(*cursor.from)) painter_.fillRect(left, lanes.top(), 1, lanes.height(), ink);
    }
    if (in_range(cursor.time)) painter_.fillRect(pixel(cursor.time), lanes.top(), 2, lanes.height(), ink);
}

/// Off the screen, it waits at that edge and points the way.
QString LanePainter::cursor_label(const Moment& cursor) const {
    QString text = format_time(cursor.time, clock_);
    if (cursor.from) text = format_time(*cursor.from, clock_) + " – " + text;
    if (in_range(cursor.time)) return text;
    return scale_.x(cursor.time) < scale_.left() ? "← " + text : text + " →";
}

QRect LanePainter::cursor_label_box(const Moment& cursor) const {
    const int length =
        QFontMetrics(ui_font(12, QFont::DemiBold)).horizontalAdvance(cursor_label(cursor)) + 16;
    const int middle = (pixel(cursor.from.value_or(cursor.time)) + pixel(cursor.time)) / 2 + 1;
    return {std::min(std::max(middle - length / 2, static_cast<int>(scale_.left()) - 8), width_ - length - 4),
            6, length, 19};
}

void LanePainter::paint_cursor_label(const Moment& cursor) {
    const QRect pill = cursor_label_box(cursor);
    painter_.setFont(ui_font(12, QFont::DemiBold));
    if (in_range(cursor.time))
        painter_.fillRect(pixel(cursor.time), pill.bottom(), 2, kAxisHeight - pill.bottom(),
                          theme().accent.ink);
    paint_cursor_pill(painter_, pill, cursor_label(cursor));
}

void LanePainter::paint_queries(api::Id lane, int top) {
    int last = -1;
    for (const api::Query* query : group_.queries_of(lane)) {
        if (!in_range(*query->time) || (pixel(*query->time) == last && !query->running)) continue;
        last = pixel(*query->time);
        paint_glyph(painter_, Glyph::Query, QPointF(last, top + kLaneHeight),
                    query->running ? theme().caution.ink : theme().text);
    }
}

void LanePainter::paint_labels(const api::Object& object, int top, bool selected) {
    const QRect row(kNameLeft, top, width_ - kNameLeft - 14, kLaneHeight);
    const int room = static_cast<int>(scale_.left()) - kNameLeft - 8;
    if (selected) painter_.fillRect(0, top, width_, kLaneHeight, theme().current_statement);
    painter_.setFont(ui_font(13, selected ? QFont::DemiBold : QFont::Normal));
    painter_.setPen(theme().text);
    painter_.drawText(row, Qt::AlignVCenter | Qt::TextSingleLine,
                      painter_.fontMetrics().elidedText(lane_name(object), Qt::ElideRight, room));
    paint_status(object, row.adjusted(static_cast<int>(scale_.right()) + 4 - kNameLeft, 0, 0, 0));
}

/// A lane with a watermark has it on a second line, and its late rows before its status.
void LanePainter::paint_status(const api::Object& object, const QRect& row) {
    const bool has_lag = follows_clock_ && is_lagging(*object.frontiers);
    const bool lagging = has_lag || is_halted(object) || (object.check && object.check->first_failed_at);
    const bool has_watermark = group_.late_rows.contains(object.id);
    QRect line = has_watermark ? row.adjusted(0, 0, 0, -kLaneHeight / 2) : row;
    const auto write = [&](const QString& text, const QColor& ink, QFont::Weight weight) {
        painter_.setFont(ui_font(has_watermark ? 11 : 12, weight));
        painter_.setPen(ink);
        const QString shown = painter_.fontMetrics().elidedText(text, Qt::ElideRight, line.width());
        painter_.drawText(line, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, shown);
        line.setRight(line.right() - painter_.fontMetrics().horizontalAdvance(shown) - 8);
    };
    QString status = lane_status(*object.frontiers, *group_.timeline);
    if (has_watermark && object.event_time->is_timeline) status = QString::fromStdString(object.status);
    if (object.check && !has_lag) status = format_status(*object.check);
    if (is_halted(object) && !has_lag) status = QString::fromStdString(object.status);
    write(status, lagging ? theme().bad.ink : theme().muted, lagging ? QFont::DemiBold : QFont::Normal);
    if (!has_watermark) return;
    if (const auto late = static_cast<std::int64_t>(object.event_time->late_rows); late > 0)
        write(QObject::tr("%1 late").arg(format_count(late)), theme().bad.ink, QFont::DemiBold);
    line = row.adjusted(0, kLaneHeight / 2, 0, -1);
    write(QObject::tr("watermark %1").arg(format_watermark(object)), theme().good.ink, QFont::Normal);
}

void LanePainter::paint_late_rows(const api::Frontiers& late, int top) {
    for (const api::Activity& bin :
         bin_activity(late.activity, late.since, scale_.round_step(2 * kBarPitch, clock_))) {
        if (in_range(bin.time))
            paint_glyph(painter_, Glyph::Cross, QPointF(pixel(bin.time) + 1, top + 8), theme().bad.ink);
    }
}

/// The briefest is still wide enough to see and to click.
void LanePainter::paint_failures(const api::CheckRecord& check, api::Time upper, int top) {
    for (const auto& [from, until] : check.recent) {
        const api::Time end = std::min(until, upper);
        if (scale_.x(end) < scale_.left() || scale_.x(from) > scale_.right()) continue;
        const int left = pixel(from) - kFailureReach / 2;
        painter_.fillRect(left, top + kBandInset, std::max(pixel(end) - left, kFailureReach + 1),
                          kLaneHeight - 2 * kBandInset, theme().bad.ink);
    }
}

void LanePainter::paint_band(const api::Frontiers& frontiers, int top) {
    const auto between = [top](int from, int to) {
        return QRect(from, top + kBandInset, to - from, kLaneHeight - 2 * kBandInset);
    };
    const int upper = pixel(frontiers.upper);
    const int since = std::min(pixel(frontiers.since), upper);
    const QRect readable = between(since, upper);
    paint_compacted(painter_, between(static_cast<int>(scale_.left()), since));
    paint_unknown(painter_, between(upper, static_cast<int>(scale_.right())));
    painter_.fillRect(readable, theme().readable);
    paint_activity(frontiers, readable);

    paint_frontier(frontiers.since, readable, 2, theme().muted);
    paint_frontier(frontiers.upper, readable, 3,
                   follows_clock_ && is_lagging(frontiers) ? theme().bad.ink : theme().good.ink);
    int last = -1;
    for (const api::ReadHold& hold : frontiers.holds) {
        // The cursor's line stands for its hold.
        if (!in_range(hold.time) || hold.holder == kCursorHolder || pixel(hold.time) == last) continue;
        last = pixel(hold.time);
        paint_glyph(painter_, Glyph::Hold, QPointF(last, top + 4), theme().caution.ink);
    }
}

void LanePainter::paint_activity(const api::Frontiers& frontiers, const QRect& readable) {
    const api::Time from = std::max(frontiers.since, scale_.time_at(scale_.left()).value_or(0));
    const auto bins = bin_activity(frontiers.activity, from, scale_.round_step(kBarPitch, clock_));
    if (bins.empty()) return;

    // Logarithmic, so that a snapshot does not flatten everything after it.
    const auto weight = [](std::uint64_t updates) { return std::log1p(static_cast<double>(updates)); };
    const double tallest =
        weight(std::max<std::uint64_t>(std::ranges::max(bins, {}, &api::Activity::updates).updates, 4));
    for (const api::Activity& bin : bins) {
        if (scale_.x(bin.time) > readable.right()) break;
        const int height = qCeil(weight(bin.updates) / tallest * (readable.height() - 5));
        const int x = std::max(pixel(bin.time), readable.left() + 2);
        painter_.fillRect(QRect(x, readable.bottom() - height, 3, height) & readable, theme().activity);
    }
}

void LanePainter::paint_frontier(api::Time time, const QRect& band, int thickness, const QColor& color) {
    if (in_range(time)) painter_.fillRect(pixel(time) - 1, band.top(), thickness, band.height(), color);
}

bool LanePainter::in_range(api::Time time) const {
    const double x = scale_.x(time);
    return x >= scale_.left() && x <= scale_.right();
}

int LanePainter::pixel(api::Time time) const {
    return qRound(scale_.clamped_x(time));
}

}  // namespace tideline::widgets
