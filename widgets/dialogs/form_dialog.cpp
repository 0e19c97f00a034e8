#include "dialogs/form_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScreen>
#include <QScrollArea>

#include "dialogs/preview.h"
#include "dialogs/time_offers.h"
#include "editor/sql_colors.h"
#include "parts/controls.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

QString value_of(const QWidget* input, FormField::Kind kind) {
    if (const auto* box = qobject_cast<const QComboBox*>(input)) return box->currentText();
    if (const auto* flag = qobject_cast<const QCheckBox*>(input)) return flag->isChecked() ? "true" : "";
    const QString text = qobject_cast<const QLineEdit*>(input)->text();
    return kind == FormField::Kind::Text && !text.trimmed().isEmpty() ? text.trimmed() : text;
}

bool applies_given(const FormField& field, const FormValues& values) {
    return !field.condition || field.condition->second.contains(values.value(field.condition->first));
}

}  // namespace

FormDialog::FormDialog(PanelContext& context, Form form, const FormValues& initial, QWidget* parent)
    : QDialog(parent),
      context_(context),
      form_(std::move(form)),
      sql_(make_text_view(tr("SQL"), code_font(13))) {
    setWindowTitle(form_.title);
    setAttribute(Qt::WA_DeleteOnClose);
    color_sql(*sql_->document());
    sql_->setFixedHeight(form_.preview ? 118 : 70);

    QDialogButtonBox* buttons = make_dialog_buttons(*this);
    write_ = buttons->addButton(tr("&Write the SQL"), QDialogButtonBox::AcceptRole);
    if (form_.can_run) {
        run_ = buttons->addButton(tr("Write and &run"), QDialogButtonBox::ActionRole);
        connect(run_, &QPushButton::clicked, this, [this] {
            wants_run_ = true;
            accept();
        });
    }

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(16, 14, 16, 14);
    layout->setSpacing(10);
    layout->addWidget(make_paragraph(ui_font(13), Ink::Muted, form_.introduction), 0, 0, 1, -1);
    if (form_.preview) {
        preview_ = new Preview(context);
        try_ = buttons->addButton(tr("&Preview"), QDialogButtonBox::ActionRole);
        offers_ = new TimeOffers(context);
        connect(offers_, &TimeOffers::chosen, this, &FormDialog::set_values);
        const auto start_preview = [this] {
            preview_->start(form_.preview(values()));
            offers_->start();
        };
        connect(try_, &QPushButton::clicked, this, start_preview);
        connect(&preview_timer_, &QTimer::timeout, this, start_preview);
        preview_timer_.setSingleShot(true);
        preview_timer_.setInterval(std::chrono::milliseconds(350));
        layout->addWidget(make_fields(initial), 1, 0, 2, 1);
        auto* findings = new QVBoxLayout;
        findings->addWidget(offers_);
        findings->addWidget(preview_, 1);
        layout->addLayout(findings, 1, 1);
        layout->addWidget(sql_, 2, 1);
        layout->setColumnMinimumWidth(0, 420);
        layout->setColumnStretch(1, 1);
    } else {
        layout->addWidget(make_fields(initial), 1, 0);
        layout->addWidget(sql_, 2, 0);
    }
    layout->setRowStretch(1, 1);
    layout->addWidget(buttons, 3, 0, 1, layout->columnCount());
    write_->setDefault(true);
    resize(form_.preview ? QSize(1060, 660).boundedTo(screen()->availableSize()) : QSize(560, 310));
    follow_fields();
    inputs_.front()->setFocus();
}

QString FormDialog::script() const {
    return form_.script(values());
}

QString FormDialog::script_name() const {
    const QString name = values().value("name");
    return (name.isEmpty() ? tr("new") : name) + ".sql";
}

QWidget* FormDialog::make_fields(const FormValues& initial) {
    rows_ = new QFormLayout;
    rows_->setLabelAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    for (const FormField& field : form_.fields) {
        QWidget* input = inputs_.emplace_back(make_input(field, initial.value(field.key)));
        input->setObjectName(field.key);
        input->setAccessibleName(field.label);
        const QString label = field.kind == FormField::Kind::Flag ? QString() : field.label;
        rows_->addRow(
            make_label(ui_font(13, field.is_required ? QFont::DemiBold : QFont::Normal), Ink::Text, label),
            with_browse_button(input, field));
    }
    scroller_ = make_scrolling_form(rows_);
    return scroller_;
}

QWidget* FormDialog::make_input(const FormField& field, const QString& initial) const {
    if (field.kind == FormField::Kind::Choice || field.kind == FormField::Kind::OpenChoice) {
        QComboBox* box = make_combo(field.label);
        box->addItems(field.choices);
        if (field.kind == FormField::Kind::OpenChoice) {
            box->setEditable(true);
            box->setInsertPolicy(QComboBox::NoInsert);
            box->lineEdit()->setFont(box->font());
        }
        if (!initial.isEmpty()) box->setCurrentText(initial);
        connect(box, &QComboBox::currentTextChanged, this, &FormDialog::follow_fields);
        return box;
    }
    if (field.kind == FormField::Kind::Flag) {
        auto* flag = new QCheckBox(field.label);
        flag->setFont(ui_font(13));
        connect(flag, &QCheckBox::toggled, this, &FormDialog::follow_fields);
        return flag;
    }
    QLineEdit* line = make_line_edit(field.hint);
    line->setText(initial);
    if (field.kind == FormField::Kind::Secret) line->setEchoMode(QLineEdit::Password);
    connect(line, &QLineEdit::textChanged, this, &FormDialog::follow_fields);
    return line;
}

QWidget* FormDialog::with_browse_button(QWidget* input, const FormField& field) {
    const bool opens = field.kind == FormField::Kind::FileToOpen;
    if (!opens && field.kind != FormField::Kind::FileToSave) return input;
    QToolButton* browse = make_chip(tr("Browse…"));
    connect(browse, &QToolButton::clicked, this, [this, input, opens] {
        const QString path = opens ? QFileDialog::getOpenFileName(this) : QFileDialog::getSaveFileName(this);
        if (!path.isEmpty()) qobject_cast<QLineEdit*>(input)->setText(path);
    });
    return in_a_row({input, browse});
}

FormValues FormDialog::values() const {
    FormValues values;
    for (std::size_t i = 0; i < form_.fields.size(); ++i) {
        const FormField& field = form_.fields[i];
        if (applies_given(field, values)) values[field.key] = value_of(inputs_[i], field.kind);
    }
    return values;
}

/// Scrolls to the last of them, so that the user sees what was filled in.
void FormDialog::set_values(const FormValues& values) {
    QWidget* last = nullptr;
    for (QWidget* input : inputs_) {
        if (!values.contains(input->objectName())) continue;
        const QString value = values[input->objectName()];
        const QSignalBlocker quiet(last = input);
        if (auto* box = qobject_cast<QComboBox*>(input))
            box->setCurrentText(value);
        else if (auto* flag = qobject_cast<QCheckBox*>(input))
            flag->setChecked(!value.isEmpty());
        else
            qobject_cast<QLineEdit*>(input)->setText(value);
    }
    follow_fields();
    if (last != nullptr) QTimer::singleShot(0, last, [this, last] { scroller_->ensureWidgetVisible(last); });
}

void FormDialog::follow_fields() {
    FormValues current = values();
    QStringList missing;
    for (int row = 0; const FormField& field : form_.fields) {
        const bool applies = applies_given(field, current);
        rows_->setRowVisible(row++, applies);
        const bool is_required = field.is_required || (field.is_needed && field.is_needed(current));
        if (applies && is_required && current.value(field.key).isEmpty()) missing << field.label;
        if (field.kind == FormField::Kind::Secret && !current.value(field.key).isEmpty())
            current[field.key] = "••••";
    }
    write_->setEnabled(missing.isEmpty());
    // What would replace an object must be seen before it runs.
    const bool is_taken = find_displayed(context_.overview(), current.value("name")) != nullptr;
    if (run_ != nullptr) run_->setEnabled(missing.isEmpty() && !is_taken);
    sql_->setPlaceholderText(tr("Still needed: %1").arg(missing.join(", ")));
    const QString warning =
        is_taken ? tr("-- Something has this name already, and would be replaced.\n") : QString();
    sql_->setPlainText(missing.isEmpty() ? warning + form_.script(current).trimmed() : QString());
    if (preview_ == nullptr) return;

    const PreviewPlan plan = missing.isEmpty() ? form_.preview(current) : PreviewPlan{.is_automatic = false};
    const bool is_automatic = plan.is_automatic;
    offers_->follow(current, plan.survey);
    try_->setEnabled(missing.isEmpty());
    preview_->clear(missing.isEmpty() && !is_automatic ? tr("Press Preview to try it.")
                                                       : tr("Its rows will appear here."));
    if (is_automatic)
        preview_timer_.start();
    else
        preview_timer_.stop();
}

}  // namespace tideline::widgets
