// The state of every object at one moment: the catalog, with its frontiers.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tideline::api {

/// Virtual time. On the system timeline, Unix milliseconds.
using Time = std::uint64_t;
/// The write frontier of a collection that will never change again.
inline constexpr Time kEndOfTime = std::numeric_limits<Time>::max();

/// Names an object or a session. Zero names none.
using Id = std::uint64_t;

enum class ObjectKind : std::uint8_t {
    Source,
    Table,
    View,
    MaterializedView,
    Index,
    Subscription,
    Sink,
    Check
};
enum class Volatility : std::uint8_t { Nonvolatile, Unknown, Volatile };

/// What COMMENT ON has said of an object, under the empty key, and of its parts, under "column NAME" and
/// "constraint NAME".
using Comments = std::map<std::string, std::string>;

struct ReadHold {
    Time time = 0;
    std::string holder;
};

/// How many updates came from `time` until the next entry's.
struct Activity {
    Time time = 0;
    std::uint64_t updates = 0;
};

/// The root cause of a wait, and not the objects queued behind it.
struct Cause {
    enum class Kind : std::uint8_t { NoReplica, Busy, Failed, Paused, Stalled, Loading, NoProgress };

    Kind kind = Kind::Busy;
    Id object = 0;        ///< The source or dataflow that stands still.
    std::string subject;  ///< That object's name; for NoReplica, its cluster's.
    std::string detail;   ///< The error, the busy operator, or how much is loaded.
    std::string fix;      ///< A statement that would end the wait, if one is known.
    bool is_old = false;  ///< That object was dropped or replaced, and runs on for those that still read it.
};

/// An object can be read at `t` exactly when `since <= t < upper`.
struct Frontiers {
    Time since = 0;
    Time upper = 0;
    Time lag = 0;                    ///< How far `upper` is behind its timeline.
    std::string waiting_on;          ///< What keeps `upper` back, if anything, as a phrase.
    std::vector<ReadHold> holds;     ///< Earliest first.
    std::vector<Activity> activity;  ///< In time order. Where there are many times, near ones are merged.
    std::optional<Cause> cause;
};

/// Of a table or source that has a WATERMARK or a TIMESTAMP BY column.
struct EventTime {
    std::string column;
    std::string clause;     ///< Its WATERMARK, as written. Empty if it has none.
    std::string watermark;  ///< As text of the column's type. Empty until it has one.
    bool has_ended = false;
    std::string held_by;  ///< The partition or shard that keeps the watermark back, if it has several.
    std::uint64_t late_rows = 0;
    Id late = 0;        ///< The relation that has those rows, if it has a WATERMARK.
    Id watermarks = 0;  ///< The relation that has the watermark. With TIMESTAMP BY, it has only the end.
    bool is_timeline = false;  ///< With TIMESTAMP BY, where the write frontier is the watermark.
    Time retention = 0;        ///< RETAIN ROWS, in milliseconds.
};

/// Of a view whose rows belong to windows, or which holds them back until those close.
struct Windows {
    std::string start_column, end_column;  ///< Either is empty if the view leaves it out.
    Time size = 0;  ///< In milliseconds. It is zero for sessions, or if that is not known.
    bool emits_on_close = false;
    std::vector<Id> inputs;  ///< The tables and sources whose watermarks they go by.
};

/// Of a source that reads a file. With neither pace, it reads as fast as it can.
struct Replay {
    std::optional<double> speed;  ///< As a multiple of the rate at which its own times pass.
    std::optional<std::int64_t> rows_per_second;
    std::string column;                   ///< That has those times, if one is known.
    std::optional<int> percent;           ///< Of the file, while it is paced.
    std::optional<std::int64_t> reached;  ///< The latest of its times so far, in Unix milliseconds.
};

/// What a check has seen since it was made or reset.
struct CheckRecord {
    enum class Status : std::uint8_t { Holds, Failing, Failed };
    /// It had rows at the times in `[from, until)`. The last lasts until `kEndOfTime` while it is failing.
    struct Failure {
        Time from = 0;
        Time until = kEndOfTime;
    };

    Status status = Status::Holds;
    std::optional<Time> first_failed_at;
    std::uint64_t failures = 0;     ///< How often it has begun to fail.
    std::vector<Failure> recent;    ///< The first of those, and the last few hundred.
    std::optional<Time> paused_at;  ///< The failure for which it paused the clock, while that stands still.
};

struct Object {
    Id id = 0;
    std::string schema;
    std::string name;
    ObjectKind kind = ObjectKind::Table;
    std::string timeline;  ///< Empty for a view with no inputs.
    Volatility volatility = Volatility::Unknown;
    std::string volatility_reason;
    std::string cluster;
    /// "starting", "running", "paused", "held", "stalled", "in error", "ended" or "failed"; empty for a view.
    std::string status;
    std::string error;
    std::string definition;
    /// Names and types; none if it cannot be read.
    std::vector<std::pair<std::string, std::string>> columns;
    std::optional<Frontiers> frontiers;  ///< A plain view has none, since it does no work.
    std::vector<Id> dependencies;        ///< What its definition names, built-in relations included.
    Id session = 0;                      ///< Of a subscription.
    Id owner = 0;                        ///< What it is a part of, or an index on.
    std::optional<EventTime> event_time{};
    std::optional<Windows> windows{};
    std::optional<Replay> replay{};
    Comments comments{};
    Id partition_of = 0;
    std::optional<CheckRecord> check{};
    /// Whether it is working out its first result, as after a workspace opens, or reading its initial
    /// contents.
    bool is_loading = false;
};

/// A read at one time, which is running or has lately ended.
struct Query {
    Id session = 0;
    std::string text;  ///< Its start, if it is long.
    std::string timeline;
    std::vector<Id> dependencies;
    std::optional<Time> time;  ///< Nothing until its sources have one to choose.
    bool running = false;
    std::optional<Cause> cause;
    std::string waiting_on;  ///< The cause, as a phrase.
};

/// A statement that is reading through a long file.
struct Load {
    Id session = 0;
    std::string progress;  ///< As a phrase.
};

struct Timeline {
    std::string name;
    bool unix_milliseconds = true;  ///< Or plain numbers.
    Time now = 0;                   ///< The first time that is not yet complete.
    bool follows_clock = true;      ///< Or is moved only by its sources' data.
};

struct Replica {
    std::string name;
    std::string size;
    std::size_t workers = 1;
    std::size_t memory = 0;  ///< In bytes, as is its limit.
    std::size_t memory_limit = 0;
    std::size_t dataflows = 0;
    std::size_t hydrated = 0;  ///< Those that it is not still building the first state of.
};

struct Cluster {
    std::string name;
    std::vector<Replica> replicas;
};

struct Clock {
    bool frozen = false;
    double rate = 1;
    std::int64_t offset = 0;  ///< How far it is ahead of the computer's, in milliseconds.
    /// What it read before and after its latest step, if it has not run since.
    std::optional<std::pair<Time, Time>> last_step;
};

/// A sequence, type, domain, function or aggregate. It has no rows, and is only used by objects.
struct Declaration {
    Id id = 0;
    std::string schema;
    std::string name;
    std::string kind;  ///< As SQL says it, in lower case.
    std::string definition;
    std::string error;  ///< Why it could not be restored, if it could not.
    Comments comments;
};

/// Users' own objects, each after those that it depends on. The built-in ones are left out.
struct Overview {
    std::vector<Timeline> timelines;
    std::vector<Object> objects;
    std::vector<Cluster> clusters;
    std::vector<Query> queries;
    Clock clock;
    std::string workspace;  ///< Its file; empty if it lives in memory.
    std::vector<Load> loads;
    /// What each source and sink that is held would touch, as in `sink log writes the file '/tmp/log.json'`.
    std::vector<std::string> held;
    /// About the workspace as a whole. A session also gets each as a Notice, once.
    std::vector<std::string> warnings;
    std::vector<Declaration> declarations;
};

}  // namespace tideline::api
