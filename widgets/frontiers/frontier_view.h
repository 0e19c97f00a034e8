#pragma once

#include "frontiers/axis_view.h"
#include "frontiers/lane_layout.h"
#include "parts/canvas.h"
#include "parts/picture.h"
#include "time/panel_context.h"

namespace tideline::widgets {

/// An axis for each timeline, a lane for each object, and the time cursor across them. It has no timer: it
/// moves when an overview comes.
class FrontierView : public Canvas {
    Q_OBJECT

public:
    explicit FrontierView(PanelContext& context);

    void select(api::Id object);
    void set_filter(const QString& text);
    /// Shortens every axis's span by a factor, about its cursor or else its present.
    void zoom(double factor);
    /// Goes back to following the present, with spans that fit the history.
    void fit();
    bool is_following() const;
    void set_following(bool following);
    /// Moves the cursor to the selected lane's nearest change; with none selected, to any lane's.
    void jump(api::Direction direction, bool extend);

    const std::vector<LaneGroup>& groups() const { return groups_; }
    TimeScale scale_of(const LaneGroup& group) const;
    /// The exact values under a point of the viewport.
    QString describe(const QPoint& point) const override;
    Picture picture() const;

signals:
    void object_selected(tideline::api::Id object);
    void following_changed(bool following);
    /// The cursor has been put on a failure of that check. A double click is insistent.
    void failure_chosen(tideline::api::Id check, bool is_insistent);

protected:
    void paint(QPainter& painter) const override;
    QString placeholder() const override;
    void lay_out() override;

    // In frontier_input.cpp.
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Drag {
        enum class Kind : std::uint8_t { Cursor, Range, Pan };

        Kind kind;
        std::string timeline;
        AxisView before;  ///< The axis stands still under the pointer, and then goes back to this.
        api::Time anchor = 0;
        double last_x = 0;
        api::Id lane = 0;  ///< The one that it began on.
        bool is_double = false;
    };

    void follow_cursor();
    void axes_changed();
    void paint_lanes(QPainter& painter, const QRect& exposed) const;
    AxisView::Frame frame_of(const LaneGroup& group) const;
    AxisView& axis_of(const LaneGroup& group) { return axes_[group.timeline->name]; }
    const LaneGroup* group_at(const QPoint& point) const;
    const LaneGroup* group_named(const std::string& timeline) const;
    const api::Object* object_at(const QPoint& point) const;
    /// That of the selected lane, or else the first.
    const LaneGroup* current_group() const;
    std::optional<int> top_of(api::Id lane) const;

    api::Time time_under(const LaneGroup& group, double x) const;
    /// A time at which a check was failing, if its lane has a mark there.
    std::optional<api::Time> failure_under(const LaneGroup& group, api::Id lane, double x) const;
    void drag_to(double x);
    void select_neighbour(int step);
    void show_exact_values();

    PanelContext& context_;
    OverviewPtr overview_;
    QString filter_;
    std::vector<LaneGroup> groups_;
    std::map<std::string, AxisView> axes_;
    std::map<std::string, api::Time> last_cursors_;
    std::optional<api::Id> selected_;
    std::optional<Drag> drag_;
};

}  // namespace tideline::widgets
