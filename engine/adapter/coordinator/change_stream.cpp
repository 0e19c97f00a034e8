#include "adapter/coordinator/change_stream.h"

#include "core/rows/consolidator.h"

namespace tideline::adapter {
namespace {

Delta difference(const Delta& after, const Delta& before, const std::vector<Type>& types) {
    Delta change{after.time, consolidate(types, after.blocks, before.blocks), after.errors};
    change.errors.add(before.errors, -1);
    return change;
}

}  // namespace

void note_activity(std::deque<Trace::Change>& recent, const Delta& delta) {
    constexpr Time kRememberedSpan = 120'000;
    if (!recent.empty() && recent.back().time >= delta.time) return;
    recent.push_back({delta.time, delta.rows(), 0});
    while (recent.front().time + kRememberedSpan < delta.time) recent.pop_front();
}

ChangeStream::ChangeStream(Coordinator& coordinator, ObjectId cluster, Query query, Time as_of, Time until,
                           Task on_news)
    : coordinator_(coordinator), cluster_(cluster), until_(until), on_news_(std::move(on_news)) {
    start_leg(legs_.emplace_back(as_of), std::move(query));
}

void ChangeStream::start_leg(Leg& leg, Query query) {
    leg.plan = query.plan;
    compute::DataflowRequest request{.spec = {.plan = query.plan, .as_of = leg.start, .until = until_},
                                     .cluster = cluster_,
                                     .description = std::move(query.description)};
    request.on_output = [this, &leg](Batch batch) {
        std::ranges::move(batch.deltas, std::back_inserter(leg.untaken));
        leg.delivered = batch.upper;
        on_news_();
    };
    leg.reader.emplace(coordinator_, std::move(request), query.timeline, std::move(query.reader));
}

Time ChangeStream::switch_to(Query query, Time earliest, bool sends_snapshot) {
    Leg& last = legs_.back();
    Time start =
        std::max({coordinator_.controller().upper(last.reader->id()), last.delivered, last.start, earliest});
    for (const ObjectId input : query.plan->inputs())
        start = std::max(start, coordinator_.trace(input)->since());
    // If the old query has not yet given its snapshot, the new one simply takes its place.
    if (start == last.start && sends_snapshot) {
        start_leg(last, std::move(query));
        return start;
    }
    start = std::max(start, last.start + 1);
    if (start >= until_) return start;

    const Reader silent{{}, query.reader.interrupt};
    last.reader->supersede();
    const std::string timeline = query.timeline;
    compute::DataflowRequest baseline{.spec = {.plan = last.plan, .as_of = start - 1, .until = start},
                                      .cluster = cluster_,
                                      .description = query.description};
    start_leg(legs_.emplace_back(start), std::move(query));
    baseline.on_output = [this, &leg = legs_.back()](Batch batch) {
        leg.baseline = batch.deltas.empty() ? Delta() : std::move(batch.deltas.front());
        on_news_();
    };
    legs_.back().baseline_reader.emplace(coordinator_, std::move(baseline), timeline, silent);
    return start;
}

/// A leg counts only until the next one starts.
Time ChangeStream::upper() const {
    const Leg& leg = legs_.front();
    const Time end = legs_.size() > 1 ? std::next(legs_.begin())->start : until_;
    return std::min(end, std::max(leg.delivered, coordinator_.controller().upper(leg.reader->id())));
}

ObjectId ChangeStream::awaited_dataflow() const {
    const auto next = std::next(legs_.begin());
    if (next != legs_.end() && upper() == next->start) return next->baseline_reader->id();
    return legs_.front().reader->id();
}

std::optional<Delta> ChangeStream::take() {
    for (;; legs_.pop_front()) {
        Leg& leg = legs_.front();
        const Time reached = upper();
        if (!leg.is_open && reached > leg.start) open(leg);
        if (!leg.untaken.empty() && leg.untaken.front().time < reached) {
            Delta delta = std::move(leg.untaken.front());
            leg.untaken.pop_front();
            return delta;
        }
        const auto next = std::next(legs_.begin());
        if (next == legs_.end() || reached < next->start || !next->baseline) return std::nullopt;
    }
}

/// Settles what a leg's first time gives: the snapshot, or else the difference.
void ChangeStream::open(Leg& leg) {
    leg.is_open = true;
    if (leg.untaken.empty() || leg.untaken.front().time > leg.start) leg.untaken.push_front({leg.start});
    if (!leg.baseline) return;
    leg.untaken.front() = difference(leg.untaken.front(), *leg.baseline, types_of(leg.plan->columns()));
    if (leg.untaken.front().empty()) leg.untaken.pop_front();
    leg.baseline.reset();
    leg.baseline_reader.reset();
}

}  // namespace tideline::adapter
