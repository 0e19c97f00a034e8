#include "export/dialects/flink_connectors.h"

#include "export/query/syntax.h"

namespace tideline::exporting {

namespace {

FlinkSettings json_settings(const std::string& option, const std::string& format) {
    const std::string prefix = option.substr(0, option.size() - std::string_view("format").size()) + format;
    return {{option, format}, {prefix + ".timestamp-format.standard", "ISO-8601"}};
}

FlinkSettings operator+(FlinkSettings first, const FlinkSettings& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

std::string jaas_login(const KafkaTopic& kafka) {
    if (kafka.user.empty()) return {};
    return fmt::format(
        "org.apache.flink.kafka.shaded.org.apache.kafka.common.security.{} required username={:?} "
        "password={:?};",
        kafka.mechanism == "PLAIN" ? "plain.PlainLoginModule" : "scram.ScramLoginModule", kafka.user,
        kafka.password);
}

FlinkSettings kafka_settings(const KafkaTopic& kafka) {
    const bool is_upsert = kafka.envelope == KafkaTopic::Envelope::Upsert;
    const FlinkSettings connection{{"connector", is_upsert ? "upsert-kafka" : "kafka"},
                                   {"topic", kafka.topic},
                                   {"properties.bootstrap.servers", kafka.broker},
                                   {"properties.security.protocol", kafka.protocol},
                                   {"properties.sasl.mechanism", kafka.mechanism},
                                   {"properties.sasl.jaas.config", jaas_login(kafka)}};
    if (is_upsert)
        return connection + json_settings("key.format", "json") + json_settings("value.format", "json");
    const std::string prefix = kafka.envelope == KafkaTopic::Envelope::Debezium ? "debezium-" : "";
    if (kafka.registry.empty()) return connection + json_settings("value.format", prefix + "json");
    return connection + FlinkSettings{{"value.format", prefix + "avro-confluent"},
                                      {"value." + prefix + "avro-confluent.url", kafka.registry}};
}

bool is_written_here(const Job& job, const KafkaTopic& kafka) {
    return std::ranges::any_of(job.catalog().objects(), [&](const Object* object) {
        const auto sink = object->is<catalog::Sink>() ? plain_kafka_sink(*object) : std::nullopt;
        return sink && sink->topic == kafka.topic;
    });
}

}  // namespace

std::string flink_file_name(const Object& object) {
    std::string name;
    for (const char c : object.name.to_string()) {
        const bool is_plain =
            std::isalnum(static_cast<unsigned char>(c)) != 0 || ((c == '_' || c == '.') && !name.empty());
        name += is_plain ? std::string(1, c) : fmt::format("-{:02x}", static_cast<unsigned char>(c));
    }
    return name;
}

FlinkSettings flink_file_settings(const std::string& path, const std::string& format) {
    return FlinkSettings{{"connector", "filesystem"}, {"path", path}} + json_settings("format", format);
}

FlinkSettings flink_result_settings(const Object& view, bool is_bounded) {
    FlinkSettings settings = flink_file_settings("results/" + flink_file_name(view), "debezium-json");
    if (is_bounded) return settings;
    // By default a file would stay hidden for half an hour.
    return settings + FlinkSettings{{"sink.rolling-policy.rollover-interval", "10 s"},
                                    {"sink.rolling-policy.check-interval", "5 s"}};
}

FlinkSettings flink_source_settings(Job& job, const KafkaTopic& kafka) {
    // By default it would count the records of aborted transactions.
    FlinkSettings settings =
        kafka_settings(kafka) + FlinkSettings{{"properties.isolation.level", "read_committed"},
                                              {"scan.startup.mode", "earliest-offset"}};
    if (kafka.envelope != KafkaTopic::Envelope::Debezium) return settings;
    job.caution("ENVELOPE DEBEZIUM",
                "Each change must come once, with the whole row as it was before and after. Flink reads none "
                "of Debezium's logical types, and no truncation.");
    if (!kafka.registry.empty()) return settings;
    // Kafka Connect puts a schema around each change unless it is told not to, and Tideline's sinks do not.
    if (is_written_here(job, kafka)) return settings;
    job.caution("schema-include", "Set it to false if the messages have no schema around them.");
    return settings + FlinkSettings{{"value.debezium-json.schema-include", "true"}};
}

FlinkSettings flink_sink_settings(const KafkaTopic& kafka) {
    FlinkSettings settings = kafka_settings(kafka);
    if (kafka.envelope != KafkaTopic::Envelope::Upsert && !kafka.key.empty())
        settings = settings + FlinkSettings{{"key.format", "json"}, {"key.fields", joined(kafka.key, ";")}};
    if (!kafka.is_exactly_once) return settings;
    // Flink would ask for an hour, and a broker allows 15 minutes by default.
    return settings + FlinkSettings{{"sink.delivery-guarantee", "exactly-once"},
                                    {"sink.transactional-id-prefix", "flink-" + kafka.topic},
                                    {"properties.transaction.timeout.ms", "900000"}};
}

}  // namespace tideline::exporting
