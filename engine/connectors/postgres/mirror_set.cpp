#include "connectors/postgres/mirror_set.h"

#include "connectors/postgres/importer.h"

namespace tideline::connectors::postgres {
namespace {

std::string refusal_of(const std::string& change, const Error& cause) {
    return fmt::format("{} is not taken in: {}. {}{}Change that, and run ALTER SOURCE … REFRESH", change,
                       cause.message, cause.detail, cause.detail.empty() ? "" : ". ");
}

}  // namespace

std::vector<FollowedTable> tables_of(const Mirrors& mirrors) {
    std::vector<FollowedTable> tables;
    tables.reserve(mirrors.size());
    for (const auto& mirror : mirrors) tables.push_back(mirror->table());
    return tables;
}

void MirrorSet::follow_definition() {
    source_.take_redefinition();
    const std::vector<std::optional<FollowedTable>> tables = source_.tables();
    const std::size_t known = by_relation_.size();
    by_relation_.resize(tables.size());
    std::map<std::string, std::shared_ptr<Mirror>> gone;
    live_.clear();
    for (std::size_t i = 0; i < tables.size(); ++i) {
        std::shared_ptr<Mirror>& mirror = by_relation_[i];
        const std::optional<FollowedTable>& table = tables[i];
        if (!table) {
            if (mirror) gone[mirror->table().alias] = mirror;
            mirror.reset();
            continue;
        }
        if (i < known) {
            mirror->relabel(*table);
        } else {
            mirror = std::make_shared<Mirror>(*table, signatures_[table->alias],
                                              [&source = source_, i] { return source.stored(i); });
            if (gone.contains(table->alias)) mirror->succeed(*gone.at(table->alias));
        }
        live_.push_back(mirror);
    }
}

std::vector<TableChange> MirrorSet::wanted_changes(const std::vector<UpstreamTable>& upstream,
                                                   bool is_asking) const {
    std::vector<TableChange> changes;
    for (const auto& mirror : live_) {
        const UpstreamTable* found = find_table(upstream, mirror->table().schema, mirror->table().name);
        if (found != nullptr && !found->problem)
            std::ranges::move(changes_for(mirror->table(), *found, is_asking), std::back_inserter(changes));
    }
    return changes;
}

std::vector<std::string> MirrorSet::check(UpstreamCatalog& catalog, bool is_asking) {
    follow_definition();
    std::vector<UpstreamTable> upstream = catalog.tables_named(tables_of(live_));
    std::vector<TableChange> changes = wanted_changes(upstream, is_asking);
    std::erase_if(proposed_, [&](const auto& entry) {
        return is_asking || std::ranges::count(changes, entry.first, &TableChange::description) == 0;
    });
    std::erase_if(changes, [&](const TableChange& change) { return proposed_.contains(change.description); });
    const bool imports = is_asking && source_.settings().imports_views;
    std::vector<std::string> notices;
    if (!changes.empty() || imports) {
        notices = propose(catalog, upstream, std::move(changes), imports);
        std::ranges::move(check(catalog), std::back_inserter(notices));
        return notices;
    }
    for (const auto& mirror : live_)
        mirror->check(find_table(upstream, mirror->table().schema, mirror->table().name));
    source_.note_wrongly_published(std::ranges::any_of(live_, &Mirror::is_wrongly_published));
    return notices;
}

std::vector<std::string> MirrorSet::propose(UpstreamCatalog& catalog,
                                            const std::vector<UpstreamTable>& upstream,
                                            std::vector<TableChange> changes, bool imports) {
    const auto definitions =
        imports ? std::make_shared<const UpstreamDefinitions>(read_all_definitions(catalog)) : nullptr;
    const auto left_out = std::make_shared<std::vector<std::string>>();
    const auto write = [changes, upstream, definitions, left_out](const catalog::Catalog& local,
                                                                  const catalog::Object& source,
                                                                  const std::vector<bool>& chosen) {
        std::vector<FollowedTable> tables = tables_of(source, local);
        LocalNames names(local, source.name);
        for (std::size_t i = 0; i < changes.size(); ++i) {
            const auto table = std::ranges::find(tables, changes[i].alias, &FollowedTable::alias);
            if (chosen[i] && table != tables.end()) changes[i].make(*table, names);
        }
        if (definitions && chosen.back()) *left_out = import_all(*definitions, upstream, tables, names);
        return Redefinition{definition_with(source, tables), names.declarations()};
    };
    Proposal::Answer answer = source_.propose({changes.size() + (imports ? 1 : 0), write}, meanwhile_);
    if (imports) changes.push_back({"", "the present form of the views"});
    for (std::size_t i = 0; i < changes.size(); ++i) {
        const std::optional<Error>& refusal = proposed_[changes[i].description] = answer.refusals.at(i);
        if (refusal) answer.notices.push_back(refusal_of(changes[i].description, *refusal));
    }
    std::ranges::move(*left_out, std::back_inserter(answer.notices));
    return std::move(answer.notices);
}

std::string MirrorSet::refusal() const {
    for (const auto& [change, cause] : proposed_) {
        if (cause) return refusal_of(change, *cause);
    }
    return {};
}

std::vector<std::string> MirrorSet::troubles() const {
    std::vector<std::string> notices;
    for (const auto& mirror : live_) {
        const ErrorCounts errors = mirror->errors();
        for (const auto& [error, count] : errors.counts()) notices.push_back(explain_in_line(error));
    }
    return notices;
}

bool MirrorSet::copy_all(UpstreamCatalog& catalog, Lsn position) {
    Mirrors copied;
    std::ranges::copy_if(live_, std::back_inserter(copied), &Mirror::can_be_copied);
    std::vector<TableCopy> copies = copy_tables(catalog, tables_of(copied), [this](std::string progress) {
        source_.report(SourceStatus::Starting, std::move(progress));
    });
    bool is_whole = true;
    for (std::size_t i = 0; i < copied.size(); ++i) {
        if (const std::optional<Error>& failure = copies[i].failure) {
            copied[i]->step_aside(*failure);
            is_whole &= failure->state != sqlstate::kSerializationFailure;
        }
        copied[i]->take_copy(std::move(copies[i]), position);
    }
    return is_whole;
}

SourceUpdates MirrorSet::take_updates() {
    SourceUpdates updates(by_relation_.size());
    signatures_.clear();
    for (std::size_t i = 0; i < by_relation_.size(); ++i) {
        if (!by_relation_[i]) continue;
        updates[i] = by_relation_[i]->take_updates();
        signatures_[by_relation_[i]->table().alias] = by_relation_[i]->signature();
    }
    return updates;
}

}  // namespace tideline::connectors::postgres
