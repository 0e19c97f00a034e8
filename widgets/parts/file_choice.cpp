#include "parts/file_choice.h"

namespace tideline::widgets {

QString choose_file_to_save(QWidget* parent, const QString& title, const QString& name,
                            const QStringList& kinds, QFileDialog::Options options) {
    QFileDialog dialog(parent, title);
    const auto use_kind = [&](const QString& kind) {
        dialog.setDefaultSuffix(kind.section("*.", 1).remove(')'));
    };
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, use_kind);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setOptions(options);
    dialog.setNameFilters(kinds);
    dialog.selectFile(name);
    use_kind(kinds.front());
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().constFirst() : QString();
}

}  // namespace tideline::widgets
