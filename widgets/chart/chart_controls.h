#pragma once

#include <QWidget>

#include "chart/chart_spec.h"

class QComboBox;
class QMenu;
class QToolButton;

namespace tideline::widgets {

class Segments;

/// The choice of what a chart plots, which reads as a sentence: "avg of delay by day, split by origin".
class ChartControls : public QWidget {
    Q_OBJECT

public:
    ChartControls();

    /// `spec` must fit the result.
    void show_spec(const ChartSpec& spec, const api::Started& result);
    /// Leaves only the aggregate and its column, for a single number.
    void set_single(bool is_single);

signals:
    void changed(const tideline::widgets::ChartSpec& spec);

private:
    void fill_values(QMenu& menu);
    void change(const std::function<void(ChartSpec&)>& edit);
    void show_choices() const;

    ChartSpec spec_;
    QStringList numbers_;
    bool is_single_ = false;
    Segments* kind_;
    QComboBox *aggregate_, *x_, *split_;
    QToolButton* values_;
    QWidget* places_;
};

}  // namespace tideline::widgets
