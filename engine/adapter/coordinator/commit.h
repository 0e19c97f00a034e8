// What a transaction hands to the coordinator, to be saved and then applied.
#pragma once

#include "adapter/coordinator/commit_gate.h"
#include "adapter/coordinator/table_state.h"
#include "catalog/change.h"
#include "connectors/sink.h"

namespace tideline::adapter {

class Coordinator;

/// A built-in relation's rows as they are now. A transaction asks with its own catalog.
using BuiltinRows = std::function<std::vector<Row>(const Coordinator&, const catalog::Catalog&)>;

/// What planning has made for objects, besides their entries. With this, applying them cannot fail.
struct PreparedObjects {
    /// A rollback to a savepoint can bring back an earlier revision, so each has its own.
    using Version = std::pair<ObjectId, Word>;
    static Version version_of(const catalog::Object& object) { return {object.id, object.revision}; }

    std::map<Version, std::shared_ptr<connectors::PreparedSource>> sources;
    std::map<Version, std::shared_ptr<connectors::PreparedSink>> sinks;
    std::map<ObjectId, BuiltinRows> builtins;
    catalog::Secrets secrets;  ///< All that those have used. Some may be stored nowhere else yet.
};

struct Commit {
    std::map<ObjectId, TableWrites> writes;
    /// From the coordinator's present catalog, if the transaction has definitions.
    std::optional<catalog::Change> change{};
    PreparedObjects prepared{};
    std::unique_ptr<CommitGate::Turn> turn{};  ///< Kept until the change is applied, if there is one.
    /// For each table or sequence that it has drawn from or set, the counters that it has made or started
    /// again.
    std::map<ObjectId, Counters> counters{};
};

}  // namespace tideline::adapter
