#pragma once

#include <QPlainTextEdit>

#include "bridge/statement.h"
#include "theme/theme.h"

namespace tideline::widgets {

/// A line for each statement's outcome, each notice and each problem with a file.
class LogView : public QPlainTextEdit {
    Q_OBJECT

public:
    LogView();

    void follow(const Statement& statement);
    void add_success(const QString& message);
    void add_notice(const QString& message);
    void add_problem(const QString& message);

signals:
    /// For a failure, and for news that is not a statement's outcome.
    void reported(tideline::widgets::Ink ink, const QString& text);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void recolor();
    void add_outcome(const Statement& statement);
    void add_line(const QString& symbol, Ink ink, const QString& text, const QString& aside = {});
};

}  // namespace tideline::widgets
