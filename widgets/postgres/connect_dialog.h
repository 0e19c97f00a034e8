#pragma once

#include <QDialog>

#include "bridge/lookup.h"
#include "postgres/scratch_postgres.h"

class QCheckBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QTreeWidget;
class QTreeWidgetItem;

namespace tideline::widgets {

class Callout;

/// Checks what following or copying a PostgreSQL database needs, lists its tables and views, and writes the
/// SQL.
class ConnectDialog : public QDialog {
    Q_OBJECT

public:
    ConnectDialog(api::Engine& engine, ScratchPostgres& scratch, QWidget* parent);

    /// For the checked tables; with none, for keeping result tables there.
    QString script(const api::Overview& overview) const;

signals:
    void checked();

private:
    void lay_out(ScratchPostgres& scratch);
    QWidget* make_fix_box();
    void forget_results();
    void check();
    void show_findings(const Answer& answer);
    /// Takes a row of `tideline.inspect_postgres`.
    void add_finding(const QStringList& row);
    QTreeWidgetItem* add_group(const QString& title);
    void choose_first_way();
    void explain_state();
    void show_fix(const QTreeWidgetItem* item);
    void run_fix();
    void keep_to_one_way(const QTreeWidgetItem* changed);
    /// Each is a table, under the publication or the copying that it would come by.
    std::vector<const QTreeWidgetItem*> chosen_tables() const;

    api::Engine& engine_;
    QLineEdit* conninfo_;
    QTreeWidget* findings_;
    Callout* state_;
    QWidget* fix_box_ = nullptr;
    QLabel* problem_ = nullptr;
    QPlainTextEdit* fix_ = nullptr;
    QPushButton *copy_fix_ = nullptr, *run_fix_ = nullptr, *write_ = nullptr;
    QCheckBox* traffic_ = nullptr;

    // These are groups among the findings, or null.
    QTreeWidgetItem *server_ = nullptr, *publication_ = nullptr, *copying_ = nullptr, *views_ = nullptr;
    bool can_follow_ = false;
    /// A setting may take effect only once the server has restarted.
    QString fix_that_ran_;

    std::unique_ptr<api::Session> fixer_;
    Lookup asking_;
};

}  // namespace tideline::widgets
