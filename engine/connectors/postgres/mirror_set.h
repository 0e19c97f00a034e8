// The mirrors of all a source's tables, kept in step with its definition and with PostgreSQL's catalog.
#pragma once

#include "connectors/postgres/mirror.h"
#include "connectors/postgres/table_changes.h"
#include "connectors/postgres/upstream_source.h"

namespace tideline::connectors::postgres {

using Mirrors = std::vector<std::shared_ptr<Mirror>>;
using Signatures = std::map<std::string, std::string>;

class MirrorSet {
public:
    /// `signatures` are those of the last commit, by alias. `meanwhile` is called during long waits for the
    /// engine.
    MirrorSet(UpstreamSource& source, Signatures signatures, Task meanwhile)
        : source_(source), signatures_(std::move(signatures)), meanwhile_(std::move(meanwhile)) {}

    const Mirrors& all() const { return live_; }
    /// Has the source redefined where its tables have changed, and checks each mirror. If the user
    /// `is_asking`, it takes in all that it can, and gives notices of the rest.
    std::vector<std::string> check(UpstreamCatalog& catalog, bool is_asking = false);
    /// For the source's status: a change that a view or a sink has kept from being taken in. Empty if there
    /// is none.
    std::string refusal() const;
    /// The errors that the tables have, as notices.
    std::vector<std::string> troubles() const;

    /// Copies those for which that can be done, in the catalog's transaction. False if one was rewritten
    /// meanwhile.
    bool copy_all(UpstreamCatalog& catalog, Lsn position);

    bool has_updates() const { return std::ranges::any_of(live_, &Mirror::has_updates); }
    SourceUpdates take_updates();
    /// As of the last call of that.
    const Signatures& signatures() const { return signatures_; }

private:
    void follow_definition();
    std::vector<TableChange> wanted_changes(const std::vector<UpstreamTable>& upstream, bool is_asking) const;
    std::vector<std::string> propose(UpstreamCatalog& catalog, const std::vector<UpstreamTable>& upstream,
                                     std::vector<TableChange> changes, bool imports);

    UpstreamSource& source_;
    Signatures signatures_;
    Task meanwhile_;
    Mirrors by_relation_;  ///< Null where a relation has gone.
    Mirrors live_;
    /// By description: the changes that were proposed and are still wanted, each with any refusal.
    std::map<std::string, std::optional<Error>> proposed_;
};

std::vector<FollowedTable> tables_of(const Mirrors& mirrors);

}  // namespace tideline::connectors::postgres
