// How the workers of a replica keep in step on one dataflow.
//
// A worker goes on alone until it comes to work that another's rows could affect. Then it votes for that
// work, and sends its rows along with the vote. Once all have voted, all do the earliest work proposed.
// Nobody blocks: a worker that waits for votes turns to its other dataflows.
#pragma once

#include <deque>

#include "core/rows/batch.h"
#include "plan/plan.h"

namespace tideline::compute {

inline constexpr plan::NodeId kNoNode = std::numeric_limits<plan::NodeId>::max();

/// A piece of work, ordered as a single worker would do it.
struct Position {
    auto operator<=>(const Position&) const = default;

    Time time = 0;
    plan::NodeId node = kNoNode;  ///< None, to start or end the time.
    Word stage = 0;
};

struct Vote {
    Position next;
    Time target = 0;  ///< The inputs are complete before this.
    /// An exchange whose rows must be taken before the voter makes any more. It outranks `next`.
    std::optional<plan::NodeId> congested;
};

/// What one worker sends another in a round of voting.
struct ExchangeMessage {
    Vote vote;
    std::vector<std::pair<plan::NodeId, Blocks>> rows;
    ErrorCounts errors;
};

/// One worker's place in its replica.
struct WorkerGroup {
    std::size_t worker = 0;
    std::size_t size = 1;
    std::function<void(std::size_t to, ExchangeMessage)> send{};
};

/// One worker's end of an exchange.
struct Channel {
    static constexpr std::size_t kMostRowsInFlight = 64 * kBlockRows;

    std::vector<BlockWriter> outgoing;  ///< By worker.
    std::size_t rows_in_flight = 0;     ///< Put in since the workers last took theirs out.
    std::deque<BlockPtr> arrived;
    std::function<void()> flush;  ///< If set, it puts in the rows that its operator has held back.
};

class Lockstep {
public:
    explicit Lockstep(WorkerGroup group) : group_(std::move(group)), received_(group_.size) {}

    Channel& open_channel(plan::NodeId exchange, const std::vector<Type>& types);
    std::map<plan::NodeId, Channel>& channels() { return channels_; }

    bool has_voted() const { return has_voted_; }
    /// The `errors` go to the first worker, where those that cancel can meet.
    void vote(const Vote& vote, ErrorCounts errors);
    void receive(std::size_t from, ExchangeMessage message) { received_[from].push_back(std::move(message)); }
    /// Once all have voted: what to do. Their rows are then in the channels, and their errors in `errors`.
    std::optional<Vote> tally(ErrorCounts& errors);

private:
    WorkerGroup group_;
    std::map<plan::NodeId, Channel> channels_;
    std::vector<std::deque<ExchangeMessage>> received_;  ///< By sender, who may be a round ahead.
    /// Until their receivers have done with them. A thread that freed another's memory would wait for its
    /// heap.
    Blocks lent_;
    bool has_voted_ = false;
};

}  // namespace tideline::compute
