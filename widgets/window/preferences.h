#pragma once

#include <QSettings>

#include "theme/theme.h"

namespace tideline::widgets {

struct OpenTabs {
    struct Subscription {
        QString sql;
        QString cluster;
        int pane = 0;
        QStringList look;
    };

    QStringList scripts;  ///< Their files.
    std::vector<Subscription> subscriptions;
};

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
    QByteArray docks() const { return settings_.value("docks").toByteArray(); }
    void set_layout(const QByteArray& geometry, const QByteArray& docks);

    /// Newest first, and only those that are still there.
    QStringList recent_workspaces();
    void note_workspace(const QString& path);

    OpenTabs open_tabs(const QString& workspace);
    void set_open_tabs(const QString& workspace, const OpenTabs& tabs);

private:
    QString folder_;
    QSettings settings_;
};

}  // namespace tideline::widgets
