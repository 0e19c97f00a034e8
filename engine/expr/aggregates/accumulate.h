// Makes an Accumulator from a small state type, kept in one flat array for all groups.
#pragma once

#include "expr/lift.h"

namespace tideline::expr {

/// `State::add(arguments, row, diff)` sees only rows without a NULL. `Finish(state)` gives the result, in
/// any type that `lift` can write, and may throw.
template <class State, auto Finish>
class StateAccumulator final : public Accumulator {
public:
    void resize(std::size_t count) override {
        if (count > states_.size()) states_.resize(count);
    }

    void update(std::span<const GroupId> groups, ColumnRefs arguments, std::span<const Diff> diffs) override {
        State* states = states_.data();
        if (std::ranges::none_of(arguments, &Column::may_have_nulls)) {
            for (std::size_t row = 0; row < groups.size(); ++row) {
                if (row + kLookahead < groups.size())
                    __builtin_prefetch(&states[groups[row + kLookahead]], 1);
                add(states[groups[row]], arguments, row, diffs[row]);
            }
            return;
        }
        for (std::size_t row = 0; row < groups.size(); ++row) {
            // No aggregate has more than two arguments.
            if (arguments.front()->is_null(row) || arguments.back()->is_null(row)) continue;
            add(states[groups[row]], arguments, row, diffs[row]);
        }
    }

    /// A group's result is taken before it is updated, so this is where its state is sent for.
    void results(std::span<const GroupId> groups, Column& out, RowErrors& errors) override {
        for (std::uint32_t place = 0; place < groups.size(); ++place) {
            if (place + kLookahead < groups.size()) {
                const auto* later = reinterpret_cast<const char*>(&states_[groups[place + kLookahead]]);
                __builtin_prefetch(later);
                __builtin_prefetch(later + sizeof(State) - 1);
            }
            try {
                lifting::write(out, finish(states_[groups[place]]));
            } catch (Error& error) {
                errors.push_back({place, std::move(error)});
                out.push_null();
            }
        }
    }

    std::size_t memory() const override { return states_.capacity() * sizeof(State) + heap_bytes_; }

private:
    static constexpr std::size_t kLookahead = 64;

    [[gnu::always_inline]] void add(State& state, ColumnRefs arguments, std::size_t row, Diff diff) {
        if constexpr (requires { state.heap_bytes(); }) {
            const std::size_t before = state.heap_bytes();
            state.add(arguments, row, diff);
            if (state.heap_bytes() != before) heap_bytes_ += state.heap_bytes() - before;
        } else {
            state.add(arguments, row, diff);
        }
    }

    /// A call through `std::invoke` is not inlined.
    static decltype(auto) finish(State& state) {
        if constexpr (std::is_member_function_pointer_v<decltype(Finish)>)
            return (state.*Finish)();
        else
            return Finish(state);
    }

    std::vector<State> states_;
    std::size_t heap_bytes_ = 0;
};

template <class State, auto Finish>
AggregateFunction accumulate() {
    return {.make_accumulator = []() -> std::unique_ptr<Accumulator> {
        return std::make_unique<StateAccumulator<State, Finish>>();
    }};
}

}  // namespace tideline::expr
