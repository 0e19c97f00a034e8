#pragma once

#include <QPointer>
#include <QSplitter>

#include "results/result_page.h"
#include "sheets/time_travel_sync.h"

namespace tideline::widgets {

class ResultPane;

/// A tab for each statement that gives rows, in one pane or several. Closing a tab stops its statement.
class ResultPanel : public QSplitter {
    Q_OBJECT

public:
    explicit ResultPanel(PanelContext& context);
    ~ResultPanel() override;

    /// The front one of the pane last used.
    ResultPage* current() const;
    QList<ResultPage*> pages() const;
    int tab_count() const { return static_cast<int>(pages().size()); }
    int live_count() const;

    /// Keeps the statement until it turns out to give rows, or ends without any. A script's subscription
    /// takes the place of the same one from an earlier run.
    void follow(const StatementPtr& statement, bool is_from_script);
    /// Counting from the left.
    int pane_number(const ResultPage& page) const;
    void close_current_tab();
    /// Into the pane on its right, or a new one there. The only tab of the last pane goes back to the first.
    void move_to_next_pane(ResultPage& page);
    /// There may be one pane more than there is now.
    void move_to_pane(ResultPage& page, int number);

signals:
    void page_added(tideline::widgets::ResultPage* page);
    void current_changed();
    /// A tab's statement has gone live, or has finished.
    void states_changed();
    void pane_added();

private:
    ResultPane* add_pane();
    ResultPane* pane_of(const QWidget* inside) const;
    void tidy_panes();
    void add_page(const StatementPtr& statement, const api::Started& result, bool replaces);
    std::vector<TimeTravelSync::Member> synced_results() const;

    PanelContext& context_;
    std::vector<StatementPtr> awaited_;
    QPointer<ResultPane> active_;
    TimeTravelSync sync_;
    int query_count_ = 0;
};

}  // namespace tideline::widgets
