#include "editor/editor_tabs.h"

#include <QAbstractButton>
#include <QFileDialog>
#include <QJsonObject>
#include <QMessageBox>

#include "bridge/paths.h"
#include "bridge/secrets.h"
#include "editor/script_files.h"
#include "editor/script_text.h"
#include "parts/file_choice.h"

namespace tideline::widgets {

EditorTabs::EditorTabs(QWidget* placeholder, const QString& drafts_folder)
    : TabStack(placeholder), drafts_(drafts_folder) {
    draft_timer_.setSingleShot(true);
    draft_timer_.setInterval(std::chrono::milliseconds(500));
    connect(&draft_timer_, &QTimer::timeout, this, &EditorTabs::keep_drafts);
    connect(this, &TabStack::current_changed, this, &EditorTabs::changed);
}

SqlEditor* EditorTabs::current() const {
    return editor_at(tabs().currentIndex());
}

QStringList EditorTabs::paths() const {
    QStringList paths;
    for (const SqlEditor* editor : editors()) paths << editor->path();
    paths.removeAll(QString());
    return paths;
}

SqlEditor* EditorTabs::add_script(const QString& name, const QString& text) {
    auto* editor = new SqlEditor(text);
    connect(editor, &SqlEditor::renamed, this, [this, editor] { relabel(*editor); });
    connect(editor, &SqlEditor::modificationChanged, this, [this, editor] { relabel(*editor); });
    connect(editor, &SqlEditor::textChanged, this, &EditorTabs::changed);
    // Not restarted, or steady typing would put it off for ever.
    const auto keep_soon = [this] {
        if (!draft_timer_.isActive()) draft_timer_.start();
    };
    connect(editor, &SqlEditor::textChanged, &draft_timer_, keep_soon);
    connect(editor, &SqlEditor::modificationChanged, &draft_timer_, keep_soon);
    connect(editor, &SqlEditor::destroyed, &draft_timer_, keep_soon);
    emit script_added(editor);
    add_tab(editor);
    editor->set_name(name);
    editor->setFocus();
    return editor;
}

SqlEditor* EditorTabs::add_unsaved(const QString& name, const QString& text) {
    // As an edit, which is the only way to have Scintilla count it as modified.
    SqlEditor* editor = add_script(name, {});
    if (text.contains("\r\n")) editor->setEolMode(SqlEditor::EolWindows);
    editor->replace_span({}, text);
    return editor;
}

QList<SqlEditor*> EditorTabs::editors() const {
    QList<SqlEditor*> all;
    for (int index = 0; index < tab_count(); ++index) all << editor_at(index);
    return all;
}

void EditorTabs::set_kept(bool is_kept) {
    if (std::exchange(is_kept_, is_kept) == is_kept) return;
    for (SqlEditor* editor : editors()) relabel(*editor);
    keep_drafts();
}

QJsonArray EditorTabs::describe(const QDir& folder) const {
    constexpr std::size_t kLongestCopied = 1 << 20;
    QJsonArray scripts;
    for (const SqlEditor* editor : editors()) {
        const bool has_file = !editor->path().isEmpty();
        if (has_file && !is_script_name(editor->path())) continue;
        const bool has_text = !has_file || editor->bytes().size() <= kLongestCopied;
        scripts << QJsonObject{
            {"id", editor->id()},
            {"name", editor->name()},
            {"front", editor == current()},
            {"path", has_file ? portable_path(editor->path(), folder) : QString()},
            {"text", has_text ? QString::fromStdString(without_secrets(editor->bytes())) : QString()}};
    }
    return scripts;
}

void EditorTabs::restore(const QJsonArray& scripts, const QDir& folder) {
    SqlEditor* front = current();
    for (const auto& entry : scripts) {
        const QJsonObject script = entry.toObject();
        const QString path = script["path"].toString();
        // A colleague's workspace must not have any other kind of file opened, and then copied into it.
        const QString file = is_script_name(path) ? QDir::cleanPath(folder.filePath(path)) : QString();
        if (!QFileInfo::exists(file) || !open_text(file)) {
            add_unsaved(script["name"].toString(), script["text"].toString());
            if (!path.isEmpty())
                emit file_missing(
                    tr("%1 is missing, so its tab has the text that the workspace kept").arg(path));
        }
        current()->set_id(script["id"].toString(current()->id()));
        if (front == nullptr && script["front"].toBool()) front = current();
    }
    if (front != nullptr) bring_forward(*front);
}

void EditorTabs::relabel(SqlEditor& editor) {
    label_tab(&editor, editor.name() + (is_at_risk(editor) ? " •" : ""), editor.path());
    emit changed();
}

SqlEditor* EditorTabs::add_untitled() {
    QStringList taken;  // A recovered draft has its name from an earlier run.
    for (const SqlEditor* editor : editors()) taken << editor->name();
    while (true) {
        const QString name = tr("query%1.sql").arg(++untitled_count_);
        if (!taken.contains(name)) return add_script(name, {});
    }
}

bool EditorTabs::open(const QString& path) {
    const QFileInfo file(path);
    const QString suffix = file.suffix().toLower();
    try {
        if (suffix == "tideline")
            emit workspace_chosen(path);
        else if (is_data_file(path))
            add_unsaved(source_name_for(path) + ".sql", script_for_data(path, workspace_));
        else if (is_dump_file(path))
            emit dump_chosen(path);
        else
            open_script(path);
        return true;
    } catch (const FileError& error) {
        emit file_failed(QString::fromUtf8(error.what()));
        return false;
    }
}

bool EditorTabs::open_text(const QString& path) try {
    open_script(path);
    return true;
} catch (const FileError& error) {
    emit file_failed(QString::fromUtf8(error.what()));
    return false;
}

void EditorTabs::choose_and_open() {
    const QString filter =
        tr("SQL and data files (*.sql *.%1);;All files (*)").arg(data_suffixes().join(" *."));
    for (const QString& path : QFileDialog::getOpenFileNames(this, tr("Open"), {}, filter)) open(path);
}

bool EditorTabs::save(SqlEditor& editor) {
    return editor.path().isEmpty() ? choose_and_save(editor) : save_to(editor, editor.path());
}

bool EditorTabs::choose_and_save(SqlEditor& editor) {
    const QString path =
        choose_file_to_save(this, tr("Save as"), editor.path().isEmpty() ? editor.name() : editor.path(),
                            {tr("SQL files (*.sql)"), tr("All files (*)")});
    return !path.isEmpty() && save_to(editor, path);
}

bool EditorTabs::release_all() {
    return std::ranges::all_of(
        editors(), [this](SqlEditor* editor) { return !is_at_risk(*editor) || release_tab(editor); });
}

QStringList EditorTabs::recover_drafts() {
    QStringList names;
    for (const auto& [name, path, text] : drafts_.recover()) {
        SqlEditor* editor = add_unsaved(name, text);
        if (!path.isEmpty()) editor->set_path(path);
        names << name;
    }
    return names;
}

bool EditorTabs::show_definition(const QString& name) {
    for (int step = 0; step < tab_count(); ++step) {
        SqlEditor* editor = editor_at((tabs().currentIndex() + step) % tab_count());
        for (const api::TextSpan statement : editor->statements()) {
            const std::vector<Word> words = opening_words(editor->bytes(), statement);
            const auto defined = defined_name(words);
            if (!defined || words[*defined].text != name) continue;
            tabs().setCurrentWidget(editor);
            editor->select_span(
                {statement.offset + words[*defined].span.offset, words[*defined].span.length});
            return true;
        }
    }
    return false;
}

void EditorTabs::keep_drafts() {
    std::vector<Draft> drafts;
    for (const SqlEditor* editor : editors()) {
        if (is_at_risk(*editor)) drafts.push_back({editor->name(), editor->path(), editor->text()});
    }
    drafts_.keep(std::move(drafts));
}

bool EditorTabs::release_tab(QWidget* page) {
    auto& editor = *qobject_cast<SqlEditor*>(page);
    if (!editor.isModified()) return true;
    tabs().setCurrentWidget(page);

    QMessageBox question(QMessageBox::NoIcon, tr("Unsaved changes"),
                         tr("Save the changes to %1?").arg(editor.name()),
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, this);
    question.setTextFormat(Qt::PlainText);
    question.setDefaultButton(QMessageBox::Save);
    const int answer = question.exec();
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(editor));
}

SqlEditor* EditorTabs::editor_at(int index) const {
    return qobject_cast<SqlEditor*>(tabs().widget(index));
}

void EditorTabs::open_script(const QString& path) {
    const QFileInfo file(path);
    for (SqlEditor* editor : editors()) {
        if (!editor->path().isEmpty() && file.exists() && QFileInfo(editor->path()) == file)
            return tabs().setCurrentWidget(editor);
    }
    add_script(file.fileName(), read_script_file(path))->set_path(file.absoluteFilePath());
}

bool EditorTabs::confirm_secrets(const SqlEditor& editor, const QString& path) {
    const std::optional<std::size_t> secret = first_bare_secret(editor.bytes());
    if (!secret || may_hold_secrets_.contains(path)) return true;
    QMessageBox question(QMessageBox::NoIcon, tr("A password or key"),
                         tr("Line %1 has a password or key. Anyone who can read %2 will see it.")
                             .arg(QString::number(editor.line_at(*secret) + 1), QFileInfo(path).fileName()),
                         QMessageBox::Save | QMessageBox::Cancel, this);
    question.setTextFormat(Qt::PlainText);
    question.button(QMessageBox::Save)->setText(tr("&Save anyway"));
    question.setDefaultButton(QMessageBox::Cancel);
    if (question.exec() != QMessageBox::Save) return false;
    may_hold_secrets_ << path;
    return true;
}

bool EditorTabs::save_to(SqlEditor& editor, const QString& path) {
    if (!confirm_secrets(editor, path)) return false;
    try {
        write_script_file(path, editor.bytes());
    } catch (const FileError& error) {
        emit file_failed(QString::fromUtf8(error.what()));
        return false;
    }
    editor.set_path(path);
    editor.setModified(false);
    emit file_saved(path);
    return true;
}

}  // namespace tideline::widgets
