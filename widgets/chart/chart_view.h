#pragma once

#include "bridge/background.h"
#include "chart/plot.h"
#include "sheets/result_source.h"

class QComboBox;

namespace tideline::widgets {

class Segments;

/// A result as a chart, with the choice of what to plot.
class ChartView : public QWidget {
    Q_OBJECT

public:
    explicit ChartView(const ResultSource& source);

    const Series& series() const { return plot_->series(); }
    /// Catches up with the source. A small sheet is drawn at once, and a large one when it has been summed.
    void refresh(const QString& placeholder);
    /// What it plots, by the columns' names. Empty until it has been shown.
    QStringList save_choice() const;
    void restore_choice(const QStringList& saved);

signals:
    void choice_changed();
    void plotted();

private:
    ChartChoice choice() const;
    void choose_at_first(const Sheet& sheet);
    void replot();

    const ResultSource& source_;
    Segments* kind_;
    QComboBox *x_, *y_;
    Plot* plot_ = new Plot;
    QString placeholder_;
    bool has_chosen_ = false;
    std::optional<Moment> plotted_moment_;
    Background summing_;
    bool is_stale_ = false;
};

}  // namespace tideline::widgets
