#include "connectors/envelopes/timed_updates.h"

#include "core/values/bytea.h"

namespace tideline::connectors {

namespace {

std::map<std::string_view, Diff> sum_by_row(const std::vector<TimedUpdate>& updates) {
    std::map<std::string_view, Diff> sums;
    for (const TimedUpdate& update : updates) sums[update.row] += update.diff;
    std::erase_if(sums, [](const auto& sum) { return sum.second == 0; });
    return sums;
}

}  // namespace

void TimedUpdate::save(PositionWriter& position) const {
    position.text(to_hex(row)).number(diff);
}

TimedUpdate make_timed_update(const Row& row, Diff diff) {
    if (diff < -kMaxTimedDiff || diff > kMaxTimedDiff)
        throw Error(sqlstate::kNumericOutOfRange, "a diff must be from -{0} to {0}, not {1}", kMaxTimedDiff,
                    diff);
    return {encode_row(row), diff};
}

std::optional<TimedUpdates::Shortfall> TimedUpdates::find_shortfall(Time upper) const {
    absl::flat_hash_map<std::string_view, Diff> running;
    for (auto at = held_.begin(); at != held_.end() && at->first < upper; ++at) {
        for (const auto& [row, diff] : sum_by_row(at->second)) {
            running[row] += diff;
            if (released_.can_add(row, running[row])) continue;
            return Shortfall{at->first, Error(sqlstate::kDataException,
                                              "time {} retracts more copies of {} than there are", at->first,
                                              describe_row(schema_, row))};
        }
    }
    return std::nullopt;
}

Batch TimedUpdates::release(Time upper) {
    Batch batch{std::exchange(upper_, upper), upper};
    BlockWriter rows(types_of(schema_));
    while (!held_.empty() && held_.begin()->first < upper) {
        const auto updates = held_.extract(held_.begin());
        held_count_ -= updates.mapped().size();
        for (const auto& [row, diff] : sum_by_row(updates.mapped())) {
            released_.add(row, diff);
            rows.push(decode_row(row), diff);
        }
        if (Delta delta{updates.key(), rows.take()}; !delta.empty()) batch.deltas.push_back(std::move(delta));
    }
    return batch;
}

void TimedUpdates::save(PositionWriter& position) const {
    position.number(held_.size());
    for (const auto& [time, updates] : held_) {
        position.number(time).number(updates.size());
        for (const TimedUpdate& update : updates) update.save(position);
    }
}

void TimedUpdates::restore(PositionReader& position, const Resumption& resumption) {
    upper_ = resumption.upper;
    released_.restore(resumption.contents.front());
    for (std::uint64_t times = position.number(); times > 0; --times) {
        const Time time = position.number();
        for (std::uint64_t left = position.number(); left > 0; --left) restore_update(position, time);
    }
}

void TimedUpdates::restore_update(PositionReader& position, Time time) {
    TimedUpdate update{from_hex(position.text()), static_cast<Diff>(position.number())};
    if (time >= upper_) hold(time, std::move(update));
}

}  // namespace tideline::connectors
