// INTO KAFKA. The position is a random identity, which tells this sink's progress from that of any before it.
#include <bit>

#include "connectors/avro/schema_registry.h"
#include "connectors/kafka/kafka_producer.h"
#include "connectors/kafka/progress_topic.h"
#include "connectors/messages/stream_definition.h"
#include "core/big_endian.h"
#include "core/spelling.h"

namespace tideline::connectors {

namespace {

struct KafkaSinkSettings {
    std::vector<std::string> topics() const {
        return progress_topic ? std::vector{topic, *progress_topic} : std::vector{topic};
    }

    KafkaSettings connection;
    std::string topic;
    std::optional<std::string> progress_topic;  ///< Only an exactly-once sink has one.
    std::shared_ptr<const MessageEncoder> encoder;
    std::optional<std::string> registry;
    RegistryLogin login;
};

/// Puts Confluent's framing before each key or value, if its schema is registered.
class Framer {
public:
    void set_schema(std::uint32_t id) {
        frame_.assign(1, '\0');
        big_endian::append(id, frame_);
    }
    std::optional<std::string_view> operator()(std::optional<std::string_view> bytes) {
        return frame_.empty() || !bytes ? bytes : framed_.assign(frame_).append(*bytes);
    }

private:
    std::string frame_, framed_;
};

/// The latest try at writing a batch, which a sink's writers hand on.
struct Attempt {
    Time upper = 0;
    Receipts receipts;
};

class KafkaWriter final : public StreamWriter {
public:
    KafkaWriter(KafkaSinkSettings settings, std::shared_ptr<Attempt> attempt, const StreamStart& start,
                const std::stop_token& stop)
        : settings_(std::move(settings)),
          attempt_(std::move(attempt)),
          stop_(stop),
          identity_(start.position.value_or(random_key())),
          producer_(settings_.connection, settings_.topics(),
                    settings_.progress_topic ? std::optional("tideline-" + settings_.topic) : std::nullopt,
                    attempt_->receipts, stop) {
        if (!settings_.registry) return;
        SchemaRegistry registry(*settings_.registry, settings_.login);
        const SinkEnvelope& envelope = settings_.encoder->envelope();
        value_.set_schema(
            registry.publish(settings_.topic + "-value", envelope.value_shape().avro_schema, stop));
        if (settings_.encoder->has_keys())
            key_.set_schema(
                registry.publish(settings_.topic + "-key", envelope.key_shape().avro_schema, stop));
    }

    std::string position() const override { return identity_; }

    void write(const Batch& batch, bool is_retry) override {
        const std::optional<std::string>& progress = settings_.progress_topic;
        if (is_retry && progress &&
            read_committed_frontier(settings_.connection, *progress, identity_, stop_) >= batch.upper)
            return;
        const bool has_failed = std::exchange(attempt_->upper, batch.upper) == batch.upper;
        if (!has_failed) attempt_->receipts = {.set_bytes = attempt_->receipts.set_bytes};
        try {
            if (progress) {
                if (has_failed) rehearse(batch);
                write_transaction(batch);
            } else {
                send_messages(batch, has_failed,
                              [this](std::size_t number) { return !attempt_->receipts.has(number); });
            }
        } catch (const Error&) {
            producer_.wind_down();
            throw;
        }
    }

private:
    /// Sends those that are `wanted`, waits for them, and gives the count of all. If it `is_wary`, it waits
    /// after the first, the second, the fourth and so on, so that little follows one that is refused again.
    std::size_t send_messages(const Batch& batch, bool is_wary,
                              const std::function<bool(std::size_t)>& wanted) {
        std::size_t count = 0;
        std::size_t sent = 0;
        settings_.encoder->encode(batch, [&](const MessageEncoder::Message& message) {
            const std::size_t number = count++;
            if (!wanted(number)) return;
            // Only one partition keeps the order of messages that have no key.
            producer_.send(number, settings_.topic, message.key ? std::nullopt : std::optional(0),
                           key_(message.key), value_(message.value));
            if (is_wary && std::has_single_bit(++sent)) producer_.flush();
        });
        producer_.flush();
        return count;
    }

    void send_note(std::size_t number, Time frontier) {
        producer_.send(number, *settings_.progress_topic, kProgressPartition, identity_,
                       std::to_string(frontier));
        producer_.flush();
    }

    /// The note goes last, so it is true even for a reader that is shown aborted transactions.
    void write_transaction(const Batch& batch) {
        producer_.begin();
        send_note(send_messages(batch, false, [](std::size_t) { return true; }), batch.upper);
        producer_.commit();
    }

    /// A transaction that fails still fills the topic. So what was refused is first tried by itself.
    void rehearse(const Batch& batch) {
        std::set<std::size_t>& refused = attempt_->receipts.refused;
        const std::set<std::size_t> suspects = std::exchange(refused, {});
        try {
            producer_.begin();
            const std::size_t note =
                send_messages(batch, true, [&](std::size_t number) { return suspects.contains(number); });
            if (suspects.contains(note)) send_note(note, batch.lower);
            producer_.abort();
        } catch (const Error&) {
            if (refused.empty()) refused = suspects;
            throw;
        }
    }

    KafkaSinkSettings settings_;
    std::shared_ptr<Attempt> attempt_;
    std::stop_token stop_;
    std::string identity_;
    KafkaProducer producer_;
    Framer key_, value_;
};

Error written_by_original(const std::string& topic) {
    return Error(sqlstate::kObjectInUse,
                 "this workspace is a copy, and topic \"{}\" is the original's to write", topic)
        .with_hint("Drop the sink and create it again.");
}

OptionTable kafka_sink_options(const sql::ast::SinkFormat& format) {
    OptionTable names = kafka_connection_options();
    names.emplace_back("progress_topic");
    if (format.registry) names.insert(names.end(), {"registry_username", secret_option("registry_password")});
    return names;
}

}  // namespace

PreparedSink prepare_destination(const sql::ast::KafkaConnector& kafka, const SinkRequest& request) {
    const sql::ast::SinkFormat& format = request.statement.format;
    check_topic_name(kafka.topic);
    StreamDefinition definition(request, kafka_sink_options(format), true);
    ConnectorOptions& options = definition.options;
    KafkaSinkSettings settings{
        .connection = settle_kafka_settings(kafka.broker, options, request.preparation),
        .topic = kafka.topic,
        .encoder = definition.encoder,
        .login = {options.text("registry_username").value_or(""), options.secret("registry_password")}};
    if (format.registry)
        settings.registry = checked_base_url(*format.registry, "the schema registry's address");
    if (definition.is_exactly_once) {
        options.settle("progress_topic", kafka.topic + "-progress");
        check_topic_name(settings.progress_topic.emplace(*options.text("progress_topic")));
        if (settings.progress_topic == kafka.topic) throw options.invalid("progress_topic", "another topic");
    }

    PreparedSink prepared = definition.finish(
        fmt::format("KAFKA BROKER {} TOPIC {}", quote_literal(kafka.broker), quote_literal(kafka.topic)),
        [settings, attempt = std::make_shared<Attempt>(), is_inherited = request.preparation.is_inherited](
            const StreamStart& start, const std::stop_token& stop) {
            if (is_inherited) throw written_by_original(settings.topic);
            return std::make_unique<KafkaWriter>(settings, attempt, start, stop);
        });
    if (format.kind != sql::ast::SinkFormat::Kind::Avro || format.registry) return prepared;
    const SinkEnvelope& envelope = settings.encoder->envelope();
    prepared.notices.push_back("values have the Avro schema " + envelope.value_shape().avro_schema);
    if (settings.encoder->has_keys())
        prepared.notices.push_back("keys have the Avro schema " + envelope.key_shape().avro_schema);
    return prepared;
}

}  // namespace tideline::connectors
