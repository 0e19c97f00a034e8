#include "window/workspace_memory.h"

#include <QFileInfo>

#include "window/panels.h"

namespace tideline::widgets {

WorkspaceMemory::WorkspaceMemory(PanelContext& context, MainWindow& window, StatementQueue& queue,
                                 Preferences& preferences)
    : panels_(window.panels()), queue_(queue), preferences_(preferences) {
    soon_.setSingleShot(true);
    connect(&soon_, &QTimer::timeout, this, &WorkspaceMemory::note);
    const auto note_soon = [this] { soon_.start(); };
    connect(panels_.results, &ResultPanel::states_changed, this, note_soon);
    connect(panels_.results, &ResultPanel::current_changed, this, note_soon);
    connect(panels_.results, &ResultPanel::page_added, this, [this, note_soon](ResultPage* page) {
        connect(page, &ResultPage::look_changed, this, note_soon);
    });
    connect(panels_.editors, &EditorTabs::current_changed, this, note_soon);
    connect(panels_.editors, &EditorTabs::file_saved, this, note_soon);
    connect(&context.feed, &OverviewFeed::updated, this, &WorkspaceMemory::follow_overview);
}

void WorkspaceMemory::follow_overview(const OverviewPtr& overview) {
    const QString path = QString::fromStdString(overview->workspace);
    const std::optional<QString> before = std::exchange(workspace_, path);
    if (path.isEmpty() || before == path) return;
    if (before)
        note();
    else
        reopen(preferences_.open_tabs(path));
}

void WorkspaceMemory::reopen(const OpenTabs& tabs) {
    SqlEditor* asked_for = panels_.editors->current();
    for (const QString& script : tabs.scripts) {
        if (QFileInfo::exists(script)) panels_.editors->open_text(script);
    }
    if (asked_for != nullptr) panels_.editors->bring_forward(*asked_for);

    for (const OpenTabs::Subscription& subscription : tabs.subscriptions) {
        const auto statement = std::make_shared<Statement>(subscription.sql.toStdString());
        if (!statement->subscribes()) continue;
        connect(panels_.results, &ResultPanel::page_added, statement.get(),
                [results = panels_.results, own = statement.get(), subscription](ResultPage* page) {
                    if (&page->statement() != own) return;
                    page->restore_look(subscription.look);
                    results->move_to_pane(*page, subscription.pane);
                });
        queue_.run_aside(statement, {{"cluster", subscription.cluster}});
    }
}

void WorkspaceMemory::note() const {
    if (workspace_.value_or("").isEmpty()) return;
    OpenTabs tabs{panels_.editors->paths()};
    for (const ResultPage* page : panels_.results->pages()) {
        if (page->statement().state() != Statement::State::Live) continue;
        tabs.subscriptions.push_back({QString::fromStdString(without_secrets(page->statement().sql())),
                                      QString::fromStdString(page->source().result().cluster),
                                      panels_.results->pane_number(*page), page->save_look()});
    }
    preferences_.set_open_tabs(*workspace_, tabs);
}

}  // namespace tideline::widgets
