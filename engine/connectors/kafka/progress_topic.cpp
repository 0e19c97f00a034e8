#include "connectors/kafka/progress_topic.h"

#include <charconv>

#include "connectors/kafka/kafka_reader.h"

namespace tideline::connectors {

namespace {

constexpr std::int64_t kFirstLookBack = 64;
constexpr int kLooksForStableEnd = 20;
constexpr std::chrono::milliseconds kStableEndInterval{100};

/// A committed reader sees nothing past the start of a transaction that is still open. So another sink's can
/// hide a note, until all that had been written at first is decided.
KafkaClient::Offsets await_stable_end(KafkaSettings settings, const std::string& topic,
                                      const std::stop_token& stop) {
    settings.properties["isolation.level"] = "read_uncommitted";
    const std::int64_t end =
        KafkaClient(settings, RD_KAFKA_CONSUMER).offsets(topic, kProgressPartition, stop).high;
    settings.properties["isolation.level"] = "read_committed";
    KafkaClient client(settings, RD_KAFKA_CONSUMER);
    for (int look = 0; look < kLooksForStableEnd; ++look) {
        if (const auto stable = client.offsets(topic, kProgressPartition, stop); stable.high >= end)
            return stable;
        wait_until(std::chrono::steady_clock::now() + kStableEndInterval, stop);
    }
    throw Outage(fmt::format(
        "topic \"{}\" has another writer's open transaction, which hides how far this sink had got", topic));
}

std::optional<Time> last_frontier_from(TopicSettings settings, std::string_view identity,
                                       const std::stop_token& stop) {
    const auto reader = make_kafka_reader(std::move(settings));
    std::optional<Time> last;
    while (const Record* note = reader->next(stop)) {
        if (note->key != identity || !note->value) continue;
        std::from_chars(note->value->begin(), note->value->end(), last.emplace());
    }
    return last;
}

}  // namespace

Time read_committed_frontier(KafkaSettings settings, const std::string& topic, std::string_view identity,
                             const std::stop_token& stop) {
    const auto [low, high] = await_stable_end(settings, topic, stop);
    settings.properties["isolation.level"] = "read_committed";
    // The last offsets may be the marks of transactions, or notes that were aborted.
    for (std::int64_t start = high, span = kFirstLookBack; start > low; span *= 8) {
        start = std::max(low, high - span);
        const TopicSettings reading{.connection = settings,
                                    .topic = topic,
                                    .start_offsets = {start},
                                    .refresh_interval = std::chrono::minutes(1),
                                    .partition_limit = kProgressPartition + 1};
        if (const auto frontier = last_frontier_from(reading, identity, stop)) return *frontier;
    }
    return 0;
}

}  // namespace tideline::connectors
