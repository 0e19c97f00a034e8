#pragma once

#include <QTableView>

#include "bridge/background.h"
#include "results/result_model.h"

class QMenu;

namespace tideline::widgets {

/// Shows a result, and keeps the rows that are on screen or selected in place while others come and go.
class ResultTable : public QTableView {
    Q_OBJECT

public:
    explicit ResultTable(ResultModel& model);

    ResultModel& result_model() const { return model_; }

    /// For presenting.
    void set_large(bool is_large);
    /// Shares all the spare width among the columns, where they would otherwise only fit their contents.
    void fill_width() { fills_width_ = true; }
    /// Shown while there are no lines.
    void set_placeholder(const QString& text);
    /// Copies the selected cells, or the whole table if there are none.
    void copy(bool with_header);

    /// Opens a cell's whole value.
    void inspect(const QModelIndex& index);

signals:
    /// Lets others add to a cell's menu.
    void menu_opening(QMenu* menu, const QModelIndex& index);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    struct ScrollAnchor {
        QPersistentModelIndex index;
        int lines_from_top = 0;
    };

    void remember_place();
    void restore_place();
    void fit_columns();
    std::pair<int, int> visible_lines() const;

    ResultModel& model_;
    QString placeholder_;
    Background copying_;
    std::vector<ScrollAnchor> anchors_;  ///< The first whose row survives a change stays where it was.
    bool all_selected_ = false;
    QItemSelection large_selection_;
    std::vector<int> needed_widths_;
    bool fitting_ = false;
    bool user_sized_ = false;
    bool fills_width_ = false;
};

}  // namespace tideline::widgets
