// Scripts that run in the database of a PostgreSQL source, which their first line names.
#pragma once

#include <QMenu>

#include "bridge/statement.h"

namespace tideline::widgets {

class SqlEditor;

class UpstreamScripts {
public:
    explicit UpstreamScripts(api::Engine& engine) : engine_(engine) {}

    /// Sends the statements to PostgreSQL, if their script says so. Each script has a session of its own
    /// there.
    void direct(const SqlEditor& script, const std::vector<StatementPtr>& statements,
                const api::Overview& overview);

private:
    struct Link {
        api::Id source = 0;
        std::shared_ptr<api::Session> session;
    };

    api::Engine& engine_;
    std::map<const SqlEditor*, Link> links_;
    QObject lifetime_;
};

/// Lists where the script can run. Choosing a place edits its first line.
void fill_with_places(QMenu& menu, SqlEditor& script, const api::Overview& overview);

}  // namespace tideline::widgets
