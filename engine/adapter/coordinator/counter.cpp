#include "adapter/coordinator/counter.h"

#include "core/error.h"

namespace tideline::adapter {

std::optional<Counter::State> Counter::state() const {
    const std::scoped_lock lock(mutex_);
    return state_;
}

Word Counter::next(const catalog::SequenceUse& sequence) {
    const catalog::SequenceTerms& terms = sequence.terms;
    const std::scoped_lock lock(mutex_);
    auto [value, is_called] = state_.value_or(State{terms.start, false});
    const bool overflows = is_called && __builtin_add_overflow(value, terms.increment, &value);
    if (overflows || value < terms.least || value > terms.greatest) {
        const bool rises = terms.increment > 0;
        if (!terms.cycles) {
            throw Error(sqlstate::kSequenceExhausted, "nextval: reached {} value of sequence \"{}\" ({})",
                        rises ? "maximum" : "minimum", sequence.name.name,
                        rises ? terms.greatest : terms.least);
        }
        value = rises ? terms.least : terms.greatest;
    }
    state_ = {value};
    return value;
}

void Counter::set(const catalog::SequenceUse& sequence, State state) {
    const catalog::SequenceTerms& terms = sequence.terms;
    if (state.value < terms.least || state.value > terms.greatest) {
        throw Error(sqlstate::kNumericOutOfRange,
                    "setval: value {} is out of bounds for sequence \"{}\" ({}..{})", state.value,
                    sequence.name.name, terms.least, terms.greatest);
    }
    const std::scoped_lock lock(mutex_);
    state_ = state;
}

}  // namespace tideline::adapter
