// What every sink connector implements. A sink lives on an executor of its own, and its calls may wait.
#pragma once

#include "connectors/source.h"

namespace tideline::connectors {

/// One connection's worth of writing. After a call has thrown it is destroyed, and another starts afresh.
class SinkWriter {
public:
    virtual ~SinkWriter() = default;
};

/// For a destination that holds the object's present rows.
class TableWriter : public SinkWriter {
public:
    /// First, once: makes the destination hold exactly these rows, which are consolidated.
    virtual void populate(const Blocks& rows) = 0;
    /// Applies the net change over some whole times, all at once.
    virtual void apply(const Blocks& changes) = 0;
    /// Throws if something else has changed the rows. It is cheap unless there are signs of that.
    virtual void audit() = 0;
};

/// For a destination that holds the object's history.
class StreamWriter : public SinkWriter {
public:
    /// What another writer needs, to go on from here.
    virtual std::string position() const = 0;
    /// Adds the batch for good. Each starts where the last one ended, and the first at zero.
    /// If it `is_retry`, an earlier writer at this position was given the same, and may have written any
    /// part.
    virtual void write(const Batch& batch, bool is_retry) = 0;
};

struct TableOutput {
    /// Connects, and claims the destination.
    std::function<std::unique_ptr<TableWriter>(const std::stop_token&)> open;
};

struct StreamStart {
    std::optional<std::string> position;  ///< Nothing to start from the beginning.
};

struct StreamOutput {
    std::function<std::unique_ptr<StreamWriter>(const StreamStart&, const std::stop_token&)> open;
    bool is_exactly_once = false;
    /// Columns that no two rows may have alike at any time that is written.
    std::vector<std::string> unique_key;
    /// The milliseconds between batches while nothing changes, if it wants those too.
    std::optional<Time> progress_interval;
    /// Whether a position is of no use here, so that the sink starts afresh. It must be quick.
    std::function<bool(const std::string& position)> is_left_behind;
};

struct PreparedSink {
    /// The statement, without its secrets.
    std::string definition;
    std::map<std::string, std::string> secrets;
    std::vector<std::string> notices;
    std::variant<TableOutput, StreamOutput> output;
    DropCleanup cleanup;
    Schema columns{};  ///< Those that it was prepared for.
};

/// Checks a definition, and unless that is a saved one, its destination. Throws if either is bad.
PreparedSink prepare_sink(const sql::ast::CreateSink& statement, const Schema& columns,
                          const Preparation& preparation);

}  // namespace tideline::connectors
