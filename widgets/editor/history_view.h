#pragma once

#include <QLineEdit>
#include <QListWidget>
#include <QThreadPool>
#include <QTimer>

namespace tideline::widgets {

/// The statements that were run from the editor, newest first and each once, to search and to use again.
class HistoryView : public QListWidget {
    Q_OBJECT

public:
    /// It lasts from run to run in `file`, without its secrets.
    explicit HistoryView(QString file);
    ~HistoryView() override;

    QLineEdit* search() const { return search_; }
    void add(const std::string& statement);

signals:
    void statement_chosen(const QString& statement);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void list_matches();
    void save();

    QString file_;
    QStringList statements_;
    QStringList unsaved_;
    QLineEdit* search_;
    QTimer flush_timer_;
    QThreadPool writer_;
};

}  // namespace tideline::widgets
