#pragma once

#include "bridge/background.h"
#include "chart/chart_canvas.h"
#include "chart/chart_controls.h"
#include "parts/labels.h"

namespace tideline::widgets {

/// A result as a chart, with the choice of what to plot.
class ChartView : public QWidget {
    Q_OBJECT

public:
    explicit ChartView(const ResultSource& source);

    ChartCanvas& canvas() const { return *canvas_; }
    const ChartData& data() const { return canvas_->data(); }
    /// Not chosen until the chart has been shown, or given one.
    const ChartSpec& spec() const { return spec_; }
    /// It may have been made for other columns.
    void set_spec(const ChartSpec& spec);

    /// Catches up with the source. A small sheet is drawn at once, and a large one when it has been summed.
    void refresh(const QString& placeholder);
    /// With the title and the caption above it.
    Picture picture(const QString& title) const;

signals:
    void spec_changed();
    void plotted();

private:
    void replot();
    void show_data(const ChartDataPtr& data, const QString& message);

    const ResultSource& source_;
    ChartControls* controls_ = new ChartControls;
    Readout* caption_ = new Readout(ui_font(12), Ink::Muted);
    ChartCanvas* canvas_ = new ChartCanvas;
    ChartSpec spec_;
    bool is_fitted_ = false;
    QString placeholder_;
    std::optional<Moment> plotted_moment_;
    Background summing_;
    bool is_stale_ = false;
};

/// Its caption, and what it leaves out.
QString describe_chart(const ChartData& data);

}  // namespace tideline::widgets
