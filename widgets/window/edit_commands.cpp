#include "window/edit_commands.h"

#include <QApplication>

#include "bridge/sql_text.h"
#include "editor/edit_tools.h"
#include "editor/script_text.h"
#include "theme/wording.h"
#include "window/panels.h"

namespace tideline::widgets {

EditCommands::EditCommands(PanelContext& context, MainWindow& window)
    : context_(context), window_(window), panels_(window.panels()), help_(context) {
    connect_file_actions();
    connect_text_actions();
    connect(panels_.editors, &EditorTabs::script_added, this, [this](SqlEditor* added) {
        help_.assist(*added);
        connect(added, &SqlEditor::SCN_UPDATEUI, this, &EditCommands::update_actions);
    });
    connect(panels_.editors, &EditorTabs::current_changed, this, &EditCommands::follow_current_editor);
    connect(panels_.editors, &EditorTabs::file_failed, panels_.log, &LogView::add_problem);
    connect(panels_.editors, &EditorTabs::file_saved, panels_.log,
            [log = panels_.log](const QString& path) { log->add_success(tr("Saved %1").arg(path)); });
    connect(panels_.editors, &EditorTabs::file_missing, panels_.log, &LogView::add_notice);
    connect(panels_.history, &HistoryView::statement_chosen, this, &EditCommands::insert_statement);
    connect(qApp, &QApplication::focusChanged, this, &EditCommands::update_actions);
    for (const QString& name : panels_.editors->recover_drafts())
        panels_.log->add_success(tr("Recovered the unsaved text of %1").arg(name));
    update_actions();
}

void EditCommands::connect_file_actions() {
    using enum ActionId;
    const ActionList& actions = window_.action_list();
    EditorTabs* tabs = panels_.editors;
    actions.on(New, this, [this, tabs] {
        window_.reveal(tabs);
        tabs->add_untitled();
    });
    actions.on(Open, this, [this, tabs] {
        window_.reveal(tabs);
        tabs->choose_and_open();
    });
    actions.on(Save, this, [tabs] { tabs->save(*tabs->current()); });
    actions.on(SaveAs, this, [tabs] { tabs->choose_and_save(*tabs->current()); });
    actions.on(CloseScript, tabs, &EditorTabs::close_current_tab);
    actions.on(SearchHistory, this, [this] {
        window_.reveal(panels_.history);
        panels_.history->search()->setFocus();
        panels_.history->search()->selectAll();
    });
}

void EditCommands::connect_text_actions() {
    using enum ActionId;
    const ActionList& actions = window_.action_list();
    actions.on(Undo, this, [this] { editor()->undo(); });
    actions.on(Redo, this, [this] { editor()->redo(); });
    actions.on(Cut, this, [this] { editor()->cut(); });
    actions.on(Paste, this, [this] { editor()->paste(); });
    actions.on(Copy, this,
               [this] { focused_table() != nullptr ? focused_table()->copy(false) : editor()->copy(); });
    actions.on(SelectAll, this,
               [this] { focused_table() != nullptr ? focused_table()->selectAll() : editor()->selectAll(); });
    actions.on(Find, this, &EditCommands::find);
    actions.on(Replace, this, [this] { panels_.find->open(true); });
    actions.on(FindNext, this, [this] { panels_.find->find(false); });
    actions.on(FindPrevious, this, [this] { panels_.find->find(true); });
    actions.on(Complete, this, [this] { emit editor() -> completion_wanted(true); });
    actions.on(ToggleComment, this, [this] { toggle_comment(*editor()); });
    actions.on(FormatSql, this, [this] { format_sql(*editor()); });
    actions.on(LargerText, this, [this] { editor()->zoomIn(); });
    actions.on(SmallerText, this, [this] { editor()->zoomOut(); });
    actions.on(SelectNextOccurrence, this, [this] { select_next_occurrence(*editor()); });
    actions.on(AddCursorAbove, this, [this] { add_cursor(*editor(), -1); });
    actions.on(AddCursorBelow, this, [this] { add_cursor(*editor(), 1); });
    actions.on(GoToDefinition, this, &EditCommands::go_to_definition);
}

void EditCommands::follow_current_editor() {
    panels_.find->set_editor(editor());
    if (editor() != nullptr) editor()->setFocus();
    update_actions();
}

void EditCommands::update_actions() {
    using enum ActionId;
    const ActionList& actions = window_.action_list();
    // A menu takes the focus while it is open, but its actions are still for the widget under it.
    const bool editing = editor() != nullptr && window_.focusWidget() == editor();
    actions.enable({Run, RunAll, RunIn, Save, SaveAs, CloseScript, Replace, FindNext, FindPrevious,
                    LargerText, SmallerText},
                   editor() != nullptr);
    actions.enable({Paste, Complete, FormatSql, ToggleComment, SelectNextOccurrence, AddCursorAbove,
                    AddCursorBelow, GoToDefinition},
                   editing);
    actions.enable({Undo}, editing && editor()->isUndoAvailable());
    actions.enable({Redo}, editing && editor()->isRedoAvailable());
    actions.enable({Cut}, editing && editor()->hasSelectedText());
    actions.enable({Copy}, focused_table() != nullptr || (editing && editor()->hasSelectedText()));
    actions.enable({SelectAll}, focused_table() != nullptr || editing);
}

void EditCommands::find() {
    ResultPage* result = panels_.results->current();
    if (result != nullptr && result->isAncestorOf(window_.focusWidget()))
        result->bar().open_filter();
    else
        panels_.find->open(false);
}

/// In an open script if one has it, and otherwise as the engine keeps it.
void EditCommands::go_to_definition() {
    const auto statement = editor()->statement_at_caret();
    if (!statement) return;
    const std::vector<Word> words = words_of(editor()->bytes().substr(statement->offset, statement->length));
    const auto after = std::ranges::upper_bound(
        words, editor()->caret(), {}, [&](const Word& word) { return statement->offset + word.span.offset; });
    std::size_t at = std::max<std::ptrdiff_t>(after - words.begin(), 1) - 1;
    if (at > 0 && words[at].span.length == 1 && !words[at].is_bare_name) --at;

    const api::Object* object = object_named_at(words, at, context_.overview());
    if (object != nullptr) emit object_selected(object->id);
    show_definition(object, words[at].text);
}

void EditCommands::show_definition_of(api::Id id) {
    const api::Declaration* declared = find_declaration(context_.overview(), id);
    window_.reveal(panels_.editors);
    show_definition(find_object(context_.overview(), id),
                    declared != nullptr ? QString::fromStdString(declared->name) : QString());
}

/// Of the object if there is one, and otherwise of whatever has the name.
void EditCommands::show_definition(const api::Object* object, const QString& name) {
    // A source's relations are defined by it.
    if (object != nullptr && object->kind == api::ObjectKind::Source && !object->dependencies.empty())
        object = find_object(context_.overview(), object->dependencies.front());
    if (panels_.editors->show_definition(object != nullptr ? QString::fromStdString(object->name) : name))
        return;
    QString declared;  // A function may have several definitions.
    for (const api::Declaration& each : context_.overview().declarations) {
        if (QString::fromStdString(each.name) == name)
            declared += QString::fromStdString(each.definition) + ";\n";
    }
    if (object != nullptr)
        panels_.editors->add_script(display_name(*object) + ".sql",
                                    QString::fromStdString(as_replacement(object->definition)) + ";\n");
    else if (!declared.isEmpty())
        panels_.editors->add_script(name + ".sql", declared);
    else
        panels_.log->add_problem(tr("Nothing named %1 is defined").arg(name));
}

void EditCommands::insert_statement(const QString& statement) {
    SqlEditor* target = editor() != nullptr ? editor() : panels_.editors->add_untitled();
    const std::string_view script = target->bytes();
    const std::size_t end = script.size();
    const QString text = (script.empty() || script.ends_with('\n') ? "" : "\n") + statement + ";";
    target->replace_span({end, 0}, text);
    target->select_span({static_cast<std::size_t>(target->length()), 0});
    target->setFocus();
}

SqlEditor* EditCommands::editor() const {
    return panels_.editors->current();
}

ResultTable* EditCommands::focused_table() const {
    return qobject_cast<ResultTable*>(window_.focusWidget());
}

}  // namespace tideline::widgets
