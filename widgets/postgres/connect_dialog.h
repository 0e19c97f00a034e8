#pragma once

#include <QDialog>

#include "bridge/statement.h"
#include "postgres/scratch_postgres.h"

class QLineEdit;
class QTreeWidget;
class QTreeWidgetItem;

namespace tideline::widgets {

class Callout;

/// Checks what following a PostgreSQL database needs, lists its published tables, and writes the SQL.
class ConnectDialog : public QDialog {
    Q_OBJECT

public:
    ConnectDialog(api::Engine& engine, ScratchPostgres& scratch, QWidget* parent);

    /// For the checked tables; with none, for keeping result tables there.
    QString script() const;

signals:
    void checked();

private:
    void lay_out(ScratchPostgres& scratch);
    void forget_results();
    void check();
    void add_rows(const api::Rows& rows);
    void show_outcome();
    void keep_to_one_publication(const QTreeWidgetItem* changed);

    api::Engine& engine_;
    QLineEdit* conninfo_;
    QTreeWidget* tables_;
    Callout* problems_;
    QPushButton* write_ = nullptr;
    QStringList server_problems_;
    QStringList
        table_fixes_;  ///< For each table with a problem, the statement that fixes it, if there is one.
    StatementPtr inspection_;
};

}  // namespace tideline::widgets
