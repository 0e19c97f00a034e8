#include "dialogs/dump_dialog.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QFileInfo>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>

#include "parts/controls.h"
#include "parts/labels.h"
#include "theme/wording.h"

namespace tideline::widgets {

DumpDialog::DumpDialog(api::Engine& engine, QString path, QWidget* parent)
    : QDialog(parent),
      engine_(engine),
      path_(std::move(path)),
      name_(QFileInfo(path_).fileName()),
      summary_(make_paragraph(ui_font(), Ink::Text)),
      bar_(new QProgressBar),
      running_(new Readout(code_font(12), Ink::Muted)),
      report_(make_text_view(tr("What was refused"), code_font(12))) {
    setWindowTitle(tr("Load a dump"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(620, 130);
    summary_->setText(tr("%1 is a PostgreSQL dump of %2. Loading it runs its statements in this workspace, "
                         "and lists any that are refused.")
                          .arg(name_, format_bytes(QFileInfo(path_).size())));
    bar_->setAccessibleName(tr("Progress"));
    bar_->setTextVisible(false);
    running_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    auto* buttons = new QDialogButtonBox;
    load_button_ = buttons->addButton(tr("&Load"), QDialogButtonBox::AcceptRole);
    edit_button_ = buttons->addButton(tr("Open in the &editor"), QDialogButtonBox::ActionRole);
    copy_button_ = buttons->addButton(tr("&Copy the list"), QDialogButtonBox::ActionRole);
    close_button_ = buttons->addButton(tr("Cancel"), QDialogButtonBox::RejectRole);
    auto* layout = new QVBoxLayout(this);
    for (QWidget* part : std::initializer_list<QWidget*>{summary_, bar_, running_}) layout->addWidget(part);
    layout->addWidget(report_, 1);
    layout->addStretch();
    layout->addWidget(buttons);
    for (QWidget* later : std::initializer_list<QWidget*>{bar_, running_, report_, copy_button_})
        later->hide();
    load_button_->setDefault(true);
    load_button_->setFocus();

    // A dump may run thousands of statements a second, which is more than is worth drawing.
    progress_timer_.setInterval(std::chrono::milliseconds(100));
    connect(&progress_timer_, &QTimer::timeout, this, &DumpDialog::show_progress);
    connect(load_button_, &QPushButton::clicked, this, &DumpDialog::load);
    connect(edit_button_, &QPushButton::clicked, this, [this] {
        accept();
        emit text_wanted(path_);
    });
    connect(copy_button_, &QPushButton::clicked, this,
            [this] { QApplication::clipboard()->setText(report()); });
    connect(close_button_, &QPushButton::clicked, this, &DumpDialog::reject);
}

QString DumpDialog::summary() const {
    return summary_->text();
}

QString DumpDialog::report() const {
    return report_->toPlainText();
}

void DumpDialog::load() {
    load_ = std::make_unique<DumpLoad>(engine_, path_);
    connect(load_.get(), &DumpLoad::changed, this, [this] {
        if (load_->finished()) show_outcome();
    });
    summary_->setText(tr("Reading %1").arg(name_));
    // With the focus on Stop, a second press of Enter would end the load.
    summary_->setFocus();
    close_button_->setAutoDefault(false);
    close_button_->setText(tr("&Stop"));
    load_button_->hide();
    edit_button_->hide();
    bar_->show();
    running_->show();
    progress_timer_.start();
}

void DumpDialog::reject() {
    if (load_ && !load_->finished())
        load_->stop();
    else
        QDialog::reject();
}

void DumpDialog::show_progress() {
    if (load_->state() != DumpLoad::State::Running) return;
    summary_->setText(tr("Loading %1: statement %2 of %3")
                          .arg(name_, format_count(static_cast<std::int64_t>(load_->ended_count()) + 1),
                               format_count(static_cast<std::int64_t>(load_->statement_count()))));
    bar_->setValue(load_->percent_before());
    running_->set_text(tr("line %1: %2").arg(QString::number(load_->line()), load_->opening()));
}

QString DumpDialog::describe_outcome() const {
    if (load_->state() == DumpLoad::State::Unreadable)
        return tr("Cannot load %1: %2.").arg(name_, load_->problem());
    const auto count = [](std::size_t number) { return format_count(static_cast<std::int64_t>(number)); };
    const std::size_t refused = load_->refusals().count();
    QString refusals = tr("%1 were refused.").arg(count(refused));
    if (refused <= 1) refusals = refused == 0 ? tr("None was refused.") : tr("1 was refused.");
    if (load_->state() == DumpLoad::State::Stopped)
        return tr("Stopped loading %1 after %2 of its statements. %3 What was committed stays.")
            .arg(name_, count(load_->ended_count()), refusals);
    return tr("Loaded %1: %2 of %3 statements ran. %4")
        .arg(name_, count(load_->ended_count() - refused), count(load_->statement_count()), refusals);
}

void DumpDialog::show_outcome() {
    progress_timer_.stop();
    QString text = QString::fromStdString(load_->refusals().text());
    if (!text.isEmpty() && !load_->notices().isEmpty()) text += '\n';
    for (const QString& notice : load_->notices()) text += tr("notice: %1\n").arg(notice);
    summary_->setText(describe_outcome());
    report_->setPlainText(text);
    bar_->hide();
    running_->hide();
    report_->setVisible(!text.isEmpty());
    copy_button_->setVisible(!text.isEmpty());
    close_button_->setText(tr("Close"));
    close_button_->setDefault(true);
    if (!text.isEmpty()) {
        QRect larger({}, size().expandedTo({880, load_->refusals().count() > 0 ? 480 : 220}));
        larger.moveCenter(geometry().center());
        setGeometry(larger);
    }
    emit ended(load_->state() == DumpLoad::State::Done && load_->refusals().count() == 0, summary());
}

}  // namespace tideline::widgets
