#include "postgres/connect_dialog.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>

#include "bridge/sql_text.h"
#include "parts/callout.h"
#include "theme/wording.h"

namespace tideline::widgets {

namespace {

constexpr qsizetype kMostFixesShown = 12;

/// Of `tideline.inspect_postgres`.
enum InspectionColumn : std::uint8_t {
    KindColumn,
    SchemaColumn,
    NameColumn,
    ProblemColumn,
    FixColumn,
    StatementColumn
};

}  // namespace

ConnectDialog::ConnectDialog(api::Engine& engine, ScratchPostgres& scratch, QWidget* parent)
    : QDialog(parent),
      engine_(engine),
      conninfo_(new QLineEdit),
      tables_(new QTreeWidget),
      problems_(new Callout) {
    setWindowTitle(tr("Connect to PostgreSQL"));
    conninfo_->setAccessibleName(tr("Connection string"));
    conninfo_->setPlaceholderText("host=localhost user=postgres dbname=postgres");
    tables_->setAccessibleName(tr("Published tables"));
    tables_->setHeaderLabels({tr("Publication and table"), tr("State")});
    tables_->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    lay_out(scratch);
    forget_results();
    resize(760, 480);

    connect(conninfo_, &QLineEdit::textChanged, this, &ConnectDialog::forget_results);
    connect(tables_, &QTreeWidget::itemChanged, this, &ConnectDialog::keep_to_one_publication);
    connect(&scratch, &ScratchPostgres::ready, this, [this](const QString& conninfo) {
        conninfo_->setText(conninfo);
        check();
    });
    connect(&scratch, &ScratchPostgres::failed, this, [this](const QString& message) {
        problems_->explain({Ink::Bad, tr("It could not be started"), message});
        problems_->show();
    });
}

void ConnectDialog::lay_out(ScratchPostgres& scratch) {
    auto* check_button = new QPushButton(tr("&Check"));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    write_ = buttons->addButton(tr("&Write the SQL"), QDialogButtonBox::AcceptRole);
    QPushButton* scratch_button =
        buttons->addButton(tr("&Start a scratch PostgreSQL"), QDialogButtonBox::ResetRole);
    connect(check_button, &QPushButton::clicked, this, &ConnectDialog::check);
    connect(scratch_button, &QPushButton::clicked, &scratch, &ScratchPostgres::start);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto* row = new QHBoxLayout;
    row->addWidget(conninfo_);
    row->addWidget(check_button);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(make_paragraph(ui_font(13), Ink::Muted,
                                     tr("Give a connection string. With no table chosen, the SQL attaches "
                                        "the database, to keep result tables in it.")));
    layout->addLayout(row);
    layout->addWidget(problems_);
    layout->addWidget(tables_, 1);
    layout->addWidget(buttons);
    check_button->setDefault(true);
}

void ConnectDialog::forget_results() {
    inspection_.reset();
    server_problems_.clear();
    table_fixes_.clear();
    tables_->clear();
    problems_->hide();
    write_->setEnabled(false);
}

void ConnectDialog::check() {
    forget_results();
    const QString conninfo = conninfo_->text().isEmpty() ? conninfo_->placeholderText() : conninfo_->text();
    conninfo_->setText(conninfo);
    inspection_ = std::make_shared<Statement>(
        ("CALL tideline.inspect_postgres(" + as_literal(conninfo) + ")").toStdString());
    connect(inspection_.get(), &Statement::rows_arrived, this,
            [this](const api::RowsPtr& rows) { add_rows(*rows); });
    connect(inspection_.get(), &Statement::state_changed, this, &ConnectDialog::show_outcome);
    inspection_->start(engine_.connect());
}

void ConnectDialog::add_rows(const api::Rows& rows) {
    const QSignalBlocker quiet(tables_);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const auto cell = [&](InspectionColumn column) {
            return QString::fromStdString(rows.text(row, column).value_or(""));
        };
        const QString problem =
            cell(ProblemColumn).isEmpty() ? QString() : cell(ProblemColumn) + ". " + cell(FixColumn);
        if (cell(KindColumn) == "server") {
            server_problems_ << problem;
        } else if (cell(KindColumn) == "publication") {
            (new QTreeWidgetItem(tables_, {cell(NameColumn)}))->setExpanded(true);
        } else {
            auto* item = new QTreeWidgetItem(
                tables_->topLevelItem(tables_->topLevelItemCount() - 1),
                {cell(SchemaColumn) + "." + cell(NameColumn), problem.isEmpty() ? tr("Ready") : problem});
            item->setData(0, Qt::UserRole,
                          as_identifier(cell(SchemaColumn)) + "." + as_identifier(cell(NameColumn)));
            item->setData(1, Qt::UserRole, cell(NameColumn));
            item->setToolTip(1, plain_tooltip(item->text(1)));
            item->setCheckState(
                0, problem.isEmpty() && tables_->topLevelItemCount() == 1 ? Qt::Checked : Qt::Unchecked);
            item->setDisabled(!problem.isEmpty());
            if (!problem.isEmpty()) table_fixes_ << cell(StatementColumn);
        }
    }
}

void ConnectDialog::show_outcome() {
    if (!inspection_->finished()) return;
    if (inspection_->state() != Statement::State::Done) {
        const api::Failure& failure = inspection_->failure();
        server_problems_ << QString::fromStdString(failure.message) << failure_explanation(failure);
    }
    write_->setEnabled(server_problems_.isEmpty());
    if (!server_problems_.isEmpty()) {
        problems_->explain(
            {Ink::Bad, tr("It cannot be followed yet"), server_problems_.join('\n').trimmed()});
    } else if (tables_->topLevelItemCount() == 0) {
        problems_->explain({Ink::Bad, tr("It publishes no table"),
                            tr("To follow tables a and b, run this there, in this order. PostgreSQL refuses "
                               "to change the rows of a published table that has no replica identity."),
                            "ALTER TABLE a REPLICA IDENTITY FULL;\nALTER TABLE b REPLICA IDENTITY "
                            "FULL;\nCREATE PUBLICATION tideline FOR TABLE a, b;"});
    } else if (!table_fixes_.isEmpty()) {
        QStringList statements = table_fixes_;
        statements.removeAll("");
        statements.removeDuplicates();
        problems_->explain({Ink::Caution, tr("Some tables cannot be followed yet"),
                            statements.isEmpty()
                                ? tr("Each one's state says why.")
                                : tr("Each one's state says why. Run this there, and check again."),
                            statements.mid(0, kMostFixesShown).join('\n')});
    }
    problems_->setVisible(!server_problems_.isEmpty() || !table_fixes_.isEmpty() ||
                          tables_->topLevelItemCount() == 0);
    emit checked();
}

/// A source follows one.
void ConnectDialog::keep_to_one_publication(const QTreeWidgetItem* changed) {
    if (changed->checkState(0) != Qt::Checked) return;
    for (QTreeWidgetItemIterator item(tables_, QTreeWidgetItemIterator::Checked); *item != nullptr; ++item) {
        if ((*item)->parent() != changed->parent()) (*item)->setCheckState(0, Qt::Unchecked);
    }
}

QString ConnectDialog::script() const {
    const QString conninfo = as_literal(conninfo_->text());
    QStringList tables;
    QString publication;
    QString last_table;
    for (QTreeWidgetItemIterator item(tables_, QTreeWidgetItemIterator::Checked); *item != nullptr; ++item) {
        tables << (*item)->data(0, Qt::UserRole).toString();
        publication = (*item)->parent()->text(0);
        last_table = (*item)->data(1, Qt::UserRole).toString();
    }
    if (tables.isEmpty()) {
        return QString(
                   "CALL epsio.attach(%1);\n\n-- CALL epsio.create_view('name', 'SELECT …');\n\n"
                   "SUBSCRIBE (SELECT * FROM epsio.list_views());\n")
            .arg(conninfo);
    }
    return QString(
               "CREATE SOURCE upstream FROM POSTGRES\n  CONNECTION %1\n  PUBLICATION %2 FOR TABLES "
               "(%3);\n\nSUBSCRIBE %4;\n")
        .arg(conninfo, as_literal(publication), tables.join(", "), as_identifier(last_table));
}

}  // namespace tideline::widgets
