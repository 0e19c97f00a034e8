#pragma once

#include <QDialog>
#include <QTimer>

#include "bridge/dump_load.h"

class QLabel;
class QPlainTextEdit;
class QProgressBar;

namespace tideline::widgets {

class Readout;

/// Offers to load a dump, shows how far the load has come, and then lists what was refused.
class DumpDialog : public QDialog {
    Q_OBJECT

public:
    DumpDialog(api::Engine& engine, QString path, QWidget* parent);

    void load();
    bool has_ended() const { return load_ && load_->finished(); }
    QString summary() const;
    QString report() const;
    /// During a load it only stops that, so that the list is not lost.
    void reject() override;

signals:
    /// The user would rather edit the file.
    void text_wanted(const QString& path);
    void ended(bool is_whole, const QString& summary);

private:
    void show_progress();
    void show_outcome();
    QString describe_outcome() const;

    api::Engine& engine_;
    QString path_;
    QString name_;
    std::unique_ptr<DumpLoad> load_;
    QTimer progress_timer_;
    QLabel* summary_;
    QProgressBar* bar_;
    Readout* running_;
    QPlainTextEdit* report_;
    QPushButton* load_button_;
    QPushButton* edit_button_;
    QPushButton* copy_button_;
    QPushButton* close_button_;
};

}  // namespace tideline::widgets
