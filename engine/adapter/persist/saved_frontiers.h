// No frontier may go back in a crash, so each move is saved before it is made. This is the whole protocol,
// for the three kinds of frontier that there are.
//
// The clock's horizon is saved a second ahead, and no timeline's write frontier passes it. A restart goes on
// from the horizon, so a read can complete a time without a write.
//
// A read frontier moves only as far as the file already says. Compaction asks for more, the next write saves
// that wish, and the compaction after that is granted it.
//
// A materialized view's write frontier waits for its output to be saved. The file also says until when the
// view is quiet: unchanged, for as long as its stored inputs are. So idle time needs no write, and a restart
// works the same frontier out again. For a view over the table t:
//
//                                       the file, for the view      its write frontier
//     its first output is saved         upper 100, quiet for ever   that of t
//     time passes, to 500               the same                    500, like t's
//     a commit changes t at 520         the same                    520, where the quiet ends
//     the dataflow gets to 530          the same                    still 520
//     that output is saved              upper 530, quiet for ever   that of t again
//
// After a crash at the fourth line, the change at 520 is still in t's history, since the view held it there.
// So the view starts again from 520, and nobody has seen more. An index or a sink needs none of this: it is
// worked out from its inputs, and starts no earlier than they stand.
#pragma once

#include "compute/controller.h"
#include "storage/file/contents.h"
#include "storage/timestamp_oracle.h"

namespace tideline::adapter {

/// A view's progress as its bookmark, and back. The note is whatever else must be saved with its output.
storage::Bookmark to_bookmark(const compute::Progress& progress, const std::string& note = {});
std::string note_in(const storage::Bookmark& bookmark);
std::optional<compute::Progress> to_progress(const storage::Bookmark& bookmark);

class SavedFrontiers {
public:
    using Note = std::function<std::string()>;

    SavedFrontiers(storage::Clock& clock, const storage::TimestampOracle& oracle,
                   compute::Controller& controller)
        : clock_(clock), oracle_(oracle), controller_(controller) {}

    /// Frontiers wait for the file only between these two calls. Stopping also forgets what it had.
    void start();
    void stop();

    /// The trace must live until it is forgotten.
    void keep(ObjectId id, const Trace& trace) { sinces_.emplace(id, Since{&trace}); }
    /// The file has the view's output before `saved_upper`. With nothing, any rows that it has for it are
    /// stale.
    void keep_view(ObjectId id, const storage::Collection& output, std::optional<Time> saved_upper,
                   Note note);
    void forget(ObjectId id);

    /// How near to `wanted` a read frontier may go now. The rest of the way is saved for a later call.
    Time allow_since(ObjectId id, Time wanted);
    /// Where the file may have a read frontier. Whatever must survive a restart starts no earlier.
    Time promised_since(ObjectId id) const;

    storage::ClockState clock_to_save() const;
    /// Counts off one interval of upkeep. True if the horizon or a read frontier waits for a write.
    bool tick();
    /// Whether a view's write frontier does.
    bool has_view_output() const { return !views_due().empty(); }

    /// Adds what a write that is starting must carry.
    void begin(storage::Changeset& changes);
    void finish(const Error* error);

    // A view whose output could not be saved stalls. It tries again alone, at growing intervals, so that one
    // which does not fit on the disk holds up nothing else.

    bool any_stalled() const { return !stalls_.empty(); }
    /// Null unless the view has stalled.
    const Error* obstacle_to(ObjectId view) const {
        return stalls_.contains(view) ? &stalls_.at(view).error : nullptr;
    }
    /// Has the next write try a stalled view, if one is due.
    bool choose_retry();

private:
    struct Since {
        const Trace* trace;
        Time allowed = 0;
        Time wanted = 0;
        std::optional<Time> in_file{};
    };
    struct View {
        const storage::Collection* output;
        std::optional<Time> saved_upper;
        Note note;
    };
    struct Stall {
        Error error;
        unsigned interval, remaining;
    };

    std::vector<ObjectId> views_due() const;
    void begin_views(storage::Changeset& changes);
    void begin_sinces(storage::Changeset& changes);
    void finish_views(const Error* error);

    storage::Clock& clock_;
    const storage::TimestampOracle& oracle_;
    compute::Controller& controller_;
    bool is_started_ = false;

    std::map<ObjectId, Since> sinces_;
    bool has_wishes_ = false;
    bool are_sinces_due_ =
        false;  ///< They go with upkeep alone, so that a commit costs only what it changes.
    std::map<ObjectId, View> views_;
    std::map<ObjectId, Stall> stalls_;
    std::optional<ObjectId> retry_;

    // What the write in flight has.
    Time saving_horizon_ = 0;
    std::map<ObjectId, Time> saving_sinces_;
    std::map<ObjectId, compute::Progress> saving_views_;
};

}  // namespace tideline::adapter
