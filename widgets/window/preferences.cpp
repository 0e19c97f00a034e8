#include "window/preferences.h"

#include <QFileInfo>
#include <QJsonDocument>
#include <QStandardPaths>

namespace tideline::widgets {

Preferences::Preferences(QString folder)
    : folder_(std::move(folder)), settings_(folder_ + "/window.ini", QSettings::IniFormat) {}

QString Preferences::usual_folder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/Tideline";
}

QJsonObject Preferences::layouts() const {
    return QJsonDocument::fromJson(settings_.value("layouts").toByteArray()).object();
}

void Preferences::set_layouts(const QJsonObject& layouts) {
    settings_.setValue("layouts", QJsonDocument(layouts).toJson(QJsonDocument::Compact));
}

QStringList Preferences::recent_workspaces() {
    settings_.sync();  // Each workspace has a program of its own.
    QStringList paths = settings_.value("workspaces").toStringList();
    paths.removeIf([](const QString& path) { return !QFileInfo::exists(path); });
    return paths;
}

void Preferences::note_workspace(const QString& path) {
    constexpr qsizetype kMostRecent = 10;
    QStringList paths = QStringList{QFileInfo(path).absoluteFilePath()} + recent_workspaces();
    paths.removeDuplicates();
    settings_.setValue("workspaces", paths.mid(0, kMostRecent));
}

}  // namespace tideline::widgets
