#pragma once

#include <QAction>
#include <QStackedWidget>

#include "chart/chart_view.h"
#include "parts/callout.h"
#include "results/export_job.h"
#include "results/result_bar.h"
#include "results/result_request.h"
#include "results/result_table.h"

namespace tideline::widgets {

/// One statement's rows, changes or chart, with the time that they show and the state that they are in.
class ResultPage : public QWidget {
    Q_OBJECT

public:
    enum class View : std::uint8_t { Rows, Changes, Chart };

    ResultPage(PanelContext& context, StatementPtr statement, const api::Started& result);
    ~ResultPage() override;

    Statement& statement() const { return *statement_; }
    ResultSource& source() { return source_; }
    const ResultSource& source() const { return source_; }
    ResultBar& bar() const { return *bar_; }
    View view() const { return static_cast<View>(bar_->views->current()); }
    /// Of the changes while they are shown, and otherwise of the rows.
    ResultTable& table() const { return view() == View::Changes ? *changes_ : *rows_; }
    ResultModel& model() const { return table().result_model(); }
    ChartView& chart() const { return *chart_; }
    /// For a question whose answer is wanted only while the page lasts.
    Lookup& lookup() { return lookup_; }

    QString state_text() const { return state_->text(); }
    QString time_text() const { return bar_->time(); }
    QString summary_text() const { return summary_->text(); }

    /// Its view, chart, sort and filter, whether it is pinned, and any title that it was given.
    QJsonObject save_look() const;
    /// The look may be of a result with other columns.
    void restore_look(const QJsonObject& look);
    void set_view(View view) const { bar_->views->set_current(static_cast<int>(view)); }
    void rename(const QString& title);
    /// A pinned result is not replaced when its script runs again.
    bool is_pinned() const { return is_pinned_; }
    void set_pinned(bool is_pinned);
    /// What can be done with the result as a whole.
    void add_actions(QMenu& menu);

    bool can_stop() const { return source_.is_arranging() || !statement_->finished(); }
    /// Gives up a sort or a filter that is under way, and keeps the rows as shown; or else stops the
    /// statement.
    void stop();
    void choose_and_export();
    void export_to(const QString& path);

signals:
    /// What it shows has been brought up to date.
    void refreshed();
    void look_changed();
    void arranging_changed();
    void statement_requested(const std::string& sql);
    void verification_requested();
    /// These two let others add to the result's menu, and to a row's.
    void menu_opening(QMenu* menu);
    void row_menu_opening(QMenu* menu, const tideline::widgets::Line& line);
    /// Asks which input rows make its query fail.
    void fault_questioned();
    /// Asks why a view's window with that end, in Unix milliseconds, has not closed.
    void window_questioned(tideline::api::Id view, std::optional<double> end);
    void pane_requested();
    void tile_requested();
    void rows_requested(const tideline::widgets::ResultRequest& request);
    void reported(bool succeeded, const QString& message);
    void export_started(tideline::widgets::ExportJob* job);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void lay_out();
    void connect_controls();
    ResultTable* make_table(SheetPart part);
    void fill_menu(QMenu& menu, const QModelIndex& index);
    void offer_window_question(QMenu& menu, const Line& line);
    const api::Object* edited_table() const;
    void follow_overview();
    void show_rows_of(const Series& series, const Series::Point& point);
    void insert_row();
    Explanation explain(const api::Failure& failure) const;
    void refresh();

    PanelContext& context_;
    StatementPtr statement_;
    ResultSource source_;
    Lookup lookup_;
    std::optional<Explanation> stall_;
    bool was_arranging_ = false;
    bool is_pinned_ = false;
    QString given_title_;
    QAction* insert_ = new QAction(tr("Insert a row…"), this);

    ResultBar* bar_;
    QStackedWidget* views_ = new QStackedWidget;
    ResultTable *rows_, *changes_;
    ChartView* chart_;
    Callout* trouble_ = new Callout;
    QLabel* state_ = make_label(ui_font(12, QFont::DemiBold), Ink::Muted);
    Readout* summary_ = new Readout(ui_font(12), Ink::Muted);
};

}  // namespace tideline::widgets
