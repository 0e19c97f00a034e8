#include "adapter/session/side_effects.h"

#include "core/error.h"

namespace tideline::adapter {
namespace {

/// A column is evaluated for many rows at once, so each would be given the last row's number.
void check_one_draw(std::size_t draws) {
    if (draws <= 1) return;
    throw unsupported("reading back one of several numbers that a statement has drawn")
        .with_hint("Call nextval in a subquery, and use its column twice.");
}

}  // namespace

sql::SequenceHandle SideEffects::open(const catalog::SequenceUse& sequence,
                                      const std::shared_ptr<Counter>& counter, bool is_read_only) {
    const auto check_writable = [is_read_only](std::string_view function) {
        if (is_read_only)
            throw Error(sqlstate::kReadOnlyTransaction, "cannot execute {}() in a read-only transaction",
                        function);
    };
    const auto self = shared_from_this();
    const Counter::State state = counter->state().value_or(Counter::State{sequence.terms.start, false});
    return {.next =
                [=] {
                    check_writable("nextval");
                    const Word number = counter->next(sequence);
                    self->note(sequence, number, true);
                    return number;
                },
            .current = [=] { return self->current(sequence); },
            .set =
                [=](Word number, bool is_called) {
                    check_writable("setval");
                    counter->set(sequence, {number, is_called});
                    if (is_called) self->note(sequence, number, false);
                },
            .state = {Value(state.value), Value(Word{state.is_called})}};
}

sql::SessionEffects SideEffects::for_statement(const Settings& settings) {
    const auto self = shared_from_this();
    return {[self] { return self->last(); },
            [self, settings](const std::string& name, const std::string& value, bool is_local) {
                Settings trial = settings;
                trial.set(name, value);
                const std::scoped_lock lock(self->mutex_);
                self->settings_.push_back({name, value, is_local});
                return trial.get(name);
            }};
}

std::vector<sql::ast::SetVariable> SideEffects::end_statement() {
    const std::scoped_lock lock(mutex_);
    draws_.clear();
    return std::exchange(settings_, {});
}

void SideEffects::forget_numbers() {
    const std::scoped_lock lock(mutex_);
    current_.clear();
    last_.reset();
}

void SideEffects::note(const catalog::SequenceUse& sequence, Word number, bool is_drawn) {
    const std::scoped_lock lock(mutex_);
    current_[{sequence.holder, sequence.slot}] = number;
    if (!is_drawn) return;
    last_ = number;
    ++draws_[{sequence.holder, sequence.slot}];
}

Word SideEffects::current(const catalog::SequenceUse& sequence) {
    const std::scoped_lock lock(mutex_);
    check_one_draw(std::exchange(draws_[{sequence.holder, sequence.slot}], 0));
    const auto found = current_.find({sequence.holder, sequence.slot});
    if (found != current_.end()) return found->second;
    throw Error(sqlstate::kObjectNotInPrerequisiteState,
                "currval of sequence \"{}\" is not yet defined in this session", sequence.name.name);
}

Word SideEffects::last() {
    const std::scoped_lock lock(mutex_);
    for (auto& [sequence, draws] : draws_) check_one_draw(std::exchange(draws, 0));
    if (last_) return *last_;
    throw Error(sqlstate::kObjectNotInPrerequisiteState, "lastval is not yet defined in this session");
}

}  // namespace tideline::adapter
