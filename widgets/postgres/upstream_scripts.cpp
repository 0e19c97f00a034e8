#include "postgres/upstream_scripts.h"

#include "bridge/overview_queries.h"
#include "bridge/sql_text.h"
#include "editor/sql_editor.h"
#include "parts/controls.h"
#include "theme/wording.h"
#include "tideline/upstream.h"

namespace tideline::widgets {
namespace {

/// Of the source, as the first line would have it.
std::string written_name(const api::Overview& overview, api::Id source) {
    std::string name = sql_name(*find_object(overview, source));
    // A line break in it would end the comment.
    std::ranges::replace_if(name, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    return name;
}

void point(SqlEditor& script, const std::optional<std::string>& source) {
    const std::string_view text = script.bytes();
    const std::size_t line = upstream_named_in(text) ? std::min(text.find('\n'), text.size() - 1) + 1 : 0;
    script.replace_span(
        {0, line}, source ? QString::fromStdString(std::string(kUpstreamLine) + *source + "\n") : QString());
}

}  // namespace

void UpstreamScripts::direct(const SqlEditor& script, const std::vector<StatementPtr>& statements,
                             const api::Overview& overview) {
    const std::optional<std::string_view> name = upstream_named_in(script.bytes());
    if (!name) {
        links_.erase(&script);
        return;
    }
    // With no such source, the session fails each statement and says so.
    api::Id source = 0;
    for (const api::Upstream& upstream : api::upstreams_in(overview)) {
        if (written_name(overview, upstream.source) == *name) source = upstream.source;
    }
    const auto [entry, is_new] = links_.try_emplace(&script);
    if (is_new)
        QObject::connect(&script, &QObject::destroyed, &lifetime_,
                         [this, key = &script] { links_.erase(key); });
    Link& link = entry->second;
    const api::Object* object = find_object(overview, source);
    const bool is_usable = object != nullptr && object->status != "held";
    if (!link.session || link.source != source || !is_usable)
        link = {is_usable ? source : 0, api::connect_to_postgres(engine_, source)};
    for (const StatementPtr& statement : statements) statement->send_upstream(link.session);
}

void fill_with_places(QMenu& menu, SqlEditor& script, const api::Overview& overview) {
    menu.clear();
    const std::optional<std::string_view> current = upstream_named_in(script.bytes());
    add_choice(menu, QObject::tr("Tideline"), !current, [&script] { point(script, {}); });
    const std::vector<api::Upstream> upstreams = api::upstreams_in(overview);
    for (const api::Upstream& upstream : upstreams) {
        const std::string name = written_name(overview, upstream.source);
        add_choice(menu, QObject::tr("PostgreSQL, through %1").arg(QString::fromStdString(name)),
                   current == name, [&script, name] { point(script, name); });
    }
    if (upstreams.empty())
        menu.addAction(QObject::tr("PostgreSQL, once there is a source of it"))->setEnabled(false);
}

}  // namespace tideline::widgets
