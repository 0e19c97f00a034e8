// The few connections that all the result tables of one database share.
//
// Each write borrows one for its transaction. One more holds every table's advisory lock, by which other
// programs know that it has a writer. If that one is lost, so are the locks, and each writer starts again.
#pragma once

#include <condition_variable>
#include <mutex>

#include "connectors/postgres/confinement.h"

namespace tideline::connectors::postgres {

class WriterPool : public std::enable_shared_from_this<WriterPool> {
    struct Session;

public:
    static constexpr std::size_t kMostSessions = 4;

    /// A role's code can change its session, so two roles never share one.
    struct Rights {
        bool operator==(const Rights&) const = default;

        std::string role{};
        std::string confined_to{};
    };

    class Lease {
    public:
        Lease(std::shared_ptr<WriterPool> pool, std::unique_ptr<Session> session);
        Lease(Lease&&) noexcept;
        Lease& operator=(Lease&&) = delete;
        /// A connection that is left in the middle of something is closed.
        ~Lease();

        Connection& connection() const;
        Confinement& confinement() const;

    private:
        std::shared_ptr<WriterPool> pool_;
        std::unique_ptr<Session> session_;
    };

    class TableLock {
    public:
        /// Throws `refusal` if another writer has it, here or in another program.
        TableLock(std::shared_ptr<WriterPool> pool, std::string name, const Error& refusal,
                  const std::stop_token& stop);
        TableLock(const TableLock&) = delete;
        TableLock& operator=(const TableLock&) = delete;
        ~TableLock();

        // Each of these throws if the lock has been lost.
        void check() const;
        /// For a query that takes no lock, and runs none of a role's code.
        Result ask(const std::string& sql) const;

    private:
        std::shared_ptr<WriterPool> pool_;
        std::string name_;
        std::uint64_t epoch_ = 0;
    };

    /// It lasts for as long as anyone has it.
    static std::shared_ptr<WriterPool> of(const std::string& conninfo);
    explicit WriterPool(std::string conninfo);
    WriterPool(const WriterPool&) = delete;
    WriterPool& operator=(const WriterPool&) = delete;
    ~WriterPool();

    /// Waits until one is free.
    Lease lease(const Rights& rights, const std::stop_token& stop);
    /// Nothing unless one is free.
    std::optional<Lease> spare_lease(const Rights& rights, const std::stop_token& stop);

private:
    Lease take_session(std::unique_lock<std::mutex> lock, const Rights& rights, const std::stop_token& stop);
    void give_back(std::unique_ptr<Session> session);
    /// With `locks_mutex_` held. A failure loses all the locks.
    Result run_on_locker(const std::string& sql);
    void check_locker();

    const std::string conninfo_;

    std::mutex mutex_;
    std::condition_variable_any freed_;
    std::vector<std::unique_ptr<Session>> idle_;  ///< The one that was used last is last.
    std::size_t lent_ = 0;

    std::timed_mutex locks_mutex_;
    std::unique_ptr<Connection> locker_;
    std::uint64_t epoch_ = 0;  ///< Counts the lockers that have been lost.
    std::set<std::string> locked_;
};

}  // namespace tideline::connectors::postgres
