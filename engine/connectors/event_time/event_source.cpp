#include "connectors/event_time/event_source.h"

namespace tideline::connectors {
namespace {

/// Work that time alone calls for waits this long, in case it can go with the next rows.
constexpr Time kGatheringMs = 10;
/// A commit that waits this long has kept the source from reading, as a pause or a full disk does.
constexpr Time kLongWaitMs = 1000;

}  // namespace

EventSource::EventSource(std::unique_ptr<Source> inner, std::vector<SourceRelation> relations)
    : relations_(std::move(relations)), inner_(std::move(inner)) {
    for (std::size_t i = 0; i < relations_.size(); ++i) {
        if (relations_[i].event_time.time) timed_ = i;
        if (relations_[i].event_time.watermark)
            judge_.emplace(relations_[i].event_time, relations_[i].columns);
    }
}

void EventSource::start(Feed& feed, const std::optional<Resumption>& resumption) {
    feed_ = &feed;
    restore(resumption);
    if (!resumption) return inner_->start(*this, {});
    inner_->start(*this, Resumption{inner_position_, resumption->contents});
    set_alarm();
}

JudgedRows EventSource::judge(Delta& rows, const Provenance& provenance) {
    const SourceRelation& relation = relations_[timed_.value()];
    for (const BlockPtr& block : terms().column ? rows.blocks : Blocks()) {
        const Column& times = block->column(*terms().column);
        for (std::size_t row = 0; times.may_have_nulls() && row < block->size(); ++row) {
            if (!times.is_null(row)) continue;
            rows.errors.add(Error(sqlstate::kNotNullViolation, R"(a row of "{}" has no time in column "{}")",
                                  relation.name, relation.columns[*terms().column].name),
                            1);
        }
    }
    Blocks blocks = std::exchange(rows.blocks, {});
    return judge_ ? judge_->judge(blocks, provenance, now()) : JudgedRows{std::move(blocks)};
}

void EventSource::save_state(PositionWriter& position) const {
    position.text(inner_position_).number(has_ended_ ? 1 : 0);
    if (judge_) judge_->save(position);
}

void EventSource::restore_state(PositionReader& position) {
    inner_position_ = position.text();
    has_ended_ = position.number() != 0;
    if (judge_) judge_->restore(position, now());
}

void EventSource::commit(SourceUpdates updates, std::string position, Task accepted) {
    const Provenance provenance = inner_->take_provenance();
    inner_position_ = std::move(position);
    has_ended_ |= provenance.has_ended;
    send(std::move(updates), provenance, std::move(accepted));
}

void EventSource::commit_batches(std::vector<Batch> /*batches*/, std::string /*position*/,
                                 bool /*is_addendum*/, Task /*accepted*/) {
    ensure(false, "a source that carries its own times is given no others");
}

void EventSource::send(SourceUpdates updates, const Provenance& provenance, Task accepted) {
    updates.resize(relations_.size());
    ++unaccepted_;
    pass_on(std::move(updates), provenance, [this, sent = now(), accepted = std::move(accepted)] {
        --unaccepted_;
        if (judge_ && now() >= sent + kLongWaitMs) judge_->excuse(sent, now());
        if (held_by() != progress_.held_by) report_progress(progress_);
        if (accepted) accepted();
        set_alarm();
    });
}

/// A partition is idle only while the source could have heard from it.
void EventSource::report(SourceStatus status, std::string message) {
    const bool was_running = std::exchange(is_running_, status == SourceStatus::Running);
    if (was_running && !is_running_) stopped_running_ = now();
    if (!was_running && is_running_ && judge_) judge_->excuse(stopped_running_, now());
    feed_->report(status, std::move(message));
    set_alarm();
}

void EventSource::report_progress(SourceProgress progress) {
    progress_ = std::move(progress);
    progress_.held_by = held_by();
    feed_->report_progress(progress_);
}

void EventSource::set_alarm() {
    const auto first_due = [this] {
        return std::min(next_due(), judge_ && is_running_ ? judge_->next_idleness() : kEndOfTime);
    };
    const Time due = std::max(first_due(), now() + kGatheringMs);
    if (has_ended_ || due >= alarm_) return;
    feed_->wake_at(alarm_ = due, [this, due, first_due] {
        if (alarm_ != due) return;
        alarm_ = kEndOfTime;
        if (unaccepted_ > 0 || has_ended_) return;
        if (first_due() > now()) return set_alarm();
        if (judge_ && is_running_) judge_->note_idleness(now());
        send({}, {}, {});
    });
}

}  // namespace tideline::connectors
