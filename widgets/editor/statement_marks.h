#pragma once

#include <QTimer>

#include <map>

#include "bridge/statement.h"

namespace tideline::widgets {

class InlineError;
class SqlEditor;

/// Shows in an editor how each statement last ran: a dot in the margin, and its error at its place.
/// A mark moves with its statement, and goes when the statement is edited.
class StatementMarks : public QObject {
    Q_OBJECT

public:
    explicit StatementMarks(SqlEditor& editor);

    void follow(Statement& statement, api::TextSpan span);
    /// Underlines a mistake in a statement that has not been run, until the next edit or run.
    void show_mistake(api::TextSpan statement, const api::Failure& failure);
    /// What the margin shows beside a line.
    std::optional<Statement::State> state_at(int line) const;

private:
    struct Mark {
        std::uint64_t run = 0;
        api::TextSpan span;
        Statement::State state = Statement::State::Queued;
    };

    void update(std::uint64_t run, const Statement& statement);
    void adjust_to_edit(std::size_t offset, std::size_t removed, std::size_t inserted);
    Mark* find(std::uint64_t run);
    void define_markers();
    void redraw();
    api::Failure with_rollback_note(const Mark& failed) const;
    void show_error(api::TextSpan statement, const api::Failure& failure);

    SqlEditor& editor_;
    InlineError* error_;
    std::map<Statement::State, int> markers_;
    std::vector<Mark> marks_;  ///< In the order of the text, without overlaps.
    std::uint64_t runs_ = 0;
    std::uint64_t failed_run_ = 0;
    api::Failure failure_;
    std::optional<std::pair<api::TextSpan, api::Failure>> mistake_;
    bool reveal_failure_ = false;
    QTimer redraw_timer_;
};

}  // namespace tideline::widgets
