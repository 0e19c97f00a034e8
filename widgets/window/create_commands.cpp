#include "window/create_commands.h"

#include <QFileDialog>
#include <QFileInfo>

#include "bridge/paths.h"
#include "bridge/sql_text.h"
#include "dialogs/dump_dialog.h"
#include "dialogs/form_dialog.h"
#include "dialogs/object_forms.h"
#include "dialogs/source_form.h"
#include "editor/editor_tabs.h"
#include "editor/log_view.h"
#include "editor/script_files.h"
#include "postgres/connect_dialog.h"

namespace tideline::widgets {

CreateCommands::CreateCommands(PanelContext& context, MainWindow& window, WithheldSecrets& secrets,
                               ScratchPostgres& scratch)
    : context_(context), window_(window), secrets_(secrets) {
    using enum ActionId;
    const ActionList& actions = window.action_list();
    actions.on(NewSource, this, [this] { open_form(source_form(), {}); });
    actions.on(NewTimeline, this, [this] { open_form(timeline_form(), {}); });
    actions.on(NewCluster, this, [this] { open_form(cluster_form(), {}); });
    actions.on(NewIndex, this, &CreateCommands::open_index_form);
    actions.on(NewSink, this, [this] { open_form(sink_form(context_.overview()), selected_values()); });
    actions.on(ConnectPostgres, this, [this, &scratch] {
        auto* dialog = new ConnectDialog(context_.engine, scratch, &window_);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        connect(dialog, &QDialog::accepted, this,
                [this, dialog] { add_script("postgres.sql", dialog->script(context_.overview())); });
        dialog->open();
    });
    actions.on(LoadDump, this, [this] {
        const QString path = QFileDialog::getOpenFileName(&window_, tr("Load a dump"), {},
                                                          tr("SQL files (*.sql);;All files (*)"));
        if (!path.isEmpty()) offer_dump(path)->load();
    });
    // Queued, so that a dump named on the command line is offered over a window that is showing.
    connect(window.panels().editors, &EditorTabs::dump_chosen, this, &CreateCommands::offer_dump,
            Qt::QueuedConnection);
    connect(&window, &MainWindow::file_dropped, this, &CreateCommands::open_dropped_file);
}

void CreateCommands::open_index_form() {
    open_form(index_form(context_.overview()), selected_values());
}

void CreateCommands::open_form(Form form, const FormValues& initial) {
    auto* dialog = new FormDialog(context_, std::move(form), initial, &window_);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        add_script(dialog->script_name(), dialog->script());
        if (dialog->wants_run()) window_.action_list()[ActionId::RunAll]->trigger();
    });
    dialog->open();
}

DumpDialog* CreateCommands::offer_dump(const QString& path) {
    auto* dialog = new DumpDialog(context_.engine, path, &window_);
    connect(dialog, &DumpDialog::text_wanted, window_.panels().editors, &EditorTabs::open_text);
    connect(dialog, &DumpDialog::ended, this,
            [log = window_.panels().log](bool is_whole, const QString& summary) {
                is_whole ? log->add_success(summary) : log->add_problem(summary);
            });
    dialog->show();
    return dialog;
}

void CreateCommands::add_script(const QString& name, const QString& text) {
    const std::string portable = replace_paths(text.toStdString(), [this](const QString& path) {
        return QDir::isAbsolutePath(path)
                   ? path_for_sql(path, QString::fromStdString(context_.overview().workspace))
                   : path;
    });
    const std::string marked = secrets_.withhold(portable);
    const QString note = tr("-- <secret-…> stands for what you typed, until this window closes.\n");
    window_.reveal(window_.panels().editors->add_unsaved(
        name, (marked == portable ? "" : note) + QString::fromStdString(marked)));
}

FormValues CreateCommands::selected_values() const {
    const api::Object* object = find_object(context_.overview(), selected_);
    if (object != nullptr && object->columns.empty() && !object->dependencies.empty())
        object = find_object(context_.overview(), object->dependencies.front());
    FormValues values{{"cluster", "main"}};
    if (object != nullptr) values["object"] = QString::fromStdString(sql_name(*object));
    return values;
}

void CreateCommands::open_dropped_file(const QString& path) {
    const QString suffix = QFileInfo(path).suffix().toLower();
    if (suffix == "sql" || suffix == "tideline" || is_dump_file(path))
        window_.panels().editors->open(path);
    else
        open_form(source_form(), source_values_for(path));
}

}  // namespace tideline::widgets
