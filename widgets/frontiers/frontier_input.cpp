// How the frontier timeline answers the mouse and the keys.

#include <QScrollBar>
#include <QToolTip>
#include <QWheelEvent>

#include <cmath>

#include "frontiers/frontier_view.h"
#include "frontiers/lane_painter.h"
#include "frontiers/lane_text.h"

namespace tideline::widgets {
namespace {

constexpr double kZoomPerNotch = 1.25;
constexpr double kPixelsPerPan = 80;

}  // namespace

void FrontierView::wheelEvent(QWheelEvent* event) {
    const LaneGroup* group = group_at(event->position().toPoint());
    if (group == nullptr || event->position().x() < scale_of(*group).left()) return Canvas::wheelEvent(event);
    if (drag_) return;
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(notches.x()) > std::abs(notches.y()))
        axis_of(*group).pan(frame_of(*group), (notches.x() + notches.y()) * kPixelsPerPan);
    else
        axis_of(*group).zoom(frame_of(*group), std::pow(kZoomPerNotch, notches.y()), event->position().x());
    axes_changed();
}

void FrontierView::mousePressEvent(QMouseEvent* event) {
    const LaneGroup* group = group_at(event->pos());
    if (group == nullptr || drag_) return;
    const double x = event->position().x();
    const bool pans = event->button() != Qt::LeftButton || event->modifiers().testFlag(Qt::ControlModifier);
    if (const TimeScale scale = scale_of(*group); x >= scale.left() && x <= scale.right()) {
        Drag::Kind kind =
            event->modifiers().testFlag(Qt::ShiftModifier) ? Drag::Kind::Range : Drag::Kind::Cursor;
        if (pans) kind = Drag::Kind::Pan;
        drag_ = {kind, group->timeline->name, axis_of(*group), time_under(*group, x), x};
        if (!pans) axis_of(*group).stand_still(frame_of(*group));
    }
    if (pans) return;
    const api::Id lane = object_at(event->pos()) != nullptr ? object_at(event->pos())->id : 0;
    if (lane != 0) emit object_selected(lane);
    if (!drag_) return;
    drag_->lane = lane;
    drag_->is_double = event->type() == QEvent::MouseButtonDblClick;
    drag_to(x);
}

void FrontierView::mouseMoveEvent(QMouseEvent* event) {
    if (drag_) return drag_to(event->position().x());
    const LaneGroup* group = group_at(event->pos());
    const bool is_on_scale = group != nullptr && event->pos().x() >= scale_of(*group).left() &&
                             event->pos().x() <= scale_of(*group).right();
    viewport()->setCursor(is_on_scale ? Qt::SplitHCursor : Qt::ArrowCursor);
    // Once a tip is up, it keeps pace with the pointer.
    if (QToolTip::isVisible()) show_tip(event->pos(), describe(event->pos()));
}

void FrontierView::mouseReleaseEvent(QMouseEvent* event) {
    if (!drag_ || event->buttons() != Qt::NoButton) return;
    const Drag drag = *std::exchange(drag_, {});
    const LaneGroup* group = group_named(drag.timeline);
    const bool is_on_failure = drag.kind == Drag::Kind::Cursor && group != nullptr &&
                               failure_under(*group, drag.lane, event->position().x());
    if (drag.kind != Drag::Kind::Pan) axes_[drag.timeline] = drag.before;
    axes_changed();
    if (is_on_failure) emit failure_chosen(drag.lane, drag.is_double);
}

void FrontierView::mouseDoubleClickEvent(QMouseEvent* event) {
    mousePressEvent(event);
}

void FrontierView::keyPressEvent(QKeyEvent* event) {
    const LaneGroup* group = current_group();
    if (group == nullptr) return Canvas::keyPressEvent(event);
    const bool is_left = event->key() == Qt::Key_Left;
    switch (event->key()) {
        case Qt::Key_Left:
        case Qt::Key_Right:
            if (!event->modifiers().testFlag(Qt::ControlModifier))
                return jump(is_left ? api::Direction::Earlier : api::Direction::Later,
                            event->modifiers().testFlag(Qt::ShiftModifier));
            axis_of(*group).pan(frame_of(*group), is_left ? kPixelsPerPan : -kPixelsPerPan);
            return axes_changed();
        case Qt::Key_Up: return select_neighbour(-1);
        case Qt::Key_Down: return select_neighbour(1);
        case Qt::Key_Plus:
        case Qt::Key_Equal: return zoom(2);
        case Qt::Key_Minus: return zoom(0.5);
        case Qt::Key_0: return fit();
        case Qt::Key_F: return set_following(!is_following());
        case Qt::Key_Home:
            return context_.cursor.move_to(std::string(group->timeline->name),
                                           is_dated(*group->timeline) ? group->earliest : 0);
        case Qt::Key_End:
        case Qt::Key_Escape: return context_.cursor.release_all();
        case Qt::Key_Space: return show_exact_values();
        default: Canvas::keyPressEvent(event);
    }
}

api::Time FrontierView::time_under(const LaneGroup& group, double x) const {
    const TimeScale scale = scale_of(group);
    const auto time = scale.time_at(std::clamp(x, scale.left(), scale.right()));
    if (!time) return x < scale.x(0) ? 0 : api::kEndOfTime;
    // Where a pixel is hours wide, the cursor goes to a round time.
    return is_dated(*group.timeline) ? *time - *time % scale.round_step(0.5, true) : *time;
}

std::optional<api::Time> FrontierView::failure_under(const LaneGroup& group, api::Id lane, double x) const {
    const api::Object* object = find_object(*overview_, lane);
    if (object == nullptr || !object->check || object->check->recent.empty()) return std::nullopt;
    const TimeScale scale = scale_of(group);
    const auto distance = [&](const api::CheckRecord::Failure& failure) {
        return std::abs(scale.x(failure.from) - x);
    };
    const api::CheckRecord::Failure nearest = std::ranges::min(object->check->recent, {}, distance);
    if (distance(nearest) <= kFailureReach) return nearest.from;
    const api::Time time = time_under(group, x);
    return failure_at(*object->check, time) != nullptr ? std::optional(time) : std::nullopt;
}

void FrontierView::drag_to(double x) {
    const LaneGroup* group = group_named(drag_->timeline);
    if (group == nullptr) return;
    if (drag_->kind == Drag::Kind::Pan) {
        axis_of(*group).pan(frame_of(*group), x - std::exchange(drag_->last_x, x));
        return axes_changed();
    }
    const api::Time time = failure_under(*group, drag_->lane, x).value_or(time_under(*group, x));
    context_.cursor.select_range(drag_->timeline, drag_->kind == Drag::Kind::Range ? drag_->anchor : time,
                                 time);
}

void FrontierView::select_neighbour(int step) {
    std::vector<api::Id> lanes;
    for (const LaneGroup& group : groups_) {
        for (const api::Object* object : group.objects) lanes.push_back(object->id);
    }
    const auto place = std::ranges::find(lanes, selected_) - lanes.begin();
    emit object_selected(lanes[place == std::ssize(lanes)
                                   ? 0
                                   : std::clamp<std::ptrdiff_t>(place + step, 0, std::ssize(lanes) - 1)]);
}

void FrontierView::show_exact_values() {
    const auto top = selected_ ? top_of(*selected_) : std::nullopt;
    if (!top) return;
    const LaneGroup& group = *current_group();
    const auto moment = context_.cursor.moment(group.timeline->name);
    const QString text =
        lane_description(*find_object(*overview_, selected_), group.timeline->unix_milliseconds,
                         moment ? std::optional(moment->time) : std::nullopt, 1);
    const QPoint place(qRound(scale_of(group).clamped_x(moment ? moment->time : 0)),
                       *top - verticalScrollBar()->value());
    show_tip(place, text);
    setAccessibleDescription(text);
}

}  // namespace tideline::widgets
