#pragma once

#include <QStackedWidget>
#include <QTabBar>

#include "inside/answer_table.h"

namespace tideline::widgets {

/// The answer to a question, with a tab for each part. It follows the time cursor, and a live answer runs
/// only while it is in sight.
class AnswerPanel : public QWidget {
    Q_OBJECT

public:
    AnswerPanel(PanelContext& context, const QString& name, QString hint);

    /// Cancels the one before, and keeps it to go back to.
    void ask(Question question);
    /// Likewise, but with no way back.
    void ask_afresh(Question question);
    void clear();
    /// Brings forward the first part with such a title that changed in the moment, once that is known.
    void prefer_changed(const QString& opening);

    QString title() const { return questions_.empty() ? QString() : questions_.back().title; }
    /// Of the tabs that are shown, with their counts.
    QStringList tab_titles() const;
    /// Null while no part is shown.
    AnswerTable* current() const { return qobject_cast<AnswerTable*>(pages_->currentWidget()); }
    bool is_working() const { return std::ranges::any_of(tables_, &AnswerTable::is_working); }
    QString message() const { return message_->text(); }

signals:
    void refreshed();
    void closed();
    void script_requested(const std::string& sql);
    /// Lets others add to a row's menu.
    void menu_opening(QMenu* menu, const tideline::widgets::AnswerTable& table,
                      const tideline::widgets::Line& line);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void drop_tables();
    void make_tables();
    void follow_time();
    void refresh();
    bool is_shown(const AnswerTable& table) const;
    QString describe_question() const;

    PanelContext& context_;
    QString name_, hint_;
    std::deque<Question> questions_;  ///< The last is shown.
    QList<AnswerTable*> tables_;
    std::unique_ptr<api::Handle> hold_;
    QString preferred_;
    bool is_tab_chosen_ = false;  ///< Until then, the first that has rows comes forward.

    QLabel* title_ = make_label(ui_font(14, QFont::DemiBold), Ink::Text);
    QTabBar* tabs_ = new QTabBar;
    QToolButton *back_, *as_sql_, *close_;
    QStackedWidget* pages_ = new QStackedWidget;
    QLabel* message_ = make_paragraph(ui_font(13), Ink::Muted);
};

}  // namespace tideline::widgets
