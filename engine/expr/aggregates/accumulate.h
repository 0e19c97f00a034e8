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
            for (std::size_t row = 0; row < groups.size(); ++row)
                states[groups[row]].add(arguments, row, diffs[row]);
            return;
        }
        for (std::size_t row = 0; row < groups.size(); ++row) {
            // No aggregate has more than two arguments.
            if (arguments.front()->is_null(row) || arguments.back()->is_null(row)) continue;
            states[groups[row]].add(arguments, row, diffs[row]);
        }
    }

    void results(std::span<const GroupId> groups, Column& out, RowErrors& errors) override {
        for (std::uint32_t place = 0; place < groups.size(); ++place) {
            try {
                lifting::write(out, std::invoke(Finish, states_[groups[place]]));
            } catch (Error& error) {
                errors.push_back({place, std::move(error)});
                out.push_null();
            }
        }
    }

    std::size_t memory() const override { return states_.capacity() * sizeof(State); }

private:
    std::vector<State> states_;
};

template <class State, auto Finish>
AggregateFunction accumulate() {
    return {.make_accumulator = []() -> std::unique_ptr<Accumulator> {
        return std::make_unique<StateAccumulator<State, Finish>>();
    }};
}

}  // namespace tideline::expr
