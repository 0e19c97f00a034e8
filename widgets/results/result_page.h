#pragma once

#include <QStackedWidget>

#include "chart/chart_view.h"
#include "parts/callout.h"
#include "results/result_bar.h"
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

    QString state_text() const { return state_->text(); }
    QString time_text() const { return bar_->time(); }
    QString summary_text() const { return summary_->text(); }

    /// Which view is shown, and what the chart plots.
    QStringList save_look() const;
    void restore_look(const QStringList& saved);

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
    void explanation_requested(const tideline::widgets::Line& line, tideline::widgets::SheetPart part);
    /// Asks why a view's window with that end, in Unix milliseconds, has not closed.
    void window_questioned(tideline::api::Id view, std::optional<double> end);
    void pane_requested();
    void reported(bool succeeded, const QString& message);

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
    void refresh();

    PanelContext& context_;
    StatementPtr statement_;
    ResultSource source_;
    std::optional<Explanation> stall_;
    bool was_arranging_ = false;

    ResultBar* bar_;
    QStackedWidget* views_ = new QStackedWidget;
    ResultTable *rows_, *changes_;
    ChartView* chart_;
    Callout* trouble_ = new Callout;
    QLabel* state_ = make_label(ui_font(12, QFont::DemiBold), Ink::Muted);
    Readout* summary_ = new Readout(ui_font(12), Ink::Muted);
};

}  // namespace tideline::widgets
