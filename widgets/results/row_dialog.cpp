#include "results/row_dialog.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include "parts/card.h"
#include "parts/controls.h"
#include "results/row_edits.h"
#include "theme/wording.h"

namespace tideline::widgets {

RowDialog::RowDialog(api::Engine& engine, api::Object table, std::vector<std::string> settings,
                     QWidget* parent)
    : QDialog(parent), engine_(engine), table_(std::move(table)), settings_(std::move(settings)) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Insert a row in %1").arg(display_name(table_)));
    auto* rows = new QFormLayout;
    for (const auto& [name, type] : table_.columns) {
        const Field& field =
            fields_.emplace_back(Field{make_line_edit(QString::fromStdString(type)), new QCheckBox("NULL")});
        field.text->setAccessibleName(QString::fromStdString(name));
        field.text->setMaxLength(std::numeric_limits<int>::max());
        field.is_null->setFocusPolicy(Qt::ClickFocus);
        connect(field.is_null, &QCheckBox::toggled, field.text, &QWidget::setDisabled);
        rows->addRow(make_label(ui_font(13), Ink::Text, QString::fromStdString(name)),
                     in_a_row({field.text, field.is_null}));
    }

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(tr("&Insert"), QDialogButtonBox::AcceptRole)->setDefault(true);
    connect(buttons, &QDialogButtonBox::accepted, this, &RowDialog::insert);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    lay_out_row_form(*this, tr("A field that is left empty gets its column's default."), rows,
                     {refusal_, buttons});
    refusal_->hide();
}

void RowDialog::insert() {
    if (inserting_.busy()) return;
    NewRow row;
    for (std::size_t column = 0; const auto& [text, is_null] : fields_) {
        const std::string& name = table_.columns[column++].first;
        if (is_null->isChecked())
            row.emplace_back(name, std::nullopt);
        else if (!text->text().isEmpty())
            row.emplace_back(name, text->text().toStdString());
    }
    std::vector<std::string> statements = settings_;
    statements.push_back(insert_statement(table_, row));
    inserting_.ask(engine_, statements, [this](const Answer& answer) {
        if (!answer.failure) return accept();
        refusal_->explain(explain_failure(*answer.failure));
        refusal_->show();
        emit refused();
    });
}

}  // namespace tideline::widgets
