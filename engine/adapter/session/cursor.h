// A SELECT or SUBSCRIBE whose rows wait to be taken, while the session goes on to other statements.
#pragma once

#include "adapter/row_queue.h"
#include "adapter/session/session.h"

namespace tideline::adapter {

using ReadSource = std::variant<sql::ast::SelectStatement, sql::ast::Subscribe>;

/// Runs or describes either kind.
Async run_read(Execution& execution, const ReadSource& source);
/// For a statement that takes the source's parameters, but sends its rows elsewhere.
Async describe_without_rows(Execution& execution, const ReadSource& source);

class Cursor {
public:
    /// `source` is part of the statement that `opener` runs.
    Cursor(Execution opener, const ReadSource& source);
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;

    std::uint64_t number() const { return number_; }
    /// Waits for a query's whole result, or for a subscription to start.
    Async open();
    const std::vector<ObjectId>& dependencies() const { return dependencies_; }
    RowQueue& rows() { return *rows_; }
    /// Whether no more rows will join the queue.
    bool has_ended() const { return ended_; }
    /// Throws whatever ended it early.
    void check_succeeded() const;
    /// Calls `wake` whenever there is news, in place of the task that was given before.
    void on_change(Task wake) { wake_ = std::move(wake); }

    /// Takes up to `count` rows, if that is given. With a `timeout`, it waits that long for all of them.
    /// Without one, it waits for the first.
    Async fetch(Execution& execution, std::optional<std::size_t> count,
                std::optional<std::chrono::milliseconds> timeout);

private:
    Async read(const ReadSource& source);
    Diff take(BlockWriter& out, Diff most);

    Execution execution_;
    std::uint64_t number_ = execution_.session.next_cursor_number();
    std::optional<RowQueue> rows_;
    std::vector<ObjectId> dependencies_;
    std::exception_ptr failure_;
    bool ended_ = false;
    bool has_moved_ = false;
    bool fetching_ = false;
    Task wake_ = [] {};
    Async reading_;
};

}  // namespace tideline::adapter
