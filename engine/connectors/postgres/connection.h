// A connection to PostgreSQL whose calls wait, but never past a request to stop.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/error.h"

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

private:
    std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

/// Errors keep the server's SQLSTATE. Values are written in the forms that Tideline reads, in UTC.
class Connection {
public:
    enum class Kind : std::uint8_t { Plain, Replication };

    Connection(const std::string& conninfo, const std::stop_token& stop, Kind kind = Kind::Plain);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    /// Takes on the role, if one is named. From then on an unqualified name finds only what is built in, so
    /// that nothing in a schema which others can write to is run by mistake.
    void work_as(const std::string& role = "");
    /// Those that were on the search path until then, as an array.
    const std::string& schemas() const { return schemas_; }

    /// Any number of statements; it gives the last rows that any of them gave. A COPY must be the last.
    Result run(const std::string& sql);
    /// Exactly one statement.
    Result run(const std::string& sql, const std::vector<std::string>& parameters);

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
    std::unique_ptr<Alarm> alarm_;
    std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
    std::unique_ptr<char, void (*)(void*)> copied_;
    std::string schemas_;
};

/// `"schema"."name"`
std::string qualified(std::string_view schema, std::string_view name);

}  // namespace tideline::connectors::postgres
