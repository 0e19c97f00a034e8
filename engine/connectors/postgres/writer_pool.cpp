#include "connectors/postgres/writer_pool.h"

#include <map>
#include <thread>

#include "connectors/record.h"
#include "core/spelling.h"

namespace tideline::connectors::postgres {
namespace {

/// The locker is shared, so no one writer's request to stop may break off its work. This bounds that work
/// instead.
constexpr std::chrono::seconds kLockerPatience{10};
/// A writer that has just gone may take a moment to let go.
constexpr int kLockTries = 10;
constexpr std::chrono::milliseconds kBetweenLockTries{30};

Error lost_locks() {
    return {sqlstate::kConnectionFailure, "lost the connection to PostgreSQL"};
}

}  // namespace

struct WriterPool::Session {
    Session(const std::string& conninfo, Rights rights, const std::stop_token& stop)
        : rights(std::move(rights)), connection(conninfo, stop) {
        connection.work_as(this->rights.role);
        confinement.emplace(connection, this->rights.confined_to);
        // A table that someone has locked must not keep a connection from the others.
        connection.run("SET enable_seqscan = off; SET lock_timeout = '5s'");
    }

    Rights rights;
    Connection connection;
    std::optional<Confinement> confinement;
};

WriterPool::WriterPool(std::string conninfo) : conninfo_(std::move(conninfo)) {}
WriterPool::~WriterPool() = default;

std::shared_ptr<WriterPool> WriterPool::of(const std::string& conninfo) {
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<WriterPool>> pools;
    const std::lock_guard lock(mutex);
    std::erase_if(pools, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<WriterPool> pool = pools[conninfo].lock();
    if (!pool) pools[conninfo] = pool = std::make_shared<WriterPool>(conninfo);
    return pool;
}

WriterPool::Lease WriterPool::lease(const Rights& rights, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, stop, [this] { return lent_ < kMostSessions; });
    throw_if_stopped(stop);
    return take_session(std::move(lock), rights, stop);
}

std::optional<WriterPool::Lease> WriterPool::spare_lease(const Rights& rights, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    // The last is kept for the other tables' changes.
    if (lent_ + 1 >= kMostSessions) return {};
    return take_session(std::move(lock), rights, stop);
}

WriterPool::Lease WriterPool::take_session(std::unique_lock<std::mutex> lock, const Rights& rights,
                                           const std::stop_token& stop) {
    std::erase_if(idle_,
                  [&](const auto& each) { return each->rights == rights && !each->connection.is_ready(); });
    std::unique_ptr<Session> session;
    const auto fit = std::ranges::find_if(idle_.rbegin(), idle_.rend(),
                                          [&](const auto& each) { return each->rights == rights; });
    if (fit != idle_.rend()) {
        session = std::move(*fit);
        idle_.erase(std::next(fit).base());
    } else if (lent_ + idle_.size() >= kMostSessions) {
        idle_.erase(idle_.begin());
    }
    ++lent_;
    lock.unlock();
    try {
        if (!session) session = std::make_unique<Session>(conninfo_, rights, stop);
        session->connection.answer_to(stop);
    } catch (const std::exception&) {
        give_back(nullptr);
        throw;
    }
    return {shared_from_this(), std::move(session)};
}

void WriterPool::give_back(std::unique_ptr<Session> session) {
    if (session && !session->connection.is_ready()) session.reset();
    const std::lock_guard lock(mutex_);
    if (session) idle_.push_back(std::move(session));
    --lent_;
    freed_.notify_all();
}

WriterPool::Lease::Lease(std::shared_ptr<WriterPool> pool, std::unique_ptr<Session> session)
    : pool_(std::move(pool)), session_(std::move(session)) {}
WriterPool::Lease::Lease(Lease&&) noexcept = default;

WriterPool::Lease::~Lease() {
    if (pool_) pool_->give_back(std::move(session_));
}

Connection& WriterPool::Lease::connection() const {
    return session_->connection;
}

Confinement& WriterPool::Lease::confinement() const {
    return session_->confinement.value();
}

void WriterPool::check_locker() {
    if (!locker_ || locker_->is_ready()) return;
    locker_.reset();
    locked_.clear();
    ++epoch_;
}

Result WriterPool::run_on_locker(const std::string& sql) try {
    return locker_->run(sql);
} catch (const Error&) {
    check_locker();
    throw;
}

WriterPool::TableLock::TableLock(std::shared_ptr<WriterPool> pool, std::string name, const Error& refusal,
                                 const std::stop_token& stop)
    : pool_(std::move(pool)), name_(std::move(name)) {
    for (int tries = 0; tries < kLockTries; ++tries) {
        if (tries > 0) std::this_thread::sleep_for(kBetweenLockTries);
        std::unique_lock lock(pool_->locks_mutex_, std::defer_lock);
        while (!lock.try_lock_for(kBetweenLockTries)) throw_if_stopped(stop);
        pool_->check_locker();
        if (!pool_->locker_) {
            auto locker = std::make_unique<Connection>(pool_->conninfo_, stop);
            locker->work_as();
            locker->answer_to({}, kLockerPatience);
            pool_->locker_ = std::move(locker);
        }
        if (pool_->locked_.contains(name_) ||
            !pool_
                 ->run_on_locker(fmt::format("SELECT pg_try_advisory_lock(hashtextextended({}, 0))",
                                             quote_literal(name_)))
                 .flag(0, 0))
            continue;
        pool_->locked_.insert(name_);
        epoch_ = pool_->epoch_;
        return;
    }
    throw Error(refusal);
}

WriterPool::TableLock::~TableLock() {
    const std::lock_guard lock(pool_->locks_mutex_);
    if (epoch_ != pool_->epoch_) return;
    pool_->locked_.erase(name_);
    try {
        pool_->run_on_locker(
            fmt::format("SELECT pg_advisory_unlock(hashtextextended({}, 0))", quote_literal(name_)));
    } catch (const std::exception&) {
        return;  // It has gone with the connection.
    }
}

void WriterPool::TableLock::check() const {
    const std::lock_guard lock(pool_->locks_mutex_);
    pool_->check_locker();
    if (epoch_ != pool_->epoch_) throw lost_locks();
}

Result WriterPool::TableLock::ask(const std::string& sql) const {
    const std::lock_guard lock(pool_->locks_mutex_);
    if (epoch_ != pool_->epoch_) throw lost_locks();
    return pool_->run_on_locker(sql);
}

}  // namespace tideline::connectors::postgres
