#pragma once

#include "bridge/lookup.h"
#include "inside/row_questions.h"
#include "time/panel_context.h"
#include "window/main_window.h"

namespace tideline::widgets {

class AnswerTable;
class ResultPage;

/// Offers the questions about rows wherever there are rows, and has the panel answer them.
class InsideCommands : public QObject {
    Q_OBJECT

public:
    InsideCommands(PanelContext& context, MainWindow& window);

    /// The rows that put a view in error, or those that made a check fail, with the cursor at that time.
    void show_fault(api::Id object);

signals:
    void object_selected(tideline::api::Id object);

private:
    /// Gives the subject, at once or when the engine has said what its key is.
    using SubjectGiver = std::function<void(std::function<void(const Subject&)>)>;

    void connect_page(ResultPage* page);
    void connect_actions();
    void offer_about_object(QMenu& menu, const api::Object& object);
    void offer_about_answer(QMenu& menu, const AnswerTable& table, const Line& line);
    void offer_about_row(QMenu& menu, const Subject& subject, const SubjectGiver& with_key, const Line& line,
                         std::optional<Moment> change);
    void offer_about_result(QMenu& menu, const Subject& subject);
    Subject subject_of(const ResultPage& page) const;
    void stop_at_breakpoints();
    void ask(Question question);

    PanelContext& context_;
    MainWindow& window_;
    Lookup finding_key_;
    /// Where a check last paused the clock, until that runs again.
    std::optional<std::pair<std::string, api::Time>> breakpoint_;
};

}  // namespace tideline::widgets
