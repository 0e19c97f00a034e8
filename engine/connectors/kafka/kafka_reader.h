// The records of a topic. It joins no consumer group: offsets are saved with the rows instead.
#pragma once

#include <chrono>

#include "connectors/kafka/kafka_client.h"
#include "connectors/records/record_reader.h"

namespace tideline::connectors {

struct TopicSettings {
    KafkaSettings connection;
    std::string topic;
    /// One for every partition that there is at first, or one for each in turn.
    std::vector<std::int64_t> start_offsets;
    bool is_nonvolatile = false;
    std::chrono::milliseconds refresh_interval{};  ///< Between looks for new partitions and trimmed ones.
    int partition_limit = std::numeric_limits<int>::max();  ///< Only those below it are read.
    bool has_deletes = false;  ///< Whether a tombstone takes a row away, so that none may be missed.
};

std::unique_ptr<RecordReader> make_kafka_reader(TopicSettings settings);

}  // namespace tideline::connectors
