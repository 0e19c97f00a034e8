#pragma once

#include "editor/typing_help.h"
#include "window/main_window.h"

namespace tideline::widgets {

class ResultTable;

/// The actions on scripts and their text. Those of the Edit menu go to the editor or the table with the
/// focus.
class EditCommands : public QObject {
    Q_OBJECT

public:
    EditCommands(PanelContext& context, MainWindow& window);

    const TypingHelp& typing_help() const { return help_; }
    void show_definition_of(api::Id id);

signals:
    void object_selected(tideline::api::Id object);

private:
    void connect_file_actions();
    void connect_text_actions();
    void follow_current_editor();
    void update_actions();
    void find();
    void go_to_definition();
    void show_definition(const api::Object* object, const QString& name);
    void insert_statement(const QString& statement);
    SqlEditor* editor() const;
    ResultTable* focused_table() const;

    PanelContext& context_;
    MainWindow& window_;
    const Panels& panels_;
    TypingHelp help_;
};

}  // namespace tideline::widgets
