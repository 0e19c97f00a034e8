#pragma once

#include "events/event_scene.h"
#include "parts/canvas.h"

namespace tideline::widgets {

/// Draws a scene: event time upward, against arrival along the bottom.
class EventPlot : public Canvas {
    Q_OBJECT

public:
    /// What a scene's numbers stand for.
    struct Subject {
        api::Timeline timeline;
        QString column;
        bool is_integer = false;
        QString view;  ///< The one whose windows are shown, if any.
    };

    EventPlot();

    const EventScene& scene() const { return scene_; }
    QSize frame_size() const { return frame_.size().toSize().expandedTo({1, 1}); }
    void set_subject(Subject subject);
    /// The message stands in for an empty scene.
    void show_scene(EventScene scene, const QString& message);
    const QString& message() const { return message_; }

    QPointF position_of(api::Time time, double event) const;
    QString describe(const QPoint& point) const override;

signals:
    void resized();
    void time_chosen(tideline::api::Time time);
    void live_chosen();
    void zoomed(double factor);

protected:
    void paint(QPainter& painter) const override;
    QString placeholder() const override { return scene_.empty() ? message_ : QString(); }
    void lay_out() override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QString event_text(double event) const;
    QString arrival_text(api::Time time) const;
    QString band_label(const EventScene::Band& band) const;
    QRectF box_of(const EventScene::Band& band) const;
    void paint_key(QPainter& painter) const;
    void paint_axes(QPainter& painter) const;
    void paint_bands(QPainter& painter) const;
    void paint_band_labels(QPainter& painter) const;
    void paint_watermark(QPainter& painter) const;
    void paint_rows(QPainter& painter) const;
    void paint_cursor(QPainter& painter) const;

    Subject subject_;
    EventScene scene_;
    QString message_;
    QRectF frame_;
};

}  // namespace tideline::widgets
