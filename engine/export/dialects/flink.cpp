// Flink SQL: a connector table for each input, a view for each view, and one job that writes the results.
#include "core/spelling.h"
#include "export/dialects/calcite.h"
#include "export/dialects/common.h"
#include "export/dialects/connectors.h"
#include "export/dialects/dialects.h"
#include "export/dialects/postgres.h"

namespace tideline::exporting {

namespace {

using FlinkSettings = std::vector<std::pair<std::string, std::string>>;

/// Flink takes a path for a URI, and passes over a file whose name starts with a point or an underscore.
std::string file_name_for(const Object& object) {
    std::string name;
    for (const char c : object.name.to_string()) {
        const bool is_plain =
            std::isalnum(static_cast<unsigned char>(c)) != 0 || ((c == '_' || c == '.') && !name.empty());
        name += is_plain ? std::string(1, c) : fmt::format("-{:02x}", static_cast<unsigned char>(c));
    }
    return name;
}

FlinkSettings json_settings(const std::string& option, const std::string& format) {
    const std::string prefix = option.substr(0, option.size() - std::string_view("format").size()) + format;
    return {{option, format}, {prefix + ".timestamp-format.standard", "ISO-8601"}};
}

FlinkSettings operator+(FlinkSettings first, const FlinkSettings& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

FlinkSettings changes_at(const std::string& path) {
    return FlinkSettings{{"connector", "filesystem"}, {"path", path}} +
           json_settings("format", "debezium-json");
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

class FlinkWriter final : public CalciteGrammar {
public:
    /// It takes OFFSET too, but with deletes gives wrong rows for it.
    explicit FlinkWriter(Job& job)
        : CalciteGrammar(
              "Flink",
              {Feature::ThetaJoins, Feature::GroupingSets, Feature::GlobalWindows, Feature::CountedSets},
              {{"sum", "n", "SUM($1)"},
               {"bool_and every", "b", "MIN($1)"},
               {"bool_or", "b", "MAX($1)"},
               {"concat", "s ...", "CONCAT_WS('', $*)"},
               {"||", "il s", "(CAST($1 AS STRING) || $2)"},
               {"||", "s il", "($1 || CAST($2 AS STRING))"},
               {"replace", "s ! s", "REPLACE($*)"},
               {"date_trunc", "'year|month|day|hour|minute t", "FLOOR($2 TO @1)"},
               {"cast", "n n"},
               {"cast", "s n", "", "Flink has no NaN or infinity in a decimal."},
               {"cast", "s il", "", "Flink may take text that is an error here, such as '1.5'."}},
              '`'),
          job_(job) {}

    std::string type(const Type& type) const override {
        if (type.array) return "ARRAY<" + this->type(type.element()) + ">";
        switch (type.id) {
            case TypeId::Real: return "FLOAT";
            case TypeId::Timestamp: return "TIMESTAMP(6)";
            case TypeId::TimestampTz: return "TIMESTAMP_LTZ(6)";
            default: break;
        }
        const std::string common = CalciteGrammar::type(type);
        return common == "VARCHAR" ? "STRING" : common;
    }

    std::string write(const Object& object) {
        if (object.kind() == Kind::Index) return skip_index(job_, object);
        if (object.kind() == Kind::Sink) return sink(object);
        if (!object.is<catalog::View>()) return is_input(object) ? input(object) : "";
        std::string view = view_statement(job_, *this, object, false);
        if (!job_.is_result(object)) return view;
        const std::string result =
            unused_name(object.name.to_string() + "_result",
                        [&](const std::string& each) { return job_.catalog().search("", each) != nullptr; });
        return view + output(name(result), object, {}, changes_at("results/" + file_name_for(object)));
    }

    std::string job() const {
        return inserts_.empty() ? "" : "\nEXECUTE STATEMENT SET BEGIN\n" + inserts_ + "END;\n";
    }

private:
    std::string table(const std::string& name, const std::vector<std::string>& columns,
                      const FlinkSettings& settings) const {
        std::vector<std::string> items;
        for (const auto& [key, value] : settings) {
            if (!value.empty()) items.push_back(text(key) + " = " + text(value));
        }
        return fmt::format("CREATE TABLE {} {} WITH {};\n", name, listed(columns), listed(items));
    }

    std::string input(const Object& object) const {
        const std::vector<std::string> columns = definable_columns(job_, *this, object);
        const std::optional<KafkaTopic> kafka = plain_kafka_source(object);
        if (kafka && kafka->encoding != KafkaTopic::Encoding::JsonWhole &&
            (kafka->envelope == KafkaTopic::Envelope::None ||
             kafka->envelope == KafkaTopic::Envelope::Debezium)) {
            caution_about_json_fields(job_);
            if (kafka->envelope == KafkaTopic::Envelope::Debezium)
                job_.caution(
                    "ENVELOPE DEBEZIUM",
                    "Each change must come once, with no schema around it, and with the whole row as it was "
                    "before and after. Flink reads none of Debezium's logical types, and no truncation.");
            return table(relation(object), columns,
                         kafka_settings(*kafka) + FlinkSettings{{"scan.startup.mode", "earliest-offset"}});
        }
        if (const std::optional<std::string> path = plain_json_file(object)) {
            caution_about_json_fields(job_);
            return table(relation(object), columns,
                         FlinkSettings{{"connector", "filesystem"}, {"path", *path}} +
                             json_settings("format", "json"));
        }
        if (object.kind() == Kind::Source)
            job_.caution("its connector",
                         "Flink cannot read it as Tideline does, so this reads a file that Tideline writes.");
        for (const auto& [column, type] : object.columns) {
            if (type.id == TypeId::TimestampTz)
                job_.caution(
                    "column " + column,
                    "Flink reads a time zone only as Z, and stops at the +00:00 that a sink writes.");
        }
        const std::string path = "changes/" + file_name_for(object) + ".json";
        const PostgresGrammar own;
        return fmt::format(
                   "-- In Tideline: CREATE SINK {} FROM {} INTO FILE {} FORMAT JSON ENVELOPE DEBEZIUM;\n",
                   own.name(object.name.to_string() + "_changes"), own.relation(object),
                   quote_literal(path)) +
               table(relation(object), columns, changes_at(path));
    }

    std::string output(const std::string& table_name, const Object& read, const std::vector<std::string>& key,
                       const FlinkSettings& settings) {
        std::vector<std::string> columns;
        std::vector<std::string> values;
        for (const Field& column : read.columns) {
            columns.push_back(name(column.name) + " " + type(column.type));
            // What is a numeric here may be an integer there, and the other way round.
            values.push_back(column.type.is_number()
                                 ? fmt::format("CAST({} AS {})", name(column.name), type(column.type))
                                 : name(column.name));
        }
        std::vector<std::string> keys;
        keys.reserve(key.size());
        for (const std::string& column : key) keys.push_back(name(column));
        if (!keys.empty()) columns.push_back("PRIMARY KEY (" + joined(keys) + ") NOT ENFORCED");
        inserts_ += fmt::format("    INSERT INTO {} SELECT {} FROM {};\n", table_name, joined(values),
                                relation(read));
        return table(table_name, columns, settings);
    }

    std::string sink(const Object& object) {
        const std::optional<KafkaTopic> kafka = plain_kafka_sink(object);
        const bool is_upsert =
            kafka && kafka->is(KafkaTopic::Encoding::JsonFields, KafkaTopic::Envelope::Upsert);
        if (!is_upsert && (!kafka || kafka->envelope != KafkaTopic::Envelope::Debezium))
            throw lacks("a sink other than to Kafka, as UPSERT in JSON or as DEBEZIUM");
        caution_about_messages(job_);
        FlinkSettings settings = kafka_settings(*kafka);
        if (!is_upsert && !kafka->key.empty())
            settings =
                settings + FlinkSettings{{"key.format", "json"}, {"key.fields", joined(kafka->key, ";")}};
        if (kafka->is_exactly_once) {
            job_.caution("exactly_once",
                         "Flink commits its transactions at checkpoints, which must be turned on.");
            settings = settings + FlinkSettings{{"sink.delivery-guarantee", "exactly-once"},
                                                {"sink.transactional-id-prefix", "flink-" + kafka->topic}};
        }
        return output(relation(object), job_.catalog().get(object.dependencies.front()),
                      is_upsert ? kafka->key : std::vector<std::string>(), settings);
    }

    Job& job_;
    std::string inserts_;
};

}  // namespace

std::vector<File> write_flink(Job& job) {
    FlinkWriter writer(job);
    const std::string definitions = job.script([&](const Object& object) { return writer.write(object); });
    return {
        {"flink.sql",
         comment("For Flink 2, from Tideline. Results are right once the job has caught up, but not at every "
                 "moment before. Arithmetic that overflows is an error in Tideline, and is not in Flink.") +
             "\nSET 'table.local-time-zone' = 'UTC';\n" + definitions + writer.job()}};
}

}  // namespace tideline::exporting
