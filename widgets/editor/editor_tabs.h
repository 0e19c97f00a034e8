#pragma once

#include <QDir>
#include <QJsonArray>

#include "editor/drafts.h"
#include "editor/sql_editor.h"
#include "parts/tab_stack.h"

namespace tideline::widgets {

/// The open scripts, and their files.
class EditorTabs : public TabStack {
    Q_OBJECT

public:
    EditorTabs(QWidget* placeholder, const QString& drafts_folder);

    SqlEditor* current() const;
    void bring_forward(SqlEditor& editor) { tabs().setCurrentWidget(&editor); }
    /// Of those that have a file.
    QStringList paths() const;

    SqlEditor* add_script(const QString& name, const QString& text);
    /// One whose text would be lost with its tab, and so counts as unsaved.
    SqlEditor* add_unsaved(const QString& name, const QString& text);
    SqlEditor* add_untitled();
    QList<SqlEditor*> editors() const;

    /// Scripts that are written for data files then name them from its folder.
    void set_workspace(const QString& path) { workspace_ = path; }
    /// Says whether a workspace keeps the scripts that have no file, which then need no drafts and no
    /// question.
    void set_kept(bool is_kept);
    /// The scripts as a workspace keeps them, without their secrets. Paths within `folder` are relative to
    /// it.
    QJsonArray describe(const QDir& folder) const;
    /// A script whose file is missing comes back with the text that it last had.
    void restore(const QJsonArray& scripts, const QDir& folder);
    /// Opens a script, or writes one for a data file. A workspace or a dump is only signalled.
    bool open(const QString& path);
    /// As a script, whatever it is.
    bool open_text(const QString& path);
    void choose_and_open();
    bool save(SqlEditor& editor);
    bool choose_and_save(SqlEditor& editor);

    /// Asks about each script with unsaved text. False if the user would rather stay.
    bool release_all();

    /// Reopens the unsaved scripts of windows that crashed, and gives their names.
    QStringList recover_drafts();
    /// Selects the name in the statement that creates it, looking in the front script first.
    bool show_definition(const QString& name);

signals:
    void script_added(tideline::widgets::SqlEditor* editor);
    void workspace_chosen(const QString& path);
    void dump_chosen(const QString& path);
    void file_failed(const QString& message);
    void file_saved(const QString& path);
    void file_missing(const QString& message);
    /// Something that `describe` gives has changed.
    void changed();

protected:
    bool release_tab(QWidget* page) override;

private:
    SqlEditor* editor_at(int index) const;
    void open_script(const QString& path);
    /// Asks before a secret goes into a file, once for each file.
    bool confirm_secrets(const SqlEditor& editor, const QString& path);
    bool save_to(SqlEditor& editor, const QString& path);

    void keep_drafts();
    bool is_at_risk(const SqlEditor& editor) const {
        return editor.isModified() && !(is_kept_ && editor.path().isEmpty());
    }
    void relabel(SqlEditor& editor);

    Drafts drafts_;
    QTimer draft_timer_;
    QStringList may_hold_secrets_;
    int untitled_count_ = 0;
    bool is_kept_ = false;
    QString workspace_;
};

}  // namespace tideline::widgets
