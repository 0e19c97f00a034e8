#pragma once

#include <QProgressDialog>

#include "bridge/background.h"
#include "results/table_text.h"

namespace tideline::widgets {

/// Writes a table to a file, whole or not at all. It shows itself if that takes a while, and deletes itself.
class ExportJob : public QProgressDialog {
    Q_OBJECT

public:
    /// The format follows the file's ending: .json, .md, or else CSV.
    ExportJob(const Grid& grid, const QString& path, QWidget* parent);

signals:
    void ended(bool succeeded, const QString& message);

private:
    Background writing_;
};

}  // namespace tideline::widgets
