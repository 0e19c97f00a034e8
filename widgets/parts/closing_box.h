#pragma once

#include <QMessageBox>

namespace tideline::widgets {

/// Says what closing the window waits for, and lets the user close it anyway or keep it open.
class ClosingBox : public QMessageBox {
    Q_OBJECT

public:
    ClosingBox(const QString& awaited, QWidget& window);

    void show_problem(const QString& problem, const QString& explanation);
    bool closes_anyway() const { return clickedButton() == close_anyway_; }

private:
    const QAbstractButton* close_anyway_;
};

}  // namespace tideline::widgets
