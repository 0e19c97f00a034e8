#include "window/file_locator.h"

#include <QFileDialog>
#include <ranges>

#include "bridge/paths.h"
#include "bridge/sql_text.h"
#include "theme/wording.h"
#include "window/panels.h"

namespace tideline::widgets {

FileLocator::FileLocator(PanelContext& context, MainWindow& window, StatementQueue& queue)
    : context_(context), window_(window), queue_(queue) {
    connect(&context.feed, &OverviewFeed::updated, this, &FileLocator::follow_overview);
    connect(window.panels().catalog, &CatalogPanel::file_requested, this, &FileLocator::locate);
    connect(window.panels().banner, &WorkspaceBanner::file_requested, this, [this] { locate(missing_); });
}

void FileLocator::follow_overview() {
    const api::Overview& overview = context_.overview();
    const QDir folder = overview.workspace.empty()
                            ? QDir()
                            : QFileInfo(QString::fromStdString(overview.workspace)).absoluteDir();
    QString problem;
    for (const api::Object& object : overview.objects) {
        // One that is held is not in trouble, so nothing of an untrusted workspace's is looked for.
        if (object.kind != api::ObjectKind::Source || !is_in_trouble(object) || !problem.isEmpty()) continue;
        const std::vector<WrittenPath> paths = find_paths(object.definition);
        if (paths.empty() || paths.front().path.contains('*') || folder.exists(paths.front().path)) continue;
        missing_ = object.id;
        problem =
            tr("The source %1 reads %2, which is not there.").arg(display_name(object), paths.front().path);
    }
    window_.panels().banner->show_missing_file(problem);
}

void FileLocator::locate(api::Id source) {
    const api::Object* object = find_object(context_.overview(), source);
    const std::string definition = object != nullptr ? object->definition : "";
    const std::vector<WrittenPath> paths = find_paths(definition);
    if (paths.empty()) return;
    const QString old = paths.front().path;
    const QString workspace = QString::fromStdString(context_.overview().workspace);
    const QString found = QFileDialog::getOpenFileName(
        &window_, tr("Locate %1").arg(QFileInfo(old).fileName()), QFileInfo(workspace).absolutePath());
    if (found.isEmpty()) return;

    const QString path = path_for_sql(found, workspace);
    const auto redirect = [&](const QString& each) { return each == old ? path : each; };
    queue_.run_aside(std::make_shared<Statement>(as_replacement(replace_paths(definition, redirect))));
    // Otherwise running a script again would undo it.
    for (SqlEditor* editor : window_.panels().editors->editors()) {
        const std::vector<WrittenPath> written = find_paths(editor->bytes());
        for (const WrittenPath& each : std::views::reverse(written)) {
            if (each.path == old) editor->replace_span(each.span, as_literal(path));
        }
    }
}

}  // namespace tideline::widgets
