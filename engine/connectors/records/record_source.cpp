#include "connectors/records/record_source.h"

#include <fmt/ranges.h>

#include "connectors/records/bad_records.h"
#include "connectors/records/pacer.h"
#include "core/rows/consolidator.h"
#include "core/rows/row_encoding.h"

namespace tideline::connectors {

namespace {

/// Bounds on a commit after the first.
constexpr std::size_t kMaxCommittedRecords = 64 * kBlockRows;
constexpr std::size_t kMaxCommittedBytes = std::size_t{32} << 20;
constexpr std::size_t kRecordsPerReport = 100'000;
constexpr Time kFirstRetryMs = 100;
constexpr Time kLongestRetryMs = 5000;
constexpr Time kShortestPaceMs = 10;
constexpr Time kCorrectionLookMs = 1000;
constexpr const char* kBadRecordHint =
    "Correct the record or the column's type, or skip such records WITH (on_error = 'skip').";
constexpr const char* kGapHint =
    "Drop the source and create it again. WITH (on_error = 'skip'), it would go on past such a gap.";

std::optional<Error> find_error(const ErrorCounts& errors, std::string_view message) {
    for (const auto& [error, copies] : errors.counts()) {
        if (error.message == message) return error;
    }
    return std::nullopt;
}

class RecordSource final : public Source {
public:
    RecordSource(std::unique_ptr<RecordReader> reader, std::unique_ptr<Envelope> envelope,
                 RecordPolicy policy)
        : reader_(std::move(reader)),
          envelope_(std::move(envelope)),
          policy_(policy),
          pacer_(policy.pace, envelope_->decoder.schema()) {}

    void start(Feed& feed, const std::optional<Resumption>& resumption) override {
        feed_ = &feed;
        stop_ = feed.stop_token();
        envelope_->decoder.stop_on(stop_);
        pacer_.rebase(feed.now());
        try {
            if (resumption) restore(*resumption);
        } catch (const Error& error) {
            feed.report(SourceStatus::Failed, error.message);
            return;
        }
        if (!report_if_over()) poll();
    }

    void set_pace(const catalog::Pace& pace) override {
        pacer_.set_pace(pace, feed_ != nullptr ? feed_->now() : 0);
        if (is_asleep_ && is_behind_) wake_at(feed_->now());
    }

    Provenance take_provenance() override {
        return {std::exchange(runs_, {}), reader_->partitions(), has_ended()};
    }

private:
    bool has_ended() const { return reader_->is_finite() && !is_behind_ && !fault_ && !outage_; }

    void restore(const Resumption& resumption) {
        PositionReader position(resumption.position);
        reader_->restore(position);
        envelope_->restore(position, resumption);
        bad_.restore(position);
        fault_ = find_error(resumption.contents.front().errors, position.text());
        if (!position.at_end()) gap_ = position.text();
        if (!position.at_end()) early_row_ = decode_row(position.text());
        committed_position_ = this->position();
        has_committed_ = true;
        is_resuming_ = !pacer_.pace().is_set();
    }

    std::string position() const {
        PositionWriter position;
        reader_->save(position);
        envelope_->save(position);
        bad_.save(position);
        position.text(fault_ ? fault_->message : "").text(gap_);
        if (early_row_) position.text(encode_row(*early_row_));
        return position.finish();
    }

    void poll() {
        outage_.reset();
        try {
            read_records();
            set_fault(std::nullopt);
        } catch (const Outage& outage) {
            outage_ = outage.message;
        } catch (const Error& error) {
            set_fault(error);
        }
        if (stop_.stop_requested()) return;
        // Nobody may see part of a whole, and the position is already past an undecided record.
        if (outage_ && (is_loading() || undecided_ != nullptr)) {
            proceed();
        } else {
            std::visit([this](auto updates) { commit(std::move(updates)); },
                       envelope_->take(std::exchange(errors_, {})));
        }
    }

    /// Whether it is reading what must arrive at one time: the initial contents, or their replacement.
    bool is_loading() const { return !has_committed_ || is_replacing_; }

    void read_records() {
        is_behind_ = true;
        for (std::size_t records = 0, bytes = 0;
             is_loading() || fault_ || (records < kMaxCommittedRecords && bytes < kMaxCommittedBytes);
             ++records) {
            if (undecided_ == nullptr) {
                if (pacer_.pace().is_set() && !fault_ && !is_replacing_ && feed_->now() < next_due()) return;
                if (early_row_) give_early_row();
                undecided_ = next_record();
                is_behind_ = undecided_ != nullptr;
                if (!is_behind_) return;
                pacer_.count_record();
            }
            bytes += undecided_->value.value_or("").size();
            apply(*undecided_);
            undecided_ = nullptr;
            // Progress resets the backoff.
            retry_ms_ = 0;
            if (!has_committed_ && (records + 1) % kRecordsPerReport == 0) report_loading(records + 1);
        }
    }

    void give_early_row() {
        pacer_.note_given(*early_row_, feed_->now());
        envelope_->append(*std::exchange(early_row_, {}));
    }

    const Record* next_record() {
        while (true) {
            try {
                const Record* record = reader_->next(stop_);
                if (record != &fresh_start) return record;
                if (policy_.has_event_time && has_committed_)
                    throw Gap(
                        fmt::format("{} was rewritten, and events that have been read cannot be taken back",
                                    reader_->subject()));
                start_afresh();
            } catch (const Gap& gap) {
                note_gap(gap);
            }
        }
    }

    void start_afresh() {
        envelope_->clear();
        runs_.clear();
        errors_ = {};
        bad_ = {};
        gap_.clear();
        is_replacing_ = has_committed_;
        // The commit retracts every error that is stored, so one that lasts must be given again.
        if (fault_) errors_.add(*fault_, 1);
    }

    void note_gap(const Gap& gap) {
        if (!gap_.empty()) return;
        gap_ = gap.message;
        if (!policy_.skips_errors) errors_.add(Error(gap).with_hint(kGapHint), 1);
    }

    void report_loading(std::size_t records) {
        const std::optional<int> percent = reader_->percent_read();
        report({SourceStatus::Starting,
                fmt::format("{} records so far{}", records, percent ? fmt::format(" ({}%)", *percent) : "")});
    }

    void apply(const Record& record) {
        try {
            if (!record.problem.empty()) throw Error(sqlstate::kDataException, "{}", record.problem);
            if (record.value.value_or("").size() > kMaxRecordBytes)
                throw Error(sqlstate::kProgramLimitExceeded, "it is longer than {} MiB",
                            kMaxRecordBytes >> 20);
            if (pacer_.pace().speed && record.value) {
                early_row_ = envelope_->decoder.row(record);
            } else {
                envelope_->apply(record);
            }
            if (policy_.has_event_time && record.value) note_partition(reader_->partition());
        } catch (const Outage&) {
            throw;
        } catch (const Error& cause) {
            const std::string placed = bad_.add(record, cause);
            // A read fails with one error, so keeping more would only cost memory.
            if (policy_.skips_errors || bad_.count() > 1) return;
            errors_.add(Error(cause.state, "{}, {}", reader_->subject(), placed).with_hint(kBadRecordHint),
                        1);
        }
    }

    void note_partition(std::string_view partition) {
        if (partition.empty()) return;
        if (runs_.empty() || runs_.back().first != partition) runs_.emplace_back(partition, 0);
        ++runs_.back().second;
    }

    /// Trouble with the data's origin is an error in the data for as long as it lasts.
    void set_fault(std::optional<Error> fault) {
        if (fault_) errors_.add(*fault_, -1);
        fault_ = std::move(fault);
        if (fault_) errors_.add(*fault_, 1);
    }

    void commit(Delta delta) {
        if (std::exchange(is_replacing_, false)) {
            feed_->read_back(0, [this, delta](const Delta& stored) { commit(difference(delta, stored)); });
            return;
        }
        const std::string previous = std::exchange(committed_position_, position());
        const bool has_just_ended =
            policy_.has_event_time && has_ended() && !std::exchange(has_committed_end_, true);
        if (std::exchange(has_committed_, true) && delta.empty() && committed_position_ == previous &&
            !has_just_ended) {
            proceed();
        } else {
            feed_->commit({std::move(delta)}, committed_position_, [this] { proceed(); });
        }
    }

    Delta difference(Delta wanted, const Delta& stored) const {
        wanted.blocks = consolidate(types_of(envelope_->decoder.schema()), wanted.blocks, stored.blocks);
        wanted.errors.add(stored.errors, -1);
        return wanted;
    }

    void commit(Batch batch) {
        has_committed_ = true;
        is_replacing_ = false;
        if (batch.lower == batch.upper) {
            proceed();
        } else {
            feed_->commit_timed(std::move(batch), position(), [this] { proceed(); });
        }
    }

    Time next_due() const { return early_row_ ? pacer_.due(*early_row_) : pacer_.next_read(); }

    void proceed() {
        if (report_if_over()) return;
        is_resuming_ &= is_behind_ && !outage_ && !fault_;
        if (!is_resuming_) report(status());
        if (pacer_.pace().is_set()) feed_->report_progress({reader_->percent_read(), pacer_.replayed()});
        const Time now = feed_->now();
        const std::optional<Time> pause = reader_->pause();
        retry_ms_ = outage_ ? std::clamp(retry_ms_ * 2, kFirstRetryMs, kLongestRetryMs) : 0;
        if (outage_ || fault_ || !is_behind_) {
            if (!pause && !outage_) return await_correction();
            // A paced replay does not make up for time in which it had nothing to give.
            pacer_.rebase(now);
            wake_at(now + (outage_ ? retry_ms_ : *pause));
        } else {
            wake_at(next_due() > now ? std::max(next_due(), now + kShortestPaceMs) : now);
        }
    }

    void await_correction() {
        if (status().status != SourceStatus::Failed) return;
        feed_->wake_at(feed_->now() + kCorrectionLookMs,
                       [this] { reader_->look_for_correction(stop_) ? poll() : await_correction(); });
    }

    /// It takes the place of any earlier call.
    void wake_at(Time time) {
        is_asleep_ = true;
        feed_->wake_at(time, [this, alarm = ++alarms_set_] {
            if (alarm == alarms_set_ && std::exchange(is_asleep_, false)) poll();
        });
    }

    bool report_if_over() {
        std::optional<Report> verdict = envelope_->verdict(false);
        if (!verdict || verdict->status == SourceStatus::Stalled) return false;
        if (verdict->status == SourceStatus::Ended) verdict->message = remarks();
        report(std::move(*verdict));
        return true;
    }

    Report status() const {
        if (outage_) return {SourceStatus::Stalled, *outage_};
        if (fault_) return {reader_->pause() ? SourceStatus::Stalled : SourceStatus::Failed, fault_->message};
        if (auto verdict = envelope_->verdict(reader_->has_ended()); verdict && !is_behind_) {
            if (bad_.count() > 0) verdict->message += "; " + remarks();
            return *verdict;
        }
        if (!gap_.empty() && !policy_.skips_errors)
            return {SourceStatus::Failed, fmt::format("{}. {}", gap_, kGapHint)};
        // Reading goes on after a bad record, to list any others and to see it corrected.
        if (bad_.count() > 0 && !policy_.skips_errors)
            return {SourceStatus::Failed, fmt::format("{}. {}", remarks(), kBadRecordHint)};
        return {reader_->has_ended() ? SourceStatus::Ended : SourceStatus::Running, remarks()};
    }

    std::string remarks() const {
        std::vector<std::string> parts{reader_->remark(), gap_,
                                       bad_.summary(policy_.skips_errors ? "skipped" : "could not decode")};
        std::erase(parts, "");
        return fmt::to_string(fmt::join(parts, "; "));
    }

    void report(Report latest) {
        if (latest == reported_) return;
        reported_ = std::move(latest);
        feed_->report(reported_.status, reported_.message);
    }

    std::unique_ptr<RecordReader> reader_;
    std::unique_ptr<Envelope> envelope_;
    RecordPolicy policy_;
    Pacer pacer_;
    Feed* feed_ = nullptr;
    std::stop_token stop_;

    bool has_committed_ = false;
    std::string committed_position_;
    bool is_replacing_ = false;  ///< Whether the envelope's updates are all of the new contents.
    bool is_behind_ = false;
    bool is_resuming_ = false;           ///< It counts as starting until it has caught up.
    const Record* undecided_ = nullptr;  ///< Read, but waiting for a service that its decoding needs.
    ErrorCounts errors_;                 ///< Not yet committed.
    BadRecords bad_;
    std::string gap_;  ///< The first.
    std::optional<Error> fault_;
    std::optional<std::string> outage_;
    Time retry_ms_ = 0;
    std::optional<Row> early_row_;                           ///< Read, but not yet due in a replay.
    std::vector<std::pair<std::string, std::size_t>> runs_;  ///< As in `Provenance`.
    bool has_committed_end_ = false;
    bool is_asleep_ = false;
    std::uint64_t alarms_set_ = 0;
    Report reported_;
};

}  // namespace

std::unique_ptr<Source> make_record_source(std::unique_ptr<RecordReader> reader,
                                           std::unique_ptr<Envelope> envelope, RecordPolicy policy) {
    return std::make_unique<RecordSource>(std::move(reader), std::move(envelope), policy);
}

}  // namespace tideline::connectors
