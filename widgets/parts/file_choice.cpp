#include "parts/file_choice.h"

#include <QSaveFile>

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

QString save_bytes(const QString& path, QByteArrayView bytes) {
    QSaveFile file(path);
    const bool is_saved = file.open(QIODevice::WriteOnly) &&
                          file.write(bytes.data(), bytes.size()) == bytes.size() && file.commit();
    return is_saved ? QString() : file.errorString();
}

}  // namespace tideline::widgets
