#include "tideline/upstream.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "api/engine.h"
#include "api/events.h"
#include "connectors/postgres/endpoint.h"
#include "connectors/postgres/text_rows.h"
#include "connectors/postgres/upstream_types.h"
#include "core/spelling.h"
#include "sql/parser/parser.h"

namespace tideline::api {
namespace {

namespace postgres = connectors::postgres;

constexpr std::size_t kMostUpstreamRows = 1'000'000;

using Emit = std::function<void(adapter::Event)>;

/// Passes a result on in blocks. Only numbers and booleans are read, since the rest is printed in the
/// server's own styles.
class ResultRelay {
public:
    explicit ResultRelay(const Emit& emit) : emit_(emit) {}

    bool has_too_many() const { return count_ > kMostUpstreamRows; }

    void add(const postgres::Result& result) {
        if (!block_) start(result);
        if (result.size() > 0 && ++count_ <= kMostUpstreamRows) {
            for (int column = 0; column < result.width(); ++column) {
                const std::optional<std::string_view> cell = result.cell(0, column);
                cell ? postgres::push_cell(types_[column], *cell, block_->column(column))
                     : block_->column(column).push_null();
            }
            block_->diffs().push_back(1);
        }
        if (block_->full() || (result.size() == 0 && !block_->empty()))
            emit_(adapter::ResultRows{std::exchange(block_, std::make_shared<Block>(types_))});
    }

private:
    void start(const postgres::Result& result) {
        Schema columns;
        for (int column = 0; column < result.width(); ++column) {
            Type type = postgres::native_type(result.type(column), -1);
            if (!type.is_number() && !type.is(TypeId::Boolean))
                type = Type::of(TypeId::Opaque, {0, 0, type.name(), type.name()});
            columns.push_back({result.name(column), type});
        }
        types_ = types_of(columns);
        block_ = std::make_shared<Block>(types_);
        emit_(adapter::Started{columns});
    }

    const Emit& emit_;
    std::vector<Type> types_;
    std::shared_ptr<Block> block_;
    std::size_t count_ = 0;
};

class PostgresSession final : public Session {
public:
    using Address = std::variant<std::string, Error>;

    explicit PostgresSession(std::future<Address> address) : address_(std::move(address)) {}

    Id id() const override { return 0; }
    void execute(std::string statement, std::function<void(Event)> on_event) override {
        const std::lock_guard lock(mutex_);
        queue_.push_back({++submitted_, std::move(statement), translate_events(std::move(on_event))});
        has_work_.notify_one();
    }
    void check(std::string /*statement*/, std::function<void(Event)> on_event) override {
        execute("", std::move(on_event));
    }
    void cancel() override {
        const std::lock_guard lock(mutex_);
        canceled_ = submitted_;
    }

private:
    struct Request {
        std::uint64_t number;
        std::string statement;
        Emit emit;
    };

    void serve(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (has_work_.wait(lock, stop, [this] { return !queue_.empty(); }) && !stop.stop_requested()) {
            const Request request = std::move(queue_.front());
            queue_.pop_front();
            lock.unlock();
            try {
                std::string tag = run(request, stop);
                request.emit(adapter::Done{std::move(tag), status()});
            } catch (const std::exception&) {
                const Error error = current_error();
                if (connection_ && stop.stop_requested()) connection_->cancel();
                if (status() == TransactionStatus::Idle && connection_ && !connection_->is_ready())
                    connection_.reset();
                request.emit(adapter::Failure{error, status()});
            }
            lock.lock();
        }
    }

    std::string run(const Request& request, const std::stop_token& stop) {
        if (request.number <= canceled_) throw adapter::cancellation();
        if (!connection_) connection_.emplace(conninfo(stop), stop, postgres::Connection::Kind::Users);
        ResultRelay relay(request.emit);
        const auto too_many = [] {
            return Error(sqlstate::kProgramLimitExceeded, "the result has more than {} rows",
                         kMostUpstreamRows)
                .with_hint("Add a LIMIT.");
        };
        try {
            std::string tag = connection_->run_for_user(
                request.statement,
                {[&](const postgres::Result& rows) { relay.add(rows); },
                 [&](std::string notice) { request.emit(adapter::Notice{std::move(notice)}); },
                 [&] { return request.number <= canceled_ || relay.has_too_many(); }});
            if (relay.has_too_many())
                request.emit(adapter::Notice{too_many().message + ", and only those are shown"});
            return tag;
        } catch (const Error&) {
            if (relay.has_too_many()) throw too_many();
            throw;
        }
    }

    const std::string& conninfo(const std::stop_token& stop) {
        while (address_.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
            if (stop.stop_requested()) throw adapter::cancellation();
        }
        if (const auto* error = std::get_if<Error>(&address_.get())) throw Error(*error);
        return std::get<std::string>(address_.get());
    }

    TransactionStatus status() const {
        if (connection_ && connection_->is_in_failed_transaction()) return TransactionStatus::Failed;
        return connection_ && connection_->is_in_transaction() ? TransactionStatus::Open
                                                               : TransactionStatus::Idle;
    }

    std::shared_future<Address> address_;
    std::optional<postgres::Connection> connection_;

    std::mutex mutex_;
    std::condition_variable_any has_work_;
    std::deque<Request> queue_;
    std::uint64_t submitted_ = 0;
    std::atomic<std::uint64_t> canceled_ = 0;  ///< The number of the last request that is.
    std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

std::optional<Upstream> upstream_of(const Object& source) try {
    const sql::ast::StatementPtr parsed = sql::parse_statement(source.definition);
    const auto* statement = parsed->as<sql::ast::CreateSource>();
    const auto* connector =
        statement != nullptr ? std::get_if<sql::ast::PostgresConnector>(&statement->connector) : nullptr;
    if (connector == nullptr) return {};
    Upstream upstream{source.id, connector->conninfo};
    for (const sql::ast::Option& option : statement->options) {
        if (option.name.ends_with(" secret"))
            upstream.secrets.push_back(option.name + " " + tideline::quote_literal(option.value));
        upstream.has_slot |= option.name == "slot" && source.status != "held" &&
                             !source.error.starts_with("its slot was released");
    }
    return upstream;
} catch (const Error&) {
    return {};
}

}  // namespace

std::vector<Upstream> upstreams_in(const Overview& overview) {
    std::vector<Upstream> upstreams;
    for (const Object& object : overview.objects) {
        if (object.kind != ObjectKind::Source || object.owner != 0) continue;
        if (std::optional<Upstream> upstream = upstream_of(object)) upstreams.push_back(std::move(*upstream));
    }
    return upstreams;
}

std::unique_ptr<Session> connect_to_postgres(std::string connection) {
    std::promise<PostgresSession::Address> address;
    try {
        // This refuses a malformed one in words that do not quote its password.
        postgres::Endpoint::with_options(connection, {}, {}, {});
        address.set_value(std::move(connection));
    } catch (const Error& error) {
        address.set_value(error);
    }
    return std::make_unique<PostgresSession>(address.get_future());
}

std::unique_ptr<Session> connect_to_postgres(Engine& engine, Id source) {
    const auto address = std::make_shared<std::promise<PostgresSession::Address>>();
    auto session = std::make_unique<PostgresSession>(address->get_future());
    database_of(engine).find_upstream(
        source, [address](PostgresSession::Address found) { address->set_value(std::move(found)); });
    return session;
}

}  // namespace tideline::api
