#pragma once

#include "bridge/secrets.h"
#include "dialogs/form.h"
#include "postgres/scratch_postgres.h"
#include "time/panel_context.h"
#include "window/main_window.h"

namespace tideline::widgets {

class DumpDialog;

/// Opens the dialogs for new objects, and puts the SQL that they write into the editor.
class CreateCommands : public QObject {
    Q_OBJECT

public:
    /// The scratch server must outlive the window, whose dialogs use it.
    CreateCommands(PanelContext& context, MainWindow& window, WithheldSecrets& secrets,
                   ScratchPostgres& scratch);

    /// The index and sink dialogs start with this object.
    void select(api::Id object) { selected_ = object; }
    void open_index_form();

private:
    void open_form(Form form, const FormValues& initial);
    DumpDialog* offer_dump(const QString& path);
    void add_script(const QString& name, const QString& text);
    FormValues selected_values() const;
    void open_dropped_file(const QString& path);

    PanelContext& context_;
    MainWindow& window_;
    WithheldSecrets& secrets_;
    std::optional<api::Id> selected_;
};

}  // namespace tideline::widgets
