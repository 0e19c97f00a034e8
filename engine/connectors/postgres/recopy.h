// Copies some of a source's tables again, on a thread and a temporary slot of its own, while the stream goes
// on.
//
// The stream may pass the copy's position before that is known. So the tables' changes are kept from the
// start, and those that the copy turns out to lack are applied after it.
#pragma once

#include "connectors/postgres/mirror_set.h"

namespace tideline::connectors::postgres {

class Recopy {
public:
    Recopy(const UpstreamSource& source, Mirrors mirrors, const std::string& slot);

    bool covers(const std::shared_ptr<Mirror>& mirror) const {
        return std::ranges::count(mirrors_, mirror) > 0;
    }
    /// Keeps a change or a truncation, unless it is of another table. `relation` is null for a truncation.
    void keep(std::string_view message, const RelationPtr& relation, Lsn commit);
    std::string progress() const;
    bool is_done() const { return is_done_; }
    /// Once it is done, gives the mirrors their rows. The stream must reach the result before they are
    /// committed.
    Lsn finish();

private:
    struct Kept {
        std::size_t start, size;  ///< In `messages_`.
        RelationPtr relation;
        Lsn commit;
    };

    void copy(const UpstreamSource& source, const std::vector<FollowedTable>& tables, const std::string& slot,
              const std::stop_token& stop);
    void set_progress(std::string progress);

    Mirrors mirrors_;
    std::set<Oid> members_;  ///< Those whose changes are kept.
    Buffer<char> messages_;
    std::vector<Kept> kept_;

    // Its thread sets these before it is done.
    std::vector<TableCopy> copies_;
    Lsn position_ = 0;
    std::atomic<bool> is_done_ = false;

    mutable std::mutex mutex_;
    std::string progress_;
    std::jthread thread_;
};

/// What a source says while its new slot is being made.
std::string awaiting_slot(Connection& connection);
/// Has a table that is locked fail its copy, so that the others need not wait for long.
inline constexpr const char* kLimitLockWaits = "SET LOCAL lock_timeout = '3s'";

}  // namespace tideline::connectors::postgres
