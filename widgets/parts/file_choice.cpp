#include "parts/file_choice.h"

#include <QFileDialog>

namespace tideline::widgets {

QString choose_file_to_save(QWidget* parent, const QString& title, const QString& name,
                            const QStringList& kinds) {
    QFileDialog dialog(parent, title);
    const auto use_kind = [&](const QString& kind) {
        dialog.setDefaultSuffix(kind.section("*.", 1).chopped(1));
    };
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, use_kind);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(kinds);
    dialog.selectFile(name);
    use_kind(kinds.front());
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().constFirst() : QString();
}

}  // namespace tideline::widgets
