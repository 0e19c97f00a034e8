// The PostgreSQL source: one slot and one stream for all its tables.
//
// It commits only between upstream transactions, and only once the stream has reached every table's copy. So
// each commit is a moment that the upstream database really had. libpq's calls wait, so it has a thread of
// its own.
#pragma once

#include <condition_variable>
#include <thread>

#include "connectors/postgres/endpoint.h"
#include "connectors/postgres/mark.h"
#include "connectors/postgres/upstream.h"

namespace tideline::connectors::postgres {

struct SourceSettings {
    /// The statement for a source with these tables.
    std::string definition(const std::vector<FollowedTable>& tables) const;

    Endpoint endpoint;
    std::string publication;
    std::string slot;  ///< The name of its first, and how those of any later ones begin.
    bool is_slot_temporary = false;
    std::string head, with_clause;
    Mark schema_mark;  ///< For schema epsio, if this is the source of an attachment.
    bool is_inherited = false;
};

/// What a relation holds from when it is added until it has been copied.
Error not_yet_copied(const FollowedTable& table);

class Forwarder final : public Source {
public:
    Forwarder(SourceSettings settings, const std::vector<FollowedTable>& tables);

    void start(Feed& feed, const std::optional<Resumption>& resumption) override;

    // Any thread may call these.
    const SourceSettings& settings() const { return settings_; }
    /// By relation; nothing where one has been removed.
    std::vector<std::optional<FollowedTable>> tables() const;
    void add_relation(const Source& redefined, std::size_t relation) override;
    void remove_relation(std::size_t relation) override;

private:
    class Run;

    void keep_running();
    void report(SourceStatus status, std::string message);
    /// Calls `start` on the source's executor, and waits until that has called its argument.
    void await(const std::function<void(Task)>& start, const Task& now_and_then = [] {});

    const SourceSettings settings_;
    Feed* feed_ = nullptr;
    std::string position_;  ///< As last committed.

    mutable std::mutex mutex_;
    std::vector<std::optional<FollowedTable>> tables_;
    std::atomic<bool> tables_changed_ = false;
    std::jthread thread_;
};

}  // namespace tideline::connectors::postgres
