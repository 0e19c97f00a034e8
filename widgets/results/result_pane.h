#pragma once

#include "parts/tab_stack.h"
#include "results/result_page.h"

namespace tideline::widgets {

/// One group of result tabs.
class ResultPane final : public TabStack {
    Q_OBJECT

public:
    ResultPane();

    using TabStack::tabs;

    /// At that place among the tabs, or else last.
    void take(ResultPage& page, int place = -1);
    void close_page(ResultPage& page) { close_tab(tabs().indexOf(&page)); }
    void relabel(ResultPage& page);
    /// Outlines it as the pane that the keys act on.
    void set_marked(bool is_marked);

signals:
    void rerun_requested(tideline::widgets::ResultPage* page);

protected:
    bool release_tab(QWidget* page) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void show_menu(const QPoint& point);
    void ask_for_title(ResultPage& page);
    void close_all_but(const ResultPage* kept);

    bool is_marked_ = false;
};

}  // namespace tideline::widgets
