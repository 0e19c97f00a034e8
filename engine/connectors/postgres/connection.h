// A connection to PostgreSQL whose calls wait, but never past a request to stop.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include <set>
#include "core/error.h"
#include "core/values/type_oids.h"

struct pg_conn;
struct pg_result;

namespace tideline::connectors::postgres {

class Result {
public:
    explicit Result(pg_result* result = nullptr);

    int size() const;
    int width() const;
    std::optional<std::string_view> cell(int row, int column) const;
    /// Empty for NULL.
    std::string text(int row, int column) const { return std::string(cell(row, column).value_or("")); }
    bool flag(int row, int column) const { return cell(row, column) == "t"; }
    std::int64_t number(int row, int column) const;
    std::string name(int column) const;
    Oid type(int column) const;
    Oid oid(int row, int column) const { return static_cast<Oid>(number(row, column)); }

private:
    std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

/// Errors keep the server's SQLSTATE. Values are written in the forms that Tideline reads, in UTC.
class Connection {
public:
    /// A user's keeps the settings that the server gives it, and is for `run_for_user`.
    enum class Kind : std::uint8_t { Plain, Replication, Users };

    Connection(const std::string& conninfo, const std::stop_token& stop, Kind kind = Kind::Plain);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    /// As `server_version_num` has it.
    int server_version() const;
    /// From now on it heeds this request to stop. With `patience`, a server that is silent for so long counts
    /// as lost.
    void answer_to(const std::stop_token& stop, std::optional<std::chrono::milliseconds> patience = {});
    /// Whether it is in no transaction, and the server has not closed it.
    bool is_ready();

    /// Takes on the role, if one is named. From then on an unqualified name finds only what is built in, so
    /// that nothing in a schema which others can write to is run by mistake.
    void work_as(const std::string& role = "");
    /// Those that were on the search path until then, as an array.
    const std::string& schemas() const { return schemas_; }

    /// Any number of statements; it gives the last rows that any of them gave. A COPY must be the last.
    Result run(const std::string& sql);
    /// Exactly one statement.
    Result run(const std::string& sql, const std::vector<std::string>& parameters);

    struct Listener {
        /// Gets each row as it comes, and then a result with the columns and no row.
        std::function<void(const Result&)> on_rows;
        std::function<void(std::string)> on_notice;
        std::function<bool()> is_canceled;
    };
    /// Runs one statement that is not a COPY, and gives its command tag. An error has its position.
    std::string run_for_user(const std::string& sql, const Listener& listener);
    bool is_in_transaction() const;
    bool is_in_failed_transaction() const;
    /// Asks the server, over another connection, to stop the statement that is running.
    void cancel();

    /// The next row or message of a COPY, valid until the next call. Nothing at its end.
    std::optional<std::string_view> read_copy();
    /// Empty if none has come yet.
    std::optional<std::string_view> poll_copy();
    void write_copy(std::string_view data);
    void end_copy();

    /// Until the server sends something, or the time is up.
    void wait(std::chrono::milliseconds timeout) { await(false, static_cast<int>(timeout.count())); }
    bool take_notifications();
    /// Nothing else may be called afterwards.
    void hang_up() { connection_.reset(); }

private:
    class Alarm;

    void connect(const std::string& conninfo, Kind kind);
    bool await(bool to_write, int timeout);
    void flush();
    Result finish();
    Error broken() const;

    std::stop_token stop_;
    std::optional<std::chrono::milliseconds> patience_;
    std::unique_ptr<Alarm> alarm_;
    std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
    std::unique_ptr<char, void (*)(void*)> copied_;
    std::string schemas_;
};

/// `"schema"."name"`
std::string qualified(std::string_view schema, std::string_view name);
/// The same, with quotes only where they are needed.
std::string shown_name(std::string_view schema, std::string_view name);
/// SQL for an array of these.
std::string oid_array(const std::set<Oid>& oids);
std::string text_array(const std::set<std::string>& texts);

}  // namespace tideline::connectors::postgres
