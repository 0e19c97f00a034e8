#pragma once

#include <QJsonObject>
#include <QSettings>

#include "theme/theme.h"

namespace tideline::widgets {

/// What the window remembers from run to run, all in one folder.
class Preferences {
public:
    explicit Preferences(QString folder);

    /// The user's own, such as ~/.config/Tideline.
    static QString usual_folder();

    QString drafts_folder() const { return folder_ + "/drafts"; }
    QString history_file() const { return folder_ + "/history.json"; }

    Scheme scheme() const { return settings_.value("theme") == "dark" ? Scheme::Dark : Scheme::Light; }
    void set_scheme(Scheme scheme) { settings_.setValue("theme", scheme == Scheme::Dark ? "dark" : "light"); }

    QByteArray geometry() const { return settings_.value("geometry").toByteArray(); }
    void set_geometry(const QByteArray& geometry) { settings_.setValue("geometry", geometry); }
    /// For a database that has none of its own.
    QJsonObject layouts() const;
    void set_layouts(const QJsonObject& layouts);

    /// Newest first, and only those that are still there.
    QStringList recent_workspaces();
    void note_workspace(const QString& path);

private:
    QString folder_;
    QSettings settings_;
};

}  // namespace tideline::widgets
