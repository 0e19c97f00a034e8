#include "adapter/coordinator/sinks/table_delivery.h"

#include "core/rows/consolidator.h"

namespace tideline::adapter {

namespace {

constexpr Time kAuditIntervalMs = 2000;

}  // namespace

/// The times before this are skipped, for a new snapshot.
void TableDelivery::inherit_frontier() {
    inherit_upper(std::max(latest_time_for(coordinator(), sink()), coordinator().inputs_frontier(sink())));
}

Async TableDelivery::deliver() {
    const Async opening =
        with_writer([open = std::get<connectors::TableOutput>(prepared().output).open](
                        Writer& writer, const std::stop_token& stop) { writer = open(stop); });
    co_await opening;
    start_dataflow();
    Time last_audit = coordinator().runtime().now();
    for (bool is_first = true; !interruption_;) {
        // The difference is unsigned, so a clock that has gone back counts as overdue.
        if (const Time now = coordinator().runtime().now();
            !is_first && (needs_audit_ || now - last_audit >= kAuditIntervalMs)) {
            last_audit = now;
            const bool was_needed = needs_audit_;
            co_await audit();
            if (was_needed) needs_audit_ = false;
            continue;
        }
        if (!unwritten_.errors.empty()) {
            set_error(unwritten_.errors.first());
        } else if (is_first ? received_ > started_ : !unwritten_.blocks.empty() || error()) {
            co_await write(std::exchange(is_first, false));
            continue;
        }
        co_await await_news(std::chrono::milliseconds(kAuditIntervalMs));
    }
    throw Error(*interruption_);
}

void TableDelivery::note_saved() {
    needs_audit_ = true;
    wake();
}

Async TableDelivery::audit() {
    return with_writer([](Writer& writer, const std::stop_token&) {
        static_cast<connectors::TableWriter&>(*writer).audit();
    });
}

void TableDelivery::on_interruption() {
    reader_.reset();
    is_writing_ = false;
}

std::optional<ObjectId> TableDelivery::dataflow() const {
    return reader_ ? std::optional(reader_->id()) : std::nullopt;
}

/// From the latest time that is complete, which is never earlier than any that was written before.
void TableDelivery::start_dataflow() {
    started_ = received_ = latest_time_for(coordinator(), sink());
    unwritten_ = {};
    unwritten_bytes_ = 0;
    interruption_.reset();
    compute::DataflowRequest request{.spec = {.plan = sink().as<catalog::Sink>()->plan, .as_of = started_},
                                     .cluster = cluster_of(coordinator(), sink()),
                                     .description = sink().name.to_string(),
                                     .on_output = [this](const Batch& batch) { receive(batch); }};
    const auto interrupt = [this](const Error& error) {
        interruption_ = error;
        wake();
    };
    reader_.emplace(coordinator(), std::move(request), sink().timeline, Reader{{}, interrupt});
}

void TableDelivery::receive(const Batch& batch) {
    const bool is_behind = !unwritten_.blocks.empty();
    for (const Delta& delta : batch.deltas) {
        unwritten_.add(delta);
        unwritten_.time = delta.time;
        if (is_behind) unwritten_bytes_ += delta.memory();
        note_received(delta);
    }
    received_ = batch.upper;
    if (unwritten_bytes_ > coordinator().limits().unread_bytes)
        interruption_ = Error(sqlstate::kOutOfMemory,
                              "the sink has fallen too far behind, and will start again from a snapshot");
    wake();
}

Async TableDelivery::write(bool is_first) {
    const Time newest = unwritten_.time;
    const Time upper = received_;
    const Async writing =
        with_writer([is_first, blocks = std::exchange(unwritten_.blocks, {}),
                     types = types_of(sink().columns)](Writer& writer, const std::stop_token&) {
            auto& table = static_cast<connectors::TableWriter&>(*writer);
            const Blocks net = consolidate(types, blocks);
            is_first ? table.populate(net) : table.apply(net);
        });
    unwritten_bytes_ = 0;
    is_writing_ = true;
    co_await writing;
    is_writing_ = false;
    written_ = std::max(written_, upper);
    note_written(is_first ? std::nullopt : std::optional(newest));
}

Time TableDelivery::upper() const {
    const bool is_level = reader_ && has_populated() && !error() && !is_writing_ && unwritten_.empty();
    return std::max(is_level ? coordinator().controller().upper(reader_->id()) : written_,
                    has_populated() ? written_ : started_);
}

}  // namespace tideline::adapter
