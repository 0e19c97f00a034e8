// Sends messages, in order and without repeats of its own, and in transactions if it has an id for them.
#pragma once

#include <set>

#include "connectors/kafka/kafka_client.h"

namespace tideline::connectors {

/// What became of a batch's messages, by their numbers. It outlives each producer, for the next to go by.
struct Receipts {
    bool has(std::size_t message) const { return message < delivered.size() && delivered[message]; }

    /// One that overtook a failed message in its partition does not count, since it must follow that again.
    std::vector<bool> delivered;
    std::set<std::size_t> refused;  ///< By the cluster, together with others or alone.
    /// Kafka's limit on size is for all the messages that are sent together, so this shrinks when that is
    /// met.
    std::size_t set_bytes = 1'000'000;
};

/// Any call may throw. What was not committed is then in doubt, and the producer is of no more use.
class KafkaProducer {
public:
    /// With a `transactional_id`, it first ends what the last producer of that id had begun, and fences that.
    KafkaProducer(const KafkaSettings& settings, const std::vector<std::string>& topics,
                  const std::optional<std::string>& transactional_id, Receipts& receipts,
                  std::stop_token stop);
    KafkaProducer(const KafkaProducer&) = delete;
    KafkaProducer& operator=(const KafkaProducer&) = delete;
    ~KafkaProducer();

    void begin();
    /// Waits while too much is unsent. With no `partition`, the key chooses it as in Kafka's own client.
    void send(std::size_t number, const std::string& topic, std::optional<int> partition,
              std::optional<std::string_view> key, std::optional<std::string_view> value);
    /// Waits until the cluster has all that was sent.
    void flush();
    void commit();
    void abort();
    /// After a failure: sends no more, and waits a little for the receipts of what is under way.
    void wind_down();

private:
    void note_delivery(const rd_kafka_message_t& message);
    void check_health();
    void await(const std::function<rd_kafka_error_t*(int timeout_ms)>& step, std::string_view what);

    std::stop_token stop_;
    bool is_transactional_;
    Receipts& receipts_;
    std::map<std::pair<const rd_kafka_topic_t*, int>, std::size_t> first_failures_;  ///< By partition.
    std::string undelivered_;  ///< Why a message will not arrive.
    bool was_refused_ = false;
    KafkaClient client_;
    std::map<std::string, KafkaTopic> topics_;
};

}  // namespace tideline::connectors
