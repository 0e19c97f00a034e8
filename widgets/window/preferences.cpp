#include "window/preferences.h"

#include <QFileInfo>
#include <QStandardPaths>

namespace tideline::widgets {
namespace {

/// A slash in a key would start a group.
QString settings_group_for(const QString& workspace) {
    return "tabs/" + QFileInfo(workspace).canonicalFilePath().toUtf8().toPercentEncoding();
}

}  // namespace

Preferences::Preferences(QString folder)
    : folder_(std::move(folder)), settings_(folder_ + "/window.ini", QSettings::IniFormat) {}

QString Preferences::usual_folder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/Tideline";
}

void Preferences::set_layout(const QByteArray& geometry, const QByteArray& docks) {
    settings_.setValue("geometry", geometry);
    settings_.setValue("docks", docks);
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

OpenTabs Preferences::open_tabs(const QString& workspace) {
    const QString group = settings_group_for(workspace);
    OpenTabs tabs{settings_.value(group + "/scripts").toStringList()};
    const int count = settings_.beginReadArray(group + "/subscriptions");
    for (int index = 0; index < count; ++index) {
        settings_.setArrayIndex(index);
        tabs.subscriptions.push_back(
            {settings_.value("sql").toString(), settings_.value("cluster").toString(),
             std::max(settings_.value("pane").toInt(), 0), settings_.value("look").toStringList()});
    }
    settings_.endArray();
    return tabs;
}

void Preferences::set_open_tabs(const QString& workspace, const OpenTabs& tabs) {
    const QString group = settings_group_for(workspace);
    settings_.remove(group);
    settings_.setValue(group + "/scripts", tabs.scripts);
    settings_.beginWriteArray(group + "/subscriptions");
    for (int index = 0; const auto& [sql, cluster, pane, look] : tabs.subscriptions) {
        settings_.setArrayIndex(index++);
        settings_.setValue("sql", sql);
        settings_.setValue("cluster", cluster);
        settings_.setValue("pane", pane);
        settings_.setValue("look", look);
    }
    settings_.endArray();
}

}  // namespace tideline::widgets
