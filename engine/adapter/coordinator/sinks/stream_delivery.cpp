#include "adapter/coordinator/sinks/stream_delivery.h"

namespace tideline::adapter {
namespace {

/// How often a sink that has nothing to write lets its inputs compact.
constexpr Time kIdleSaveMs = 1000;

/// Now on the system timeline, and elsewhere as early as its inputs can be read.
Time origin_for(Coordinator& coordinator, const catalog::Object& sink) {
    return std::max(
        catalog::is_present_tense(sink.timeline) ? coordinator.time().seal_present(sink.timeline) : 0,
        coordinator.earliest_start(*sink.plan()));
}

}  // namespace

StreamDelivery::StreamDelivery(Coordinator& coordinator, ObjectId id, connectors::PreparedSink prepared,
                               const storage::Bookmark& saved)
    : Delivery(coordinator, id, std::move(prepared)),
      ledger_{.origin = std::max(origin_for(coordinator, sink()), saved.since.value_or(0)),
              .revision = sink().revision} {
    if (!saved.position) {
        start_backlog(ledger_.origin);
        return;
    }
    resume(*saved.position);
    saved_written_ = settled_ = ledger_.written;
    inherit_upper(std::max(saved.upper.value_or(0), assured_upper()));
}

const connectors::StreamOutput& StreamDelivery::output() const {
    return std::get<connectors::StreamOutput>(prepared().output);
}

storage::Bookmark StreamDelivery::bookmark() const {
    if (!ledger_.position) return {};
    const auto carryover = lost_ ? Backlog::Carryover() : backlog_->carryover(ledger_.written, ledger_.seam);
    return {.upper = shown_upper(), .position = encode_ledger(ledger_, carryover)};
}

void StreamDelivery::resume(std::string_view saved) {
    const Time present = ledger_.origin;
    Backlog::Carryover carryover;
    std::tie(ledger_, carryover) = decode_ledger(saved);
    if (std::exchange(ledger_.revision, sink().revision) != sink().revision) ledger_.seam = kEndOfTime;
    const Time known = std::max(ledger_.written, carryover.upper);
    // What introspection shows belongs to one run.
    const bool can_replay = sink().timeline != catalog::kIntrospectionTimeline &&
                            (ledger_.seam == 0 || known > ledger_.seam) &&
                            Backlog::reaches(coordinator(), sink(), known == 0 ? ledger_.origin : known - 1);
    if (can_replay || carryover.contents) {
        if (!can_replay && ledger_.seam == kEndOfTime) ledger_.seam = 0;
        start_backlog(can_replay ? ledger_.origin : present);
        backlog_->resume_with(std::move(carryover));
    } else if (ledger_.promised == 0) {
        ledger_ = {.origin = present, .position = ledger_.position, .revision = ledger_.revision};
        start_backlog(present);
    } else {
        lost_ =
            Error(sqlstate::kObjectNotInPrerequisiteState,
                  "the changes from time {} on cannot be worked out again", ledger_.written)
                .with_detail("What the sink reads was replaced, or made afresh, before they were written.")
                .with_hint("What it has written is untouched. Drop the sink, and create it again.");
    }
}

void StreamDelivery::start_backlog(Time origin) {
    const auto on_news = [this] {
        save_difference();
        wake();
    };
    backlog_.emplace(coordinator(), sink(), origin, ledger_.written,
                     Backlog::Listener{on_news, [this](const Delta& delta) { note_received(delta); }});
}

/// A replacement's difference is saved as soon as it is known, since the writer may be stalled for long.
void StreamDelivery::save_difference() {
    if (ledger_.seam == saved_seam_ || backlog_->upper() <= ledger_.seam) return;
    saved_seam_ = ledger_.seam;
    if (ledger_.written <= ledger_.seam) save_unawaited();
}

std::optional<Time> StreamDelivery::unsaved_seam() const {
    if (lost_ || backlog_->has_failed() || ledger_.seam == 0 || backlog_->upper() > ledger_.seam) return {};
    return ledger_.seam;
}

void StreamDelivery::save_unawaited() {
    coordinator().workspace_.write({.bookmarks = {{sink().id, bookmark()}}}, [](const Error*) {});
}

void StreamDelivery::carry_on(const catalog::Object& before, Time earliest) {
    ledger_.revision = sink().revision;
    try {
        if (!lost_) ledger_.seam = backlog_->switch_to(before, sink(), earliest);
    } catch (const Error& error) {
        lost_ = error;
    }
    if (lost_) ledger_.seam = kEndOfTime;
    save_unawaited();
    wake();
}

Async StreamDelivery::deliver() {
    if (ledger_.position && output().is_left_behind && output().is_left_behind(*ledger_.position)) {
        ledger_ = {.origin = origin_for(coordinator(), sink()), .revision = ledger_.revision};
        saved_written_ = settled_ = 0;
        lost_.reset();
        start_backlog(ledger_.origin);
    }
    fill();
    co_await open();
    bool is_retry = ledger_.promised > ledger_.written;
    for (;; fill()) {
        const bool has_work =
            is_retry ? backlog_->upper() >= ledger_.promised : backlog_->has_changes() || is_progress_due();
        if (has_work) {
            co_await write(std::exchange(is_retry, false));
            continue;
        }
        const ErrorCounts& errors = backlog_->errors();
        set_error(errors.empty() ? std::nullopt : std::optional(errors.first()));
        const bool is_urgent = is_retry || wanted_ > ledger_.written;
        const Time interval = std::min(kIdleSaveMs, output().progress_interval.value_or(kIdleSaveMs));
        co_await await_news(is_urgent ? kHeartbeat : std::chrono::milliseconds(interval));
    }
}

void StreamDelivery::fill() {
    if (lost_) throw Error(*lost_);
    backlog_->fill(sink());
}

bool StreamDelivery::is_progress_due() const {
    const Time upper = backlog_->upper();
    if (upper <= ledger_.written) return false;
    if (upper == kEndOfTime || (wanted_ > ledger_.written && upper >= wanted_)) return true;
    const Time now = coordinator().runtime().now();
    return now < last_saved_ || now - last_saved_ >= output().progress_interval.value_or(kIdleSaveMs);
}

void StreamDelivery::hasten(Time time) {
    wanted_ = std::max(wanted_, time + 1);
    wake();
}

Async StreamDelivery::open() {
    const auto position = std::make_shared<std::string>();
    const Async opening =
        with_writer([open = output().open, start = connectors::StreamStart{ledger_.position}, position](
                        Writer& writer, const std::stop_token& stop) {
            auto opened = open(start, stop);
            *position = opened->position();
            writer = std::move(opened);
        });
    co_await opening;
    // The destination is claimed only once, so that a restart never takes what it finds there for its own.
    if (std::exchange(ledger_.position, *position) != *position) co_await save();
}

Async StreamDelivery::write(bool is_retry) {
    const Time upper = is_retry ? ledger_.promised : backlog_->next_upper();
    const Batch batch{ledger_.written, upper, backlog_->before(upper)};
    if (!batch.deltas.empty() || output().progress_interval) {
        ledger_.promised = upper;
        co_await save();
        const auto position = std::make_shared<std::string>();
        const Async writing =
            with_writer([batch, is_retry, position](Writer& writer, const std::stop_token&) {
                auto& stream = static_cast<connectors::StreamWriter&>(*writer);
                stream.write(batch, is_retry);
                *position = stream.position();
            });
        co_await writing;
        ledger_.position = *position;
    }
    ledger_.written = ledger_.promised = upper;
    backlog_->drop_before(upper);
    // Otherwise the next batch's bounds say as much.
    if (!backlog_->has_changes() || wanted_ > batch.lower) co_await save();
    settled_ = upper;
    const bool has_changes = batch.lower > 0 && !batch.deltas.empty();
    note_written(has_changes ? std::optional(batch.deltas.back().time) : std::nullopt);
}

Async StreamDelivery::save() {
    const Time written = ledger_.written;
    const Async saving = coordinator().save(
        {.bookmarks = {{sink().id, bookmark()}}, .moves_a_connector = ledger_.promised > written});
    co_await saving;
    last_saved_ = coordinator().runtime().now();
    saved_written_ = written;
    backlog_->release(written);
}

std::optional<ObjectId> StreamDelivery::dataflow() const {
    return backlog_ ? backlog_->dataflow() : std::nullopt;
}

/// With no change in an input since the last saved batch, and no use for the time, it had nothing to write.
Time StreamDelivery::assured_upper() const {
    if (!coordinator().workspace().is_saved()) return kEndOfTime;
    if (saved_written_ <= ledger_.seam || lost_ || output().progress_interval ||
        sink().plan()->follows_time())
        return std::max(ledger_.origin, saved_written_);
    Time quiet_until = coordinator().inputs_frontier(sink());
    for (const ObjectId input : sink().plan()->inputs()) {
        const Trace& trace = *coordinator().trace(input);
        quiet_until = std::min(quiet_until, trace.next_change(std::max(saved_written_, trace.since() + 1)));
    }
    return std::max(saved_written_, quiet_until);
}

Time StreamDelivery::upper() const {
    const bool is_level = backlog_ && settled_ == ledger_.written && !backlog_->has_changes() &&
                          !output().progress_interval && !error();
    return std::max({settled_, ledger_.origin, is_level ? backlog_->upper() : 0});
}

}  // namespace tideline::adapter
