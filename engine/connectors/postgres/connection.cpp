#include "connectors/postgres/connection.h"

#include <libpq-fe.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <charconv>

#include <absl/cleanup/cleanup.h>
#include <thread>
#include "connectors/record.h"
#include "core/spelling.h"
#include "core/values/utf8.h"
#include "expr/scalars/quoting.h"

namespace tideline::connectors::postgres {
namespace {

constexpr int kConnectTimeoutMilliseconds = 10'000;

/// With row security off, a read that a policy would filter fails instead.
constexpr const char* kSessionSettings =
    "SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET wal_sender_timeout = 0; "
    "SET DateStyle = 'ISO, MDY'; SET IntervalStyle = postgres; SET TimeZone = UTC; "
    "SET extra_float_digits = 3; SET bytea_output = hex; SET standard_conforming_strings = on; "
    "SET row_security = off; SET jit = off; SET default_transaction_isolation = 'read committed'";

std::string first_line(std::string_view message) {
    return std::string(message.substr(0, message.find('\n')));
}

Error server_error(const PGresult* result) {
    const auto field = [&](int code) {
        const char* text = PQresultErrorField(result, code);
        return std::string(text != nullptr ? text : "");
    };
    if (field(PG_DIAG_SQLSTATE).empty())
        return Error(sqlstate::kConnectionFailure, "lost the connection to PostgreSQL: {}",
                     first_line(PQresultErrorMessage(result)));
    return Error(sql_state_of(field(PG_DIAG_SQLSTATE)), "{}", field(PG_DIAG_MESSAGE_PRIMARY))
        .with_detail(field(PG_DIAG_MESSAGE_DETAIL))
        .with_hint(field(PG_DIAG_MESSAGE_HINT));
}

}  // namespace

Result::Result(pg_result* result) : result_(result, PQclear) {}

int Result::size() const {
    return PQntuples(result_.get());
}

int Result::width() const {
    return PQnfields(result_.get());
}

std::optional<std::string_view> Result::cell(int row, int column) const {
    if (PQgetisnull(result_.get(), row, column) != 0) return {};
    return std::string_view(PQgetvalue(result_.get(), row, column), PQgetlength(result_.get(), row, column));
}

std::int64_t Result::number(int row, int column) const {
    const std::string digits = text(row, column);
    std::int64_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
}

std::string Result::name(int column) const {
    return PQfname(result_.get(), column);
}

Oid Result::type(int column) const {
    return PQftype(result_.get(), column);
}

/// A descriptor that becomes readable at a request to stop.
class Connection::Alarm {
public:
    explicit Alarm(const std::stop_token& stop)
        : ring_(std::in_place, stop, [this] { eventfd_write(descriptor_, 1); }) {}
    Alarm(const Alarm&) = delete;
    Alarm& operator=(const Alarm&) = delete;
    ~Alarm() {
        ring_.reset();
        close(descriptor_);
    }

    int descriptor() const { return descriptor_; }

private:
    int descriptor_ = eventfd(0, EFD_CLOEXEC);
    std::optional<std::stop_callback<std::function<void()>>> ring_;
};

Connection::Connection(const std::string& conninfo, const std::stop_token& stop, Kind kind)
    : stop_(stop),
      alarm_(std::make_unique<Alarm>(stop)),
      connection_(nullptr, PQfinish),
      copied_(nullptr, PQfreemem) {
    connect(conninfo, kind);
    PQsetnonblocking(connection_.get(), 1);
    PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
    if (kind == Kind::Users) return;
    run(fmt::format("{}{}{}", server_version() >= 170'000 ? "SET transaction_timeout = 0; " : "",
                    server_version() >= 140'000 ? "SET idle_session_timeout = 0; " : "", kSessionSettings));
}

Connection::~Connection() = default;

void Connection::connect(const std::string& conninfo, Kind kind) {
    // What comes before `dbname` gives way to the user's own settings, and what comes after overrides them.
    const std::array<const char*, 7> keys{"fallback_application_name",
                                          "keepalives_idle",
                                          "tcp_user_timeout",
                                          "dbname",
                                          "client_encoding",
                                          "replication",
                                          nullptr};
    const std::array<const char*, 7> values{
        "tideline", "30", "60000", conninfo.c_str(), "UTF8", kind == Kind::Replication ? "database" : "false",
        nullptr};
    connection_.reset(PQconnectStartParams(keys.data(), values.data(), 1));
    if (!connection_) throw std::bad_alloc();
    auto state = PQstatus(connection_.get()) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    for (; state == PGRES_POLLING_READING || state == PGRES_POLLING_WRITING;
         state = PQconnectPoll(connection_.get())) {
        if (!await(state == PGRES_POLLING_WRITING, kConnectTimeoutMilliseconds))
            throw Error(sqlstate::kCannotConnect,
                        "could not connect to PostgreSQL: it did not answer within ten seconds");
    }
    if (state == PGRES_POLLING_OK) return;
    const std::string cause = first_line(PQerrorMessage(connection_.get()));
    if (PQconnectionNeedsPassword(connection_.get()) != 0 ||
        cause.find("password authentication failed") != std::string::npos) {
        throw Error(sqlstate::kInvalidPassword, "PostgreSQL did not accept the password of user \"{}\"",
                    PQuser(connection_.get()))
            .with_hint("Give the right one in the connection string, as password=….");
    }
    throw Error(sqlstate::kCannotConnect, "could not connect to PostgreSQL: {}", cause);
}

int Connection::server_version() const {
    return PQserverVersion(connection_.get());
}

void Connection::answer_to(const std::stop_token& stop, std::optional<std::chrono::milliseconds> patience) {
    if (stop != stop_) alarm_ = std::make_unique<Alarm>(stop_ = stop);
    patience_ = patience;
}

bool Connection::is_ready() {
    // A server says why it is closing a connection, so only the second read finds the end.
    return PQconsumeInput(connection_.get()) != 0 && PQisBusy(connection_.get()) == 0 &&
           PQconsumeInput(connection_.get()) != 0 && PQtransactionStatus(connection_.get()) == PQTRANS_IDLE;
}

void Connection::work_as(const std::string& role) {
    schemas_ = run((role.empty() ? "" : "SET ROLE " + quote_identifier(role) + "; ") +
                   "SELECT pg_catalog.current_schemas(false); SET search_path = pg_catalog, pg_temp")
                   .text(0, 0);
}

/// False if the time ran out.
bool Connection::await(bool to_write, int timeout) {
    if (PQsocket(connection_.get()) < 0) throw broken();
    // While connected, input must be taken even by a writer, or both ends could wait for room.
    const bool reads = !to_write || PQstatus(connection_.get()) == CONNECTION_OK;
    std::array<pollfd, 2> watched{{{PQsocket(connection_.get()),
                                    static_cast<short>((reads ? POLLIN : 0) | (to_write ? POLLOUT : 0)), 0},
                                   {alarm_->descriptor(), POLLIN, 0}}};
    const bool is_limited = timeout < 0 && patience_;
    const int ready =
        poll(watched.data(), watched.size(), is_limited ? static_cast<int>(patience_->count()) : timeout);
    throw_if_stopped(stop_);
    if (ready == 0 && is_limited) throw Error(sqlstate::kConnectionFailure, "PostgreSQL does not answer");
    if (ready < 0) return await(to_write, timeout);
    if (PQstatus(connection_.get()) == CONNECTION_OK && PQconsumeInput(connection_.get()) == 0)
        throw broken();
    return ready > 0;
}

void Connection::flush() {
    for (int state = PQflush(connection_.get()); state != 0; state = PQflush(connection_.get())) {
        if (state < 0) throw broken();
        await(true, -1);
    }
}

Result Connection::finish() {
    flush();
    Result rows;
    std::optional<Error> failure;
    while (true) {
        while (PQisBusy(connection_.get()) != 0) await(false, -1);
        PGresult* next = PQgetResult(connection_.get());
        if (next == nullptr) break;
        Result owned(next);
        const ExecStatusType status = PQresultStatus(next);
        if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT || status == PGRES_COPY_BOTH) break;
        if (status == PGRES_FATAL_ERROR && !failure) failure = server_error(next);
        if (status == PGRES_TUPLES_OK) rows = std::move(owned);
    }
    if (failure) throw Error(*failure);
    return rows;
}

Result Connection::run(const std::string& sql) {
    if (PQsendQuery(connection_.get(), sql.c_str()) == 0) throw broken();
    return finish();
}

Result Connection::run(const std::string& sql, const std::vector<std::string>& parameters) {
    std::vector<const char*> values;
    values.reserve(parameters.size());
    for (const std::string& parameter : parameters) values.push_back(parameter.c_str());
    if (PQsendQueryParams(connection_.get(), sql.c_str(), static_cast<int>(values.size()), nullptr,
                          values.data(), nullptr, nullptr, 0) == 0)
        throw broken();
    return finish();
}

std::string Connection::run_for_user(const std::string& sql, const Listener& listener) {
    constexpr int kCancelCheckMilliseconds = 50;
    std::vector<std::string> notices;
    const auto note = [](void* list, const PGresult* notice) {
        const char* message = PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY);
        if (list != nullptr && message != nullptr)
            static_cast<std::vector<std::string>*>(list)->emplace_back(message);
    };
    PQsetNoticeReceiver(connection_.get(), note, &notices);
    const absl::Cleanup stop_noting = [&] { PQsetNoticeReceiver(connection_.get(), note, nullptr); };
    if (PQsendQueryParams(connection_.get(), sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0) == 0)
        throw broken();
    PQsetSingleRowMode(connection_.get());
    flush();
    std::string tag;
    std::optional<Error> failure;
    for (bool has_canceled = false;;) {
        if (!has_canceled && listener.is_canceled()) {
            has_canceled = true;
            cancel();
        }
        const bool is_busy = PQisBusy(connection_.get()) != 0;
        for (std::string& notice : std::exchange(notices, {})) listener.on_notice(std::move(notice));
        if (is_busy) {
            await(false, kCancelCheckMilliseconds);
            continue;
        }
        PGresult* next = PQgetResult(connection_.get());
        if (next == nullptr) break;
        const Result owned(next);
        const ExecStatusType status = PQresultStatus(next);
        if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) {
            failure = unsupported("COPY to or from the client, in a script that runs in PostgreSQL,");
            if (status == PGRES_COPY_IN) PQputCopyEnd(connection_.get(), "not supported");
            flush();
            while (status == PGRES_COPY_OUT && read_copy()) continue;
        }
        if (status == PGRES_SINGLE_TUPLE || status == PGRES_TUPLES_OK) listener.on_rows(owned);
        if (status == PGRES_FATAL_ERROR && !failure) {
            failure = server_error(next);
            if (const char* place = PQresultErrorField(next, PG_DIAG_STATEMENT_POSITION))
                failure->position = utf8::prefix(sql, std::stoll(place) - 1).size();
        }
        tag = PQcmdStatus(next);
    }
    if (failure) throw Error(*failure);
    return tag;
}

bool Connection::is_in_transaction() const {
    return PQtransactionStatus(connection_.get()) == PQTRANS_INTRANS;
}

bool Connection::is_in_failed_transaction() const {
    return PQtransactionStatus(connection_.get()) == PQTRANS_INERROR;
}

void Connection::cancel() {
    // The request cannot be interrupted, and a server that is out of reach would hold it up for minutes.
    std::thread([request = std::shared_ptr<PGcancel>(PQgetCancel(connection_.get()), PQfreeCancel)] {
        std::array<char, 256> complaint{};
        PQcancel(request.get(), complaint.data(), complaint.size());
    }).detach();
}

std::optional<std::string_view> Connection::poll_copy() {
    char* data = nullptr;
    int size = PQgetCopyData(connection_.get(), &data, 1);
    if (size == 0) {
        await(false, 0);
        size = PQgetCopyData(connection_.get(), &data, 1);
    }
    copied_.reset(data);
    if (size >= 0) return std::string_view(data, size);
    if (size < -1) throw broken();
    finish();
    return {};
}

std::optional<std::string_view> Connection::read_copy() {
    auto data = poll_copy();
    for (; data && data->empty(); data = poll_copy()) await(false, -1);
    return data;
}

void Connection::write_copy(std::string_view data) {
    if (PQputCopyData(connection_.get(), data.data(), static_cast<int>(data.size())) != 1) throw broken();
    flush();
}

void Connection::end_copy() {
    if (PQputCopyEnd(connection_.get(), nullptr) != 1) throw broken();
    finish();
}

bool Connection::take_notifications() {
    bool any = false;
    for (; PGnotify* notification = PQnotifies(connection_.get()); any = true) PQfreemem(notification);
    return any;
}

Error Connection::broken() const {
    return Error(sqlstate::kConnectionFailure, "lost the connection to PostgreSQL: {}",
                 first_line(PQerrorMessage(connection_.get())));
}

std::string qualified(std::string_view schema, std::string_view name) {
    return quote_identifier(schema) + "." + quote_identifier(name);
}

std::string shown_name(std::string_view schema, std::string_view name) {
    return expr::quote_name_if_needed(schema) + "." + expr::quote_name_if_needed(name);
}

std::string oid_array(const std::set<Oid>& oids) {
    return fmt::format("'{{{}}}'::oid[]", fmt::join(oids, ","));
}

std::string text_array(const std::set<std::string>& texts) {
    std::vector<std::string> literals;
    literals.reserve(texts.size());
    for (const std::string& text : texts) literals.push_back(quote_literal(text));
    return fmt::format("ARRAY[{}]::text[]", fmt::join(literals, ", "));
}

}  // namespace tideline::connectors::postgres
