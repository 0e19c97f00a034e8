#include "connectors/kafka/kafka_producer.h"

#include <bit>

#include "connectors/http/http_client.h"

namespace tideline::connectors {

namespace {

constexpr int kProducerWaitMs = 100;
constexpr int kWindDownMs = 2000;
constexpr std::size_t kSmallestSetBytes = 1000;
constexpr std::chrono::seconds kTransactionPatience{30};

KafkaSettings producer_settings(KafkaSettings settings, const std::optional<std::string>& transactional_id,
                                std::size_t set_bytes) {
    settings.properties.insert({{"enable.idempotence", "true"},
                                {"partitioner", "murmur2_random"},
                                {"queue.buffering.max.kbytes", "32768"},
                                {"message.max.bytes", std::to_string(kMaxRecordBytes)},
                                {"batch.size", std::to_string(set_bytes)}});
    if (!transactional_id) {
        // Otherwise the library would carry on past a message that was refused.
        settings.properties.emplace("enable.gapless.guarantee", "true");
        return settings;
    }
    // A snapshot is one transaction. Brokers allow up to 15 minutes by default.
    settings.properties.insert(
        {{"transactional.id", *transactional_id}, {"transaction.timeout.ms", "600000"}});
    return settings;
}

}  // namespace

KafkaProducer::KafkaProducer(const KafkaSettings& settings, const std::vector<std::string>& topics,
                             const std::optional<std::string>& transactional_id, Receipts& receipts,
                             std::stop_token stop)
    : stop_(std::move(stop)),
      is_transactional_(transactional_id.has_value()),
      receipts_(receipts),
      client_(producer_settings(settings, transactional_id, receipts.set_bytes), RD_KAFKA_PRODUCER) {
    client_.on_delivery = [this](const rd_kafka_message_t& message) { note_delivery(message); };
    for (const std::string& name : topics)
        client_.count_partitions(topics_.emplace(name, client_.open_topic(name)).first->second.get(), stop_);
    if (!is_transactional_) return;
    await([this](int timeout_ms) { return rd_kafka_init_transactions(client_.handle(), timeout_ms); },
          "prepare for transactions");
}

KafkaProducer::~KafkaProducer() {
    rd_kafka_purge(client_.handle(),
                   RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT | RD_KAFKA_PURGE_F_NON_BLOCKING);
}

void KafkaProducer::begin() {
    if (!is_transactional_) return;
    await([this](int /*timeout_ms*/) { return rd_kafka_begin_transaction(client_.handle()); },
          "begin a transaction");
}

void KafkaProducer::send(std::size_t number, const std::string& topic, std::optional<int> partition,
                         std::optional<std::string_view> key, std::optional<std::string_view> value) {
    throw_if_stopped(stop_);
    // It is copied, and not written to.
    auto* const payload = const_cast<char*>(value ? value->data() : nullptr);
    auto* const tag = std::bit_cast<void*>(number);
    while (rd_kafka_produce(topics_.at(topic).get(), partition.value_or(RD_KAFKA_PARTITION_UA),
                            RD_KAFKA_MSG_F_COPY, payload, value ? value->size() : 0,
                            key ? key->data() : nullptr, key ? key->size() : 0, tag) != 0) {
        if (const rd_kafka_resp_err_t problem = rd_kafka_last_error();
            problem != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
            check_health();
            if (problem == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE) receipts_.refused.insert(number);
            throw Outage(fmt::format("topic \"{}\": {}", topic, rd_kafka_err2str(problem)));
        }
        rd_kafka_poll(client_.handle(), kProducerWaitMs);
        check_health();
    }
}

void KafkaProducer::flush() {
    for (bool is_done = false; !is_done; check_health())
        is_done = rd_kafka_flush(client_.handle(), kProducerWaitMs) == RD_KAFKA_RESP_ERR_NO_ERROR;
}

void KafkaProducer::commit() {
    flush();
    if (!is_transactional_) return;
    await([this](int timeout_ms) { return rd_kafka_commit_transaction(client_.handle(), timeout_ms); },
          "commit a transaction");
}

void KafkaProducer::abort() {
    await([this](int timeout_ms) { return rd_kafka_abort_transaction(client_.handle(), timeout_ms); },
          "abort a transaction");
}

void KafkaProducer::wind_down() {
    rd_kafka_purge(client_.handle(), RD_KAFKA_PURGE_F_QUEUE);
    for (int waited = 0;
         waited < kWindDownMs && !stop_.stop_requested() && rd_kafka_outq_len(client_.handle()) > 0;
         waited += kProducerWaitMs)
        rd_kafka_poll(client_.handle(), kProducerWaitMs);
}

void KafkaProducer::note_delivery(const rd_kafka_message_t& message) {
    const auto number = std::bit_cast<std::size_t>(message._private);
    std::size_t& first_failure =
        first_failures_.try_emplace({message.rkt, message.partition}, SIZE_MAX).first->second;
    if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
        if (number >= receipts_.delivered.size()) receipts_.delivered.resize(number + 1);
        receipts_.delivered[number] = number < first_failure;
        return;
    }
    first_failure = std::min(first_failure, number);
    // The library's own codes are negative, and mostly follow from a refusal.
    const bool is_refusal = message.err > 0;
    if (is_refusal) receipts_.refused.insert(number);
    if (was_refused_ || (!is_refusal && !undelivered_.empty())) return;
    was_refused_ = is_refusal;
    undelivered_ = fmt::format("topic \"{}\" did not take a message of {} bytes: {}",
                               rd_kafka_topic_name(message.rkt), message.len, rd_kafka_err2str(message.err));
    if (message.err == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE && message.len < receipts_.set_bytes)
        receipts_.set_bytes = std::max(kSmallestSetBytes, receipts_.set_bytes / 4);
}

/// The library would go on trying for minutes, and nobody would learn why.
void KafkaProducer::check_health() {
    throw_if_stopped(stop_);
    const bool saw_trouble = client_.saw_trouble();
    if (!undelivered_.empty()) throw Outage(undelivered_);
    if (saw_trouble) client_.count_partitions(topics_.begin()->second.get(), stop_);
}

/// A step that has timed out goes on in the background, and asking again waits for it.
void KafkaProducer::await(const std::function<rd_kafka_error_t*(int timeout_ms)>& step,
                          std::string_view what) {
    for (const auto deadline = std::chrono::steady_clock::now() + kTransactionPatience;; check_health()) {
        const std::unique_ptr<rd_kafka_error_t, decltype(&rd_kafka_error_destroy)> error(
            step(kProducerWaitMs), &rd_kafka_error_destroy);
        if (!error) return;
        if (rd_kafka_error_is_retriable(error.get()) == 0 || std::chrono::steady_clock::now() > deadline)
            throw Outage(
                fmt::format("could not {}: {}", what, presentable(rd_kafka_error_string(error.get()))));
    }
}

}  // namespace tideline::connectors
