// What the frontier timeline shows. How it answers the mouse and the keys is in frontier_input.cpp.

#include "frontiers/frontier_view.h"

#include <QScrollBar>

#include "frontiers/lane_painter.h"
#include "frontiers/lane_text.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

constexpr int kNamesWidth = 184;
constexpr int kStatusWidth = 104;
/// With room for a watermark or a date.
constexpr int kWideStatusWidth = 200;

}  // namespace

FrontierView::FrontierView(PanelContext& context) : Canvas(tr("Frontier timeline")), context_(context) {
    viewport()->setMouseTracking(true);
    verticalScrollBar()->setSingleStep(kLaneHeight);
    connect(&context.feed, &OverviewFeed::updated, this, &FrontierView::lay_out);
    connect(&context.cursor, &TimeCursor::moved, this, &FrontierView::follow_cursor);
}

void FrontierView::select(api::Id object) {
    selected_ = object;
    if (const auto top = top_of(object); top && !drag_) {
        QScrollBar* bar = verticalScrollBar();
        bar->setValue(
            std::min(std::max(bar->value(), *top + kLaneHeight - area().height()), *top - kAxisHeight));
    }
    viewport()->update();
}

void FrontierView::set_filter(const QString& text) {
    filter_ = text.trimmed();
    lay_out();
}

void FrontierView::zoom(double factor) {
    for (const LaneGroup& group : groups_) {
        const TimeScale scale = scale_of(group);
        const auto moment = context_.cursor.moment(group.timeline->name);
        double x = axis_of(group).is_following() ? scale.right() : (scale.left() + scale.right()) / 2;
        if (moment) x = scale.clamped_x(moment->time);
        axis_of(group).zoom(frame_of(group), factor, x);
    }
    axes_changed();
}

void FrontierView::fit() {
    axes_.clear();
    axes_changed();
}

bool FrontierView::is_following() const {
    return std::ranges::all_of(axes_, [](const auto& named) { return named.second.is_following(); });
}

void FrontierView::set_following(bool following) {
    for (auto& [name, axis] : axes_) {
        if (following) axis.follow();
    }
    for (const LaneGroup& group : groups_) {
        if (!following) axis_of(group).stand_still(frame_of(group));
    }
    axes_changed();
}

void FrontierView::jump(api::Direction direction, bool extend) {
    const LaneGroup* group = current_group();
    if (group == nullptr) return;
    const bool has_lane = selected_ && top_of(*selected_);
    context_.cursor.jump(group->timeline->name, has_lane ? std::vector{*selected_} : std::vector<api::Id>(),
                         direction, extend);
}

TimeScale FrontierView::scale_of(const LaneGroup& group) const {
    const auto axis = axes_.find(group.timeline->name);
    return (axis == axes_.end() ? AxisView() : axis->second).scale(frame_of(group));
}

QString FrontierView::describe(const QPoint& point) const {
    const api::Object* object = object_at(point);
    if (object == nullptr) return {};
    const LaneGroup& group = *group_at(point);
    const TimeScale scale = scale_of(group);
    const bool clock = group.timeline->unix_milliseconds;
    const bool on_scale = point.x() >= scale.left() && point.x() <= scale.right();
    QString text = lane_description(*object, clock, on_scale ? scale.time_at(point.x()) : std::nullopt,
                                    scale.round_step(kBarPitch, clock));
    for (const api::Query* query : group.queries_of(object->id)) {
        if (std::abs(scale.x(*query->time) - point.x()) <= 6) text += '\n' + query_description(*query, clock);
    }
    return text;
}

Picture FrontierView::picture() const {
    const QSize size(area().width(), groups_.empty() ? kAxisHeight : groups_.back().bottom() + 4);
    return {accessibleName(), size,
            [this, size](QPainter& painter) { paint_lanes(painter, QRect({}, size)); }};
}

void FrontierView::paint(QPainter& painter) const {
    const int scroll = verticalScrollBar()->value();
    painter.translate(0, -scroll);
    paint_lanes(painter, area().translated(0, scroll));
}

QString FrontierView::placeholder() const {
    if (!groups_.empty()) return {};
    return filter_.isEmpty() ? tr("Each source, table, index and materialized view gets a lane here,\n"
                                  "which shows the times at which it can be read.")
                             : tr("No lane matches the filter.");
}

void FrontierView::lay_out() {
    const bool was_empty = groups_.empty();
    overview_ = context_.feed.latest();
    groups_ = lay_out_lanes(*overview_, filter_);
    verticalScrollBar()->setPageStep(area().height());
    verticalScrollBar()->setRange(
        0, std::max((groups_.empty() ? 0 : groups_.back().bottom()) - area().height(), 0));
    if (!was_empty || !groups_.empty()) viewport()->update();
}

/// A cursor that a key took off the screen brings the axis with it.
void FrontierView::follow_cursor() {
    lay_out();
    QStringList places;
    for (const LaneGroup& group : groups_) {
        const auto moment = context_.cursor.moment(group.timeline->name);
        if (!moment) continue;
        places << format_time(moment->time, group.timeline->unix_milliseconds);
        const bool has_moved =
            std::exchange(last_cursors_[group.timeline->name], moment->time) != moment->time;
        const TimeScale scale = scale_of(group);
        if (is_dated(*group.timeline) && moment->time == 0) continue;  // Its axis need not go to 1970.
        if (const double x = scale.x(moment->time); has_moved && !drag_ && x != scale.clamped_x(moment->time))
            axis_of(group).pan(frame_of(group), (scale.left() + scale.right()) / 2 - x);
    }
    setAccessibleDescription(places.isEmpty() ? tr("Live")
                                              : tr("The cursor is at %1").arg(places.join(", ")));
    axes_changed();
}

void FrontierView::axes_changed() {
    viewport()->update();
    if (!drag_ || drag_->kind == Drag::Kind::Pan) emit following_changed(is_following());
}

void FrontierView::paint_lanes(QPainter& painter, const QRect& exposed) const {
    for (const LaneGroup& group : groups_) {
        LanePainter(painter, group, scale_of(group), exposed.width())
            .paint(exposed, selected_, context_.cursor.moment(group.timeline->name));
    }
}

/// A minute of history is kept by default. Older times are for the wheel to reach, unless the cursor is
/// there.
AxisView::Frame FrontierView::frame_of(const LaneGroup& group) const {
    constexpr api::Time kMinute = 60'000;
    const api::Timeline& timeline = *group.timeline;
    api::Time history = timeline.now - group.earliest;
    if (timeline.follows_clock) history = std::min(history, kMinute);
    if (const auto moment = context_.cursor.moment(timeline.name); moment && !is_dated(timeline))
        history = std::max(history, timeline.now - std::min(moment->baseline(), timeline.now));
    const bool is_open_log =
        is_dated(timeline) && std::ranges::any_of(group.objects, [](const api::Object* lane) {
            return lane->kind == api::ObjectKind::Source && lane->frontiers->upper != api::kEndOfTime;
        });
    const bool is_wide = is_open_log || !group.late_rows.empty();
    const int status_width = is_wide ? kWideStatusWidth : kStatusWidth;
    return {timeline.now, history, timeline.follows_clock, kNamesWidth,
            std::max<double>(area().width() - status_width, kNamesWidth + 1)};
}

const LaneGroup* FrontierView::group_at(const QPoint& point) const {
    if (groups_.empty()) return nullptr;
    const auto group =
        std::ranges::upper_bound(groups_, point.y() + verticalScrollBar()->value(), {}, &LaneGroup::bottom);
    return group == groups_.end() ? &groups_.back() : &*group;
}

const LaneGroup* FrontierView::group_named(const std::string& timeline) const {
    const auto group =
        std::ranges::find_if(groups_, [&](const LaneGroup& each) { return each.timeline->name == timeline; });
    return group == groups_.end() ? nullptr : &*group;
}

const api::Object* FrontierView::object_at(const QPoint& point) const {
    const LaneGroup* group = group_at(point);
    const int scroll = verticalScrollBar()->value();
    if (group == nullptr || point.y() + scroll < group->axis_top(scroll) + kAxisHeight) return nullptr;
    return group->object_at(point.y() + scroll);
}

const LaneGroup* FrontierView::current_group() const {
    if (groups_.empty()) return nullptr;
    const api::Object* selected = find_object(*overview_, selected_);
    const LaneGroup* group = selected != nullptr ? group_named(selected->timeline) : nullptr;
    return group != nullptr ? group : &groups_.front();
}

std::optional<int> FrontierView::top_of(api::Id lane) const {
    for (const LaneGroup& group : groups_) {
        const auto found = std::ranges::find(group.objects, lane, &api::Object::id);
        if (found != group.objects.end()) return group.lane_top(found - group.objects.begin());
    }
    return std::nullopt;
}

}  // namespace tideline::widgets
