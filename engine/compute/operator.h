// What every operator is.
//
// A dataflow finishes one time before it starts the next, so an operator sees only chunks of the
// current time and then hears that the time is complete. It answers both as a coroutine that yields
// bounded chunks. Between any two the replica may turn to other work, or drop the dataflow.
#pragma once

#include <coroutine>

#include "compute/cutoff.h"
#include "compute/protocol.h"
#include "core/rows/batch.h"
#include "plan/plan.h"

namespace tideline::compute {

/// The chunks that an operator yields. Each is valid until the operator is resumed.
/// An empty one passes nothing on, but lets the replica take a turn.
class Emissions {
public:
    struct promise_type {  // NOLINT(readability-identifier-naming): the language requires this name
        Emissions get_return_object() { return Emissions(Handle::from_promise(*this)); }
        std::suspend_always initial_suspend() noexcept { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(Chunk yielded) noexcept {
            chunk = yielded;
            return {};
        }
        void return_void() {}
        void unhandled_exception() { throw; }

        Chunk chunk;
    };

    /// Yields nothing.
    Emissions() = default;
    Emissions(Emissions&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
    Emissions& operator=(Emissions&& other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Emissions() {
        if (handle_) handle_.destroy();
    }

    bool is_empty() const { return !handle_; }
    /// Null after the last.
    const Chunk* next() {
        if (!handle_) return nullptr;
        handle_.resume();
        return handle_.done() ? nullptr : &handle_.promise().chunk;
    }

private:
    using Handle = std::coroutine_handle<promise_type>;
    explicit Emissions(Handle handle) : handle_(handle) {}

    Handle handle_;
};

/// The time that a dataflow is working on.
struct Step {
    Time time = 0;
    bool is_first = true;  ///< Inputs give their snapshots.
    bool is_last = false;  ///< No later time will be asked for, so state for it need not be kept.
    /// Somebody waits for this first answer, so state that only later times need is best built afterwards.
    bool is_awaited = false;
    /// The node being completed. A node is finished if it and all that feed it are before this one.
    plan::NodeId completing = 0;
    ErrorCounts errors;
    RowAges ages;  ///< Over all times so far.
};

class Operator {
public:
    virtual ~Operator() = default;

    /// Updates may come in any order, and need not be consolidated.
    virtual Emissions consume(std::size_t port, Chunk chunk, Step& step) = 0;
    /// All input for this time has come. Called at the first time, at `next_time()`, and while
    /// `has_pending()`.
    virtual Emissions complete(Step& /*step*/) { return {}; }
    /// Builds the state that it put off at an awaited time. It yields only empty chunks.
    virtual Emissions finish_storing() { return {}; }
    virtual bool has_pending() const { return false; }
    /// Orders its pending work against that of the same operator on other workers.
    virtual Word stage() const { return 0; }

    /// Whether it can have work that no operator gives it.
    virtual bool keeps_time() const { return false; }
    /// The time of the next such work.
    virtual Time next_time() const { return kEndOfTime; }

    /// Of its input, if it has one.
    virtual const Cutoff* cutoff() const { return nullptr; }
    /// Allows it to leave out the rows that a later operator's cutoff excludes.
    virtual void heed(CutoffColumn /*cutoff*/) {}

    virtual std::size_t memory() const { return 0; }
};

using OperatorPtr = std::unique_ptr<Operator>;

}  // namespace tideline::compute
