#include "postgres/connect_dialog.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTreeWidget>

#include "bridge/sql_text.h"
#include "parts/callout.h"
#include "parts/controls.h"
#include "theme/wording.h"
#include "tideline/upstream.h"

namespace tideline::widgets {

namespace {

/// Of `tideline.inspect_postgres`.
enum InspectionColumn : std::uint8_t {
    KindColumn,
    SchemaColumn,
    NameColumn,
    ProblemColumn,
    FixColumn,
    StatementColumn
};

/// What an item of the findings holds, besides its texts.
enum FindingRole : std::uint16_t { SchemaRole = Qt::UserRole, NameRole, StatementRole };

QString finding(const QTreeWidgetItem& item, FindingRole role) {
    return item.data(0, role).toString();
}

/// A fix of several statements is all or nothing, since its second may be safe only after its first. One that
/// waited long for a lock would hold up the table's own users.
std::vector<std::string> as_careful_statements(const std::string& fix) {
    std::vector<std::string> statements{"SET lock_timeout = '3s'"};
    const std::vector<api::TextSpan> spans = api::split_statements(fix);
    if (spans.size() > 1) statements.emplace_back("BEGIN");
    for (const api::TextSpan span : spans) statements.push_back(fix.substr(span.offset, span.length));
    if (spans.size() > 1) statements.emplace_back("COMMIT");
    return statements;
}

/// The script replaces its source, so that it can be run again, and must not replace another.
QString free_source_name(const api::Overview& overview, QStringList taken) {
    for (const api::Object& object : overview.objects) taken << QString::fromStdString(object.name);
    QString name = "upstream";
    for (int n = 2; taken.contains(name); ++n) name = "upstream_" + QString::number(n);
    return name;
}

}  // namespace

ConnectDialog::ConnectDialog(api::Engine& engine, ScratchPostgres& scratch, QWidget* parent)
    : QDialog(parent),
      engine_(engine),
      conninfo_(new QLineEdit),
      findings_(new QTreeWidget),
      state_(new Callout) {
    setWindowTitle(tr("Connect to PostgreSQL"));
    conninfo_->setAccessibleName(tr("Connection string"));
    conninfo_->setPlaceholderText("host=localhost user=postgres dbname=postgres");
    findings_->setAccessibleName(tr("Tables and views"));
    findings_->setHeaderLabels({tr("What it has"), tr("State")});
    findings_->setUniformRowHeights(true);
    findings_->header()->resizeSection(0, 330);
    lay_out(scratch);
    forget_results();
    resize(840, 620);

    connect(conninfo_, &QLineEdit::textChanged, this, &ConnectDialog::forget_results);
    connect(findings_, &QTreeWidget::itemChanged, this, &ConnectDialog::keep_to_one_way);
    connect(findings_, &QTreeWidget::currentItemChanged, this, &ConnectDialog::show_fix);
    connect(&scratch, &ScratchPostgres::ready, this, [this](const QString& conninfo) {
        conninfo_->setText(conninfo);
        traffic_->show();
        check();
    });
    connect(&scratch, &ScratchPostgres::failed, this, [this](const QString& message) {
        state_->explain({Ink::Bad, tr("It could not be started"), message});
        state_->show();
    });
}

void ConnectDialog::lay_out(ScratchPostgres& scratch) {
    auto* check_button = new QPushButton(tr("&Check"));
    auto* scratch_button = new QPushButton(tr("&Start a scratch PostgreSQL"));
    traffic_ = new QCheckBox(tr("Give it &traffic"));
    traffic_->setToolTip(
        tr("Hires, moves and lets go of employees in the scratch server, also after this dialog has closed"));
    traffic_->setChecked(scratch.has_traffic());
    QDialogButtonBox* buttons = make_dialog_buttons(*this);
    write_ = buttons->addButton(tr("&Write the SQL"), QDialogButtonBox::AcceptRole);
    connect(check_button, &QPushButton::clicked, this, &ConnectDialog::check);
    connect(scratch_button, &QPushButton::clicked, &scratch, &ScratchPostgres::start);
    connect(traffic_, &QCheckBox::toggled, &scratch, &ScratchPostgres::set_traffic);

    auto* row = new QHBoxLayout;
    row->addWidget(conninfo_);
    row->addWidget(check_button);
    auto* bottom = new QHBoxLayout;
    bottom->addWidget(scratch_button);
    bottom->addWidget(traffic_);
    bottom->addWidget(buttons, 1);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(make_paragraph(ui_font(13), Ink::Muted,
                                     tr("Give a connection string. With no table chosen, the SQL attaches "
                                        "the database, to keep result tables in it.")));
    layout->addLayout(row);
    layout->addWidget(state_);
    layout->addWidget(findings_, 1);
    layout->addWidget(fix_box_ = make_fix_box());
    layout->addLayout(bottom);
    traffic_->setVisible(scratch.is_running());
    check_button->setDefault(true);
}

QWidget* ConnectDialog::make_fix_box() {
    problem_ = make_paragraph(ui_font(13), Ink::Text);
    fix_ = make_text_view(tr("The fix"), code_font(12));
    fix_->setFixedHeight(66);
    fix_->setLineWrapMode(QPlainTextEdit::WidgetWidth);
    copy_fix_ = new QPushButton(tr("Co&py the fix"));
    run_fix_ = new QPushButton(tr("&Run it there"));
    connect(copy_fix_, &QPushButton::clicked, this,
            [this] { QGuiApplication::clipboard()->setText(fix_->toPlainText()); });
    connect(run_fix_, &QPushButton::clicked, this, &ConnectDialog::run_fix);

    auto* box = new QWidget;
    auto* grid = new QGridLayout(box);
    grid->setContentsMargins({});
    grid->addWidget(problem_, 0, 0, 1, 2);
    grid->addWidget(fix_, 1, 0, 2, 1);
    grid->addWidget(copy_fix_, 1, 1);
    grid->addWidget(run_fix_, 2, 1);
    return box;
}

void ConnectDialog::forget_results() {
    asking_.cancel();
    fixer_.reset();
    fix_that_ran_.clear();
    server_ = publication_ = copying_ = views_ = nullptr;
    can_follow_ = false;
    findings_->clear();
    state_->hide();
    fix_box_->hide();
    write_->setEnabled(false);
}

void ConnectDialog::check() {
    if (conninfo_->text().isEmpty()) conninfo_->setText(conninfo_->placeholderText());
    forget_results();
    state_->explain({Ink::Text, {}, tr("Checking…")});
    state_->show();
    asking_.ask(engine_,
                {("CALL tideline.inspect_postgres(" + as_literal(conninfo_->text()) + ")").toStdString()},
                [this](const Answer& answer) { show_findings(answer); });
}

void ConnectDialog::show_findings(const Answer& answer) {
    if (answer.failure) {
        state_->explain(
            {Ink::Bad, tr("It cannot be reached"),
             (QString::fromStdString(answer.failure->message) + '\n' + failure_explanation(*answer.failure))
                 .trimmed()});
    } else {
        can_follow_ = true;
        {
            const QSignalBlocker quiet(findings_);
            for (const QStringList& row : answer.texts()) add_finding(row);
        }
        choose_first_way();
        explain_state();
    }
    emit checked();
}

QTreeWidgetItem* ConnectDialog::add_group(const QString& title) {
    auto* group = new QTreeWidgetItem(findings_, {title});
    group->setFont(0, ui_font(13, QFont::DemiBold));
    return group;
}

void ConnectDialog::add_finding(const QStringList& row) {
    const QString& kind = row[KindColumn];
    const QString name = row[SchemaColumn] + "." + row[NameColumn];
    const bool is_sound = row[ProblemColumn].isEmpty();
    QTreeWidgetItem* item = nullptr;
    if (kind == "server" || kind == "no publication") {
        if (server_ == nullptr) server_ = add_group(tr("What following needs"));
        can_follow_ &= kind != "server";
        item = new QTreeWidgetItem(server_, {kind == "server" ? tr("Replication") : tr("A publication")});
    } else if (kind == "publication") {
        item = publication_ = add_group(tr("Follow publication %1").arg(row[NameColumn]));
    } else if (kind == "view") {
        if (views_ == nullptr) {
            views_ = add_group(tr("Bring in its views"));
            views_->setCheckState(0, Qt::Checked);
            views_->setText(1, tr("Those over the chosen tables, with their functions"));
        }
        item = new QTreeWidgetItem(views_, {name, tr("Ready")});
    } else {
        if (kind == "copy" && copying_ == nullptr) {
            copying_ = add_group(tr("Copy without following"));
            copying_->setText(1, tr("Needs only SELECT, and is refreshed each minute"));
        }
        QTreeWidgetItem* way = kind == "copy" ? copying_ : publication_;
        item = new QTreeWidgetItem(way, {name, tr("Ready")});
        if (is_sound && (kind == "copy" || can_follow_)) {
            item->setCheckState(0, Qt::Unchecked);
            way->setFlags(way->flags() | Qt::ItemIsAutoTristate);
            if (!way->data(0, Qt::CheckStateRole).isValid()) way->setCheckState(0, Qt::Unchecked);
        }
    }
    item->setData(0, SchemaRole, row[SchemaColumn]);
    item->setData(0, NameRole, row[NameColumn]);
    if (is_sound) return;
    item->setData(0, StatementRole, row[StatementColumn]);
    item->setText(
        1, row[ProblemColumn] +
               (row[StatementColumn].isEmpty() && !row[FixColumn].isEmpty() ? ". " + row[FixColumn] : ""));
    item->setToolTip(1, plain_tooltip(item->text(1)));
    item->setForeground(1, theme().tone(Ink::Caution).ink);
}

/// Following comes before copying.
void ConnectDialog::choose_first_way() {
    for (int i = 0; i < findings_->topLevelItemCount(); ++i) {
        QTreeWidgetItem* group = findings_->topLevelItem(i);
        const bool is_way = group->flags().testFlag(Qt::ItemIsAutoTristate);
        const bool is_chosen = is_way && chosen_tables().empty();
        if (is_chosen) group->setCheckState(0, Qt::Checked);
        group->setExpanded(group != copying_ || is_chosen);
    }
    write_->setEnabled(can_follow_ || !chosen_tables().empty());
    for (QTreeWidgetItemIterator item(findings_); *item != nullptr; ++item) {
        if ((*item)->data(0, StatementRole).isValid() && (*item)->parent() != views_)
            return findings_->setCurrentItem(*item);
    }
}

void ConnectDialog::explain_state() {
    const std::vector<const QTreeWidgetItem*> chosen = chosen_tables();
    const bool copies = !chosen.empty() && chosen.front()->parent() == copying_;
    if (copies) {
        state_->explain({Ink::Caution, tr("It cannot be followed yet, but it can be copied"),
                         tr("A copy changes nothing there. To follow each change as it happens, select a "
                            "problem below for its fix.")});
    } else if (chosen.empty()) {
        state_->explain(
            {Ink::Bad, tr("No table can be read yet"), tr("Select a problem below for its fix.")});
    }
    state_->setVisible(copies || chosen.empty());
}

void ConnectDialog::show_fix(const QTreeWidgetItem* item) {
    fix_box_->setVisible(item != nullptr && item->data(0, StatementRole).isValid());
    if (item == nullptr) return;
    const QString statement = finding(*item, StatementRole);
    const bool has_run = !statement.isEmpty() && statement == fix_that_ran_;
    problem_->setText((has_run ? tr("The fix was run, but has not taken effect yet. ") : "") +
                      shortened(item->text(1), 400));
    set_ink(*problem_, Ink::Text);
    fix_->setPlainText(statement);
    for (QWidget* part : std::initializer_list<QWidget*>{fix_, copy_fix_, run_fix_})
        part->setVisible(!statement.isEmpty());
    run_fix_->setEnabled(!has_run);
}

void ConnectDialog::run_fix() {
    run_fix_->setEnabled(false);
    fixer_ = api::connect_to_postgres(conninfo_->text().toStdString());
    const QString fix = fix_->toPlainText();
    asking_.ask(*fixer_, as_careful_statements(fix.toStdString()), [this, fix](const Answer& answer) {
        if (!answer.failure) {
            check();
            fix_that_ran_ = fix;
            return;
        }
        fixer_.reset();
        problem_->setText(shortened(tr("PostgreSQL refused it: %1. Copy it for someone who may run it.")
                                        .arg(QString::fromStdString(answer.failure->message)),
                                    400));
        set_ink(*problem_, Ink::Bad);
        run_fix_->setEnabled(true);
        emit checked();
    });
}

/// A source follows one publication, or none.
void ConnectDialog::keep_to_one_way(const QTreeWidgetItem* changed) {
    if (changed->parent() != nullptr && changed->checkState(0) == Qt::Checked) {
        for (int i = 0; i < findings_->topLevelItemCount(); ++i) {
            QTreeWidgetItem* group = findings_->topLevelItem(i);
            if (group != changed->parent() && group != views_ && group->checkState(0) != Qt::Unchecked)
                group->setCheckState(0, Qt::Unchecked);
        }
    }
    if (changed->parent() == nullptr) write_->setEnabled(can_follow_ || !chosen_tables().empty());
}

std::vector<const QTreeWidgetItem*> ConnectDialog::chosen_tables() const {
    std::vector<const QTreeWidgetItem*> tables;
    for (QTreeWidgetItemIterator item(findings_, QTreeWidgetItemIterator::Checked); *item != nullptr;
         ++item) {
        if ((*item)->parent() != nullptr) tables.push_back(*item);
    }
    return tables;
}

QString ConnectDialog::script(const api::Overview& overview) const {
    const QString conninfo = as_literal(conninfo_->text());
    const std::vector<const QTreeWidgetItem*> chosen = chosen_tables();
    if (chosen.empty()) {
        return QString(
                   "CALL epsio.attach(%1);\n\n-- CALL epsio.create_view('name', 'SELECT …');\n\n"
                   "SUBSCRIBE (SELECT * FROM epsio.list_views());\n")
            .arg(conninfo);
    }
    QStringList tables;
    QStringList aliases;
    for (const QTreeWidgetItem* table : chosen) {
        const QString schema = finding(*table, SchemaRole);
        const QString name = finding(*table, NameRole);
        aliases << as_identifier(aliases.contains(as_identifier(name)) ? schema + "_" + name : name);
        tables << as_identifier(schema) + "." + as_identifier(name) +
                      (aliases.last() == as_identifier(name) ? "" : " AS " + aliases.last());
    }
    const QTreeWidgetItem* way = chosen.front()->parent();
    QStringList options;
    if (way == copying_) options << "follow = false" << "refresh_interval = '1 minute'";
    if (views_ != nullptr && views_->checkState(0) == Qt::Checked) options << "views = true";
    return QString(
               "CREATE OR REPLACE SOURCE %6 FROM POSTGRES\n  CONNECTION %1\n  %2FOR TABLES "
               "(%3)%4;\n\nSUBSCRIBE %5;\n")
        .arg(conninfo, way == copying_ ? "" : "PUBLICATION " + as_literal(finding(*way, NameRole)) + " ",
             tables.join(tables.size() > 3 ? ",\n    " : ", "),
             options.isEmpty() ? "" : "\n  WITH (" + options.join(", ") + ")", aliases.first(),
             free_source_name(overview, aliases));
}

}  // namespace tideline::widgets
