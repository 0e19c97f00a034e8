#include "parts/questions.h"

#include <QInputDialog>
#include <QMessageBox>
#include <QPushButton>

namespace tideline::widgets {

void ask_for_text(QWidget* parent, const QString& title, const QString& initial,
                  std::function<void(const QString&)> then) {
    auto* dialog = new QInputDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    dialog->setLabelText(QObject::tr("Name"));
    dialog->setTextValue(initial);
    QObject::connect(dialog, &QInputDialog::textValueSelected, parent,
                     [then = std::move(then)](const QString& text) {
                         if (!text.trimmed().isEmpty()) then(text.trimmed());
                     });
    dialog->resize(380, 0);
    dialog->open();
}

void ask_to_confirm(QWidget* parent, const QString& title, const QString& text, const QString& verb,
                    std::function<void()> then) {
    auto* box = new QMessageBox(QMessageBox::NoIcon, title, {}, QMessageBox::Cancel, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::PlainText);
    box->setText(text);
    QObject::connect(box->addButton(verb, QMessageBox::DestructiveRole), &QPushButton::clicked, parent,
                     std::move(then));
    box->setDefaultButton(QMessageBox::Cancel);
    box->open();
}

}  // namespace tideline::widgets
