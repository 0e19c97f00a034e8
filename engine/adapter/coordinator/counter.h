// The number that a sequence has reached. As in PostgreSQL, a rollback does not give one back.
#pragma once

#include <mutex>
#include <optional>

#include "catalog/sequence.h"

namespace tideline::adapter {

/// A query draws numbers wherever it runs, so any thread may use this.
class Counter {
public:
    struct State {
        Word value = 0;
        bool is_called = true;  ///< If not, the value is still to be given out.
    };

    explicit Counter(std::optional<State> state = {}) : state_(state) {}

    /// Nothing until it is first used.
    std::optional<State> state() const;
    Word next(const catalog::SequenceUse& sequence);
    void set(const catalog::SequenceUse& sequence, State state);

private:
    mutable std::mutex mutex_;
    std::optional<State> state_;
};

}  // namespace tideline::adapter
