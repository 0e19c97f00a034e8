// A query's snapshot and then its changes, a whole time at once: what a subscription or a sink passes on.
//
// When what it reads is replaced, another dataflow takes over from some time on. The change at that time is
// the difference between that one's snapshot and the last contents of the one before.
#pragma once

#include <list>

#include "adapter/coordinator/coordinator.h"

namespace tideline::adapter {

/// For a subscription or sink, which has no trace and remembers only its `recent` changes.
void note_activity(std::deque<Trace::Change>& recent, const Delta& delta);

class ChangeStream {
public:
    struct Query {
        plan::PlanPtr plan;
        std::string timeline;
        std::string description;
        Reader reader;
    };

    /// `on_news` is called when there may be more to take. It must not destroy the stream.
    ChangeStream(Coordinator& coordinator, ObjectId cluster, Query query, Time as_of, Time until,
                 Task on_news);

    /// Gives the time from which `query` takes over, which is at least `earliest`. Its columns must be the
    /// same. A reader who is not sent the snapshot may have it from elsewhere, so then the first query's
    /// stands.
    Time switch_to(Query query, Time earliest, bool sends_snapshot = false);
    /// The next time's changes, if they are known. The first are the snapshot, even an empty one.
    std::optional<Delta> take();
    /// After `take` has given nothing, no changes before this remain.
    Time upper() const;
    /// The latest of its dataflows.
    ObjectId dataflow() const { return legs_.back().reader->id(); }
    /// The one that its next changes wait for.
    ObjectId awaited_dataflow() const;

private:
    struct Leg {
        Time start;
        plan::PlanPtr plan{};
        std::deque<Delta> untaken{};
        Time delivered = 0;
        bool is_open = false;
        /// The contents just before `start`, and the query that finds them.
        std::optional<Delta> baseline{};
        std::optional<ReaderHandle> baseline_reader{};
        std::optional<ReaderHandle> reader{};
    };

    void start_leg(Leg& leg, Query query);
    static void open(Leg& leg);

    Coordinator& coordinator_;
    ObjectId cluster_;
    Time until_;
    Task on_news_;
    std::list<Leg> legs_;  ///< The first is being taken.
};

}  // namespace tideline::adapter
