#include "results/export_job.h"

#include <QFileInfo>
#include <QSaveFile>
#include <QTimer>

#include "parts/labels.h"

namespace tideline::widgets {
namespace {

TableFormat format_for(const QString& path) {
    const QString suffix = QFileInfo(path).suffix().toLower();
    if (suffix == "json") return TableFormat::Json;
    return suffix == "md" ? TableFormat::Markdown : TableFormat::Csv;
}

}  // namespace

ExportJob::ExportJob(const Grid& grid, const QString& path, QWidget* parent) : QProgressDialog(parent) {
    setWindowTitle(tr("Export"));
    setLabel(make_label(ui_font(), Ink::Text, tr("Writing %1…").arg(QFileInfo(path).fileName())));
    setMinimumDuration(400);
    setValue(0);
    connect(this, &QProgressDialog::canceled, this, [this] { writing_.hurry(); });
    const auto percent = std::make_shared<std::atomic<int>>(0);
    auto* ticker = new QTimer(this);
    connect(ticker, &QTimer::timeout, this, [this, percent] {
        if (!wasCanceled()) setValue(*percent);
    });
    ticker->start(100);

    writing_.run(
        [grid, path, percent](const std::stop_token& stop) -> std::pair<bool, QString> {
            QSaveFile file(path);
            if (file.open(QIODevice::WriteOnly) &&
                write_table(grid, format_for(path), file, *percent, stop) && file.commit())
                return {true, tr("Exported %1").arg(path)};
            return {false, tr("Did not export %1: %2")
                               .arg(path, stop.stop_requested() ? tr("cancelled") : file.errorString())};
        },
        [this](const std::pair<bool, QString>& outcome) {
            emit ended(outcome.first, outcome.second);
            deleteLater();
        });
}

}  // namespace tideline::widgets
