#pragma once

#include "chart/series.h"
#include "parts/canvas.h"

namespace tideline::widgets {

/// Draws a series as a line or as bars, and gives the exact value under the pointer.
class Plot : public Canvas {
    Q_OBJECT

public:
    Plot();

    const Series& series() const { return series_; }
    void show_series(Series series, ChartChoice::Kind kind, const QString& placeholder);
    QString describe(const QPoint& /*point*/) const override { return {}; }

protected:
    void paint(QPainter& painter) const override;
    QString placeholder() const override;
    void lay_out() override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    bool can_plot() const;
    void choose_range();
    std::vector<double> ticks() const;
    QPointF position_of(std::size_t point) const;
    double y_of(double value) const;
    void paint_axes(QPainter& painter) const;
    void paint_line(QPainter& painter) const;
    void paint_bars(QPainter& painter) const;
    void paint_readout(QPainter& painter) const;

    Series series_;
    ChartChoice::Kind kind_ = ChartChoice::Kind::Line;
    QString placeholder_;
    double low_ = 0, high_ = 1, step_ = 1;
    QRectF frame_;
    std::optional<double> pointer_x_;
};

}  // namespace tideline::widgets
