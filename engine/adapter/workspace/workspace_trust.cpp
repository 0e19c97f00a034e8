// Which sources and sinks may start, and which secrets are the workspace's own to keep or remove.

#include "adapter/sinks/delivery.h"
#include "adapter/sources/ingestion.h"
#include "adapter/workspace/definitions.h"
#include "adapter/workspace/reach.h"
#include "adapter/workspace/workspace.h"
#include "sql/parser/parser.h"
#include "sql/parser/secrets.h"

namespace tideline::adapter {
namespace {

/// Nothing for text that does not parse, which will never run either.
sql::ast::StatementPtr try_to_parse(const std::string& text) {
    try {
        return sql::parse_statement(text);
    } catch (const Error&) {
        return nullptr;
    }
}

std::string line_for(const Workspace& workspace, const sql::ast::Statement& statement) {
    const auto* source = statement.as<sql::ast::CreateSource>();
    const sql::ast::Name& name =
        source != nullptr ? source->name : statement.as<sql::ast::CreateSink>()->name;
    const std::string reach =
        reach_of(statement, [&](const std::string& path) { return workspace.locate(path); });
    return fmt::format("{} {} {}", source != nullptr ? "source" : "sink", name.name,
                       sql::hide_secrets(reach));
}

}  // namespace

void Workspace::require_trust() const {
    std::vector<std::string> lines;
    for (const storage::Definition& definition : saved_->definitions) {
        const sql::ast::StatementPtr statement = try_to_parse(definition.sql);
        if (statement && !may_start(reach_of(*statement), maker_of(definition.maker, definition.sql)))
            lines.push_back(line_for(*this, *statement));
    }
    if (lines.empty()) return;
    throw Error(sqlstate::kInsufficientPrivilege,
                "workspace \"{}\" reaches outside itself, and you have not trusted this copy of it", path())
        .with_detail(fmt::to_string(fmt::join(lines, "\n")));
}

/// A backup that has taken its original's place is still a copy, and leaves that one's slots alone.
void Workspace::warn_of_orphaned_slots() {
    const auto has_slot = [](const auto& source) {
        return source.second->runner().prepared().cleanup != nullptr;
    };
    if (trust_.missing_original().empty() || std::ranges::none_of(coordinator_.sources, has_slot)) return;
    warnings_.push_back(
        fmt::format("this is a copy of a workspace that is no longer at \"{}\". If that is gone for good, "
                    "its replication slots "
                    "keep WAL until you remove them with pg_drop_replication_slot",
                    trust_.missing_original()));
}

std::string Workspace::describe_reach(const catalog::Object& object) const {
    return line_for(*this, *sql::parse_statement(object.definition));
}

std::string Workspace::maker_of(const std::optional<std::string>& saved,
                                const std::string& definition) const {
    if (!saved) return id();
    return saved->empty() ? trust_.claimant_of(definition) : *saved;
}

bool Workspace::admit(const catalog::Object& object, bool is_new) {
    const std::string reach = reach_of(*sql::parse_statement(object.definition));
    if (is_new) trust_.allow(reach);
    return !is_dormant() && may_start(reach, object.maker);
}

bool Workspace::may_start(const std::string& reach, const std::string& maker) const {
    return reach.empty() || (trust_.allows(reach) && !maker.empty());
}

void Workspace::trust_all() {
    std::vector<ObjectId> held;
    for (const auto& [id, object] : coordinator_.catalog.objects()) {
        if (held_reach(coordinator_, id) == nullptr) continue;
        if (object.maker.empty() && is_inherited(trust_.claimant_of(object.definition))) {
            throw Error(sqlstate::kObjectInUse, "another copy of this workspace has since been trusted")
                .with_hint("Open this one again.");
        }
        held.push_back(id);
    }
    for (const ObjectId each : held) {
        catalog::Object& object = coordinator_.catalog.edit(each);
        if (object.maker.empty()) {
            trust_.claim(object.definition);
            object.maker = id();
        }
        admit(object, true);
        coordinator_.sources.contains(each) ? coordinator_.sources.at(each)->start()
                                            : coordinator_.sinks.at(each)->start();
        catalog_changed_ = true;
    }
}

/// A copy keeps the secrets that it inherits under keys of its own, so that each can remove what it has.
std::function<std::optional<std::string>(const std::string&)> Workspace::secret_finder(
    const std::string& maker) const {
    return [store = persistence_.secrets, suffix = is_inherited(maker) ? id() : ""](const std::string& key) {
        const std::optional<std::string> own = store->get(key + suffix);
        return own || suffix.empty() ? own : store->get(key);
    };
}

storage::Secrets Workspace::secrets_in_use() const {
    storage::Secrets secrets;
    for (const auto& [each, object] : coordinator_.catalog.objects()) {
        const bool is_own = object.maker == id();
        if (provisional.contains(each) || (!is_own && held_reach(coordinator_, each) != nullptr)) continue;
        const std::string suffix = is_own ? "" : id();
        for (const auto& [key, secret] : coordinator_.secrets_of(each)) secrets[key + suffix] = secret;
        if (const auto key = written_text_key(coordinator_, each);
            key && object.statement != object.definition)
            secrets[*key + suffix] = object.statement;
    }
    return secrets;
}

}  // namespace tideline::adapter
