// The PostgreSQL source. libpq's calls wait, so it has a thread of its own, which runs the forwarder or the
// refresher, and after any failure starts that again.
#pragma once

#include <condition_variable>
#include <thread>

#include "connectors/postgres/endpoint.h"
#include "connectors/postgres/followed_table.h"
#include "connectors/postgres/mark.h"

namespace tideline::connectors::postgres {

struct SourceSettings {
    Endpoint endpoint;
    std::string publication;
    std::string slot;  ///< The name of its first, and how those of any later ones begin.
    bool is_slot_temporary = false;
    Mark schema_mark;  ///< For schema epsio, if this is the source of an attachment.
    bool is_inherited = false;
    bool follows = true;
    std::optional<std::chrono::milliseconds> refresh_interval{};
    bool imports_views = false;
};

class UpstreamSource final : public Source {
public:
    UpstreamSource(SourceSettings settings, const std::vector<FollowedTable>& tables);

    void start(Feed& feed, const std::optional<Resumption>& resumption) override;

    // Any thread may call these.

    const SourceSettings& settings() const { return settings_; }
    /// By relation; nothing where one has been removed.
    std::vector<std::optional<FollowedTable>> tables() const;
    void redefine(const Source& redefined, const std::vector<std::optional<std::size_t>>& places) override;
    void refresh(const std::function<void(Refreshed)>& done) override;
    void release() override { is_released_ = true; }
    /// Whether a table is out of the publication though it could be in it, or the other way round.
    bool has_wrongly_published() const { return has_wrongly_published_; }
    void report(SourceStatus status, std::string message) const;
    void await_memory(std::size_t bytes) const { feed_->await_memory(bytes); }

    // These are for its own thread. Those that wait call `meanwhile` once a second.

    std::stop_token stop_token() const { return feed_->stop_token(); }
    bool is_released() const { return is_released_; }
    /// Whether its tables have been redefined since it last asked.
    bool take_redefinition() { return is_redefined_.exchange(false); }
    void note_wrongly_published(bool has_any) { has_wrongly_published_ = has_any; }

    /// As last committed.
    const std::string& position() const { return position_; }
    /// For the next run, without a commit.
    void amend_position(std::string position) { position_ = std::move(position); }
    void commit(SourceUpdates updates, std::string position, const Task& meanwhile);
    Delta stored(std::size_t relation) const;
    Proposal::Answer propose(Proposal proposal, const Task& meanwhile) const;

    /// Takes up the refreshes that have been asked for. False if there are none.
    bool take_refreshes();
    /// Of those that were taken up.
    void answer_refreshes(const Refreshed& outcome);
    /// Until a refresh is asked for, or the time is up. With no limit, that may be for ever.
    void rest(std::optional<std::chrono::milliseconds> limit);

private:
    void keep_running();
    void run_once();
    /// Calls `start` on the source's executor, and waits until that has called its argument.
    void await(const std::function<void(Task)>& start, const Task& meanwhile) const;

    const SourceSettings settings_;
    Feed* feed_ = nullptr;
    std::string position_;
    std::vector<std::function<void(Refreshed)>> refreshes_in_hand_;

    mutable std::mutex mutex_;
    std::condition_variable_any asked_;
    std::vector<std::optional<FollowedTable>> tables_;
    std::vector<std::function<void(Refreshed)>> refreshes_;
    std::atomic<bool> is_redefined_ = false, is_released_ = false, has_wrongly_published_ = false;
    std::jthread thread_;
};

/// Follows the stream for one connection's worth. It returns only if the slot is of no more use.
void forward_changes(UpstreamSource& source);
/// Copies all the tables whenever that is due.
void keep_refreshing(UpstreamSource& source);

}  // namespace tideline::connectors::postgres
