#include "inside/missing_row_dialog.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>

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

    auto* body = new QWidget;
    auto* rows = new QFormLayout(body);
    rows->setContentsMargins(0, 0, 6, 0);
    for (const api::ResultColumn& column : subject.columns) {
        QLineEdit* field = make_line_edit(QString::fromStdString(column.type));
        field->setAccessibleName(QString::fromStdString(column.name));
        connect(field, &QLineEdit::textChanged, this,
                [this, find] { find->setEnabled(!expected().empty()); });
        rows->addRow(make_label(ui_font(13), Ink::Text, field->accessibleName()), field);
        fields_ << field;
    }
    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidget(body);

    auto* layout = new QVBoxLayout(this);
    layout->addWidget(
        make_paragraph(ui_font(13), Ink::Muted,
                       tr("Give the values that you expected. A field that is left empty may have any.")));
    layout->addWidget(scroller, 1);
    layout->addWidget(buttons);
    resize(480, std::min(body->sizeHint().height() + 130, 560));
    if (!fields_.isEmpty()) fields_.front()->setFocus();
}

ColumnValues MissingRowDialog::expected() const {
    ColumnValues values;
    for (qsizetype column = 0; column < fields_.size(); ++column) {
        if (!fields_[column]->text().isEmpty()) values[column] = fields_[column]->text().toStdString();
    }
    return values;
}

}  // namespace tideline::widgets
