#pragma once

#include "chart/chart_drawing.h"
#include "parts/canvas.h"
#include "parts/picture.h"

namespace tideline::widgets {

/// Shows a chart, gives the exact value under the pointer, and takes a click on a mark. A chart is drawn into
/// an image first and shown later, so that a dashboard can draw its charts one by one and show them all at
/// once.
class ChartCanvas : public Canvas {
    Q_OBJECT

public:
    ChartCanvas();

    const ChartData& data() const { return *shown_.data; }
    int plot_height() const { return area().height(); }

    /// The message stands in for a chart with no points.
    void stage(ChartDataPtr data, const QString& message);
    void show_staged();

    /// In the viewport.
    QPoint position_of(std::size_t series, std::size_t point) const;
    QString describe(const QPoint& point) const override;
    /// At the size that it has now.
    Picture picture() const;

signals:
    void resized();
    void point_chosen(const tideline::widgets::Series& series, const tideline::widgets::Series::Point& point);

protected:
    void paint(QPainter& painter) const override;
    QString placeholder() const override;
    void lay_out() override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Frame {
        ChartDataPtr data = std::make_shared<ChartData>();
        QString message;
        QSize size;
        Scheme scheme{};
        QImage image;  ///< Null if nothing could be drawn.
        std::vector<ChartDrawing::Mark> marks;
    };

    bool is_current(const Frame& frame) const;
    void draw(Frame& frame);
    const ChartDrawing::Mark* mark_at(const QPoint& point) const;

    ChartDrawing drawing_;
    Frame shown_, staged_;
    std::optional<QPoint> pointer_;
};

}  // namespace tideline::widgets
