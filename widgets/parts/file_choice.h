#pragma once

#include <QFileDialog>

namespace tideline::widgets {

/// Asks where to save. Each kind is like "CSV (*.csv)", and a name with no ending gets the chosen kind's.
/// Empty if the user cancels.
QString choose_file_to_save(QWidget* parent, const QString& title, const QString& name,
                            const QStringList& kinds, QFileDialog::Options options = {});

/// Replaces the file as a whole. Gives what went wrong, or nothing.
QString save_bytes(const QString& path, QByteArrayView bytes);

}  // namespace tideline::widgets
