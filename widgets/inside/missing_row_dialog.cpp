#include "inside/missing_row_dialog.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include "parts/controls.h"
#include "parts/labels.h"

namespace tideline::widgets {

MissingRowDialog::MissingRowDialog(const Subject& subject, QWidget* parent) : QDialog(parent) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Why is a row missing from %1?").arg(subject.name));
    QDialogButtonBox* buttons = make_dialog_buttons(*this);
    QPushButton* find = buttons->addButton(tr("&Find out"), QDialogButtonBox::AcceptRole);
    find->setDefault(true);
    find->setEnabled(false);

    auto* rows = new QFormLayout;
    for (const api::ResultColumn& column : subject.columns) {
        QLineEdit* field = make_line_edit(QString::fromStdString(column.type));
        field->setAccessibleName(QString::fromStdString(column.name));
        connect(field, &QLineEdit::textChanged, this,
                [this, find] { find->setEnabled(!expected().empty()); });
        rows->addRow(make_label(ui_font(13), Ink::Text, field->accessibleName()), field);
        fields_ << field;
    }
    lay_out_row_form(*this, tr("Give the values that you expected. A field that is left empty may have any."),
                     rows, {buttons});
}

ColumnValues MissingRowDialog::expected() const {
    ColumnValues values;
    for (qsizetype column = 0; column < fields_.size(); ++column) {
        if (!fields_[column]->text().isEmpty()) values[column] = fields_[column]->text().toStdString();
    }
    return values;
}

}  // namespace tideline::widgets
