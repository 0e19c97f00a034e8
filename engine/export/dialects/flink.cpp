// Flink SQL: a connector table for each input, a view for each view, and jobs that write the results.
#include "export/dialects/calcite_rules.h"
#include "export/dialects/common.h"
#include "export/dialects/dialects.h"
#include "export/dialects/flink_connectors.h"
#include "export/dialects/flink_feed.h"
#include "export/dialects/flink_grammar.h"

namespace tideline::exporting {

namespace {

/// Flink's Avro has one kind of timestamp, in milliseconds.
class FlinkAvroGrammar final : public FlinkGrammar {
public:
    std::string type(const Type& type) const override {
        return type.is(TypeId::Timestamp) || type.is(TypeId::TimestampTz) ? "TIMESTAMP(3)"
                                                                          : FlinkGrammar::type(type);
    }
};

bool has_column_of(const Object& relation, TypeId type) {
    return std::ranges::any_of(relation.columns, [&](const Field& column) { return column.type.id == type; });
}

/// Nothing unless Flink reads its messages as Tideline does.
std::optional<KafkaTopic> topic_for_flink(const Object& input) {
    const std::optional<KafkaTopic> kafka = plain_kafka_source(input);
    if (!kafka || kafka->encoding == KafkaTopic::Encoding::JsonWhole ||
        (kafka->envelope != KafkaTopic::Envelope::None && kafka->envelope != KafkaTopic::Envelope::Debezium))
        return {};
    const std::string schema = Definition<ast::CreateSource>(input)->format->seed.value_or("");
    const bool has_finer_times =
        std::ranges::any_of(std::array{"-micros", "-nanos", "MicroTime", "NanoTime"},
                            [&](const char* unit) { return schema.find(unit) != std::string::npos; });
    return has_finer_times ? std::nullopt : kafka;
}

constexpr std::string_view kCheckpoints = "SET 'execution.checkpointing.interval' = '10 s';\n";

std::string statement_set(std::string_view restart_strategy, const std::string& inserts) {
    return fmt::format("SET 'restart-strategy.type' = '{}';\nEXECUTE STATEMENT SET BEGIN\n{}END;\n",
                       restart_strategy, inserts);
}

class FlinkWriter {
public:
    enum class Purpose : std::uint8_t { Script, Cluster, Trial };

    FlinkWriter(Job& job, Purpose purpose) : job_(job), purpose_(purpose) {}

    const Grammar& grammar() const { return grammar_; }
    const std::vector<Feed>& feeds() const { return feeds_; }

    std::string write(const Object& object) {
        if (is_declaration(object.kind())) return absent_declaration(grammar_, object);
        if (object.kind() == Kind::Index) return skip_index(job_, object);
        if (object.kind() == Kind::Sink) return sink(object);
        if (!object.is<catalog::View>()) return is_input(object) ? input(object) : "";
        std::string view = view_statement(job_, grammar_, object, false);
        if (std::ranges::any_of(object.dependencies, [&](ObjectId id) { return unbounded_.contains(id); }))
            unbounded_.insert(object.id);
        return purpose_ != Purpose::Trial && job_.is_result(object) ? view + result(object) : view;
    }

    std::string script(const std::string& settings) {
        const std::string definitions = job_.script([&](const Object& object) { return write(object); });
        return comment(
                   "For Flink 2, from Tideline. Results are right once the job has caught up, but not at "
                   "every "
                   "moment before. Arithmetic that overflows is an error in Tideline, and is not in Flink.") +
               "\nSET 'table.local-time-zone' = 'UTC';\n" + settings + definitions + jobs();
    }

private:
    /// Flink publishes a file's rows as soon as their input ends, with no checkpoint. A restart after that
    /// would write them again, so such files have a job of their own, which fails instead.
    std::string jobs() const {
        std::string text;
        if (!bounded_inserts_.empty()) {
            text += "\n" + comment("This job ends. If it restarted, it could write a row twice.") +
                    statement_set("disable", bounded_inserts_);
        }
        if (!inserts_.empty()) {
            text += "\n" + comment("This job publishes its files and Kafka transactions at checkpoints.");
            if (purpose_ == Purpose::Script) text += kCheckpoints;  // A cluster's script starts with them.
            text += statement_set("exponential-delay", inserts_);
        }
        return text;
    }

    std::string helper(const Object& object, std::string_view role) const {
        return grammar_.name(unused_name(fmt::format("{}_{}", object.name.to_string(), role),
                                         [&](const std::string& each) { return job_.has_name(each); }));
    }

    std::string table(const std::string& name, const std::vector<std::string>& columns,
                      const FlinkSettings& settings) const {
        std::vector<std::string> items;
        for (const auto& [key, value] : settings) {
            if (!value.empty()) items.push_back(grammar_.text(key) + " = " + grammar_.text(value));
        }
        return fmt::format("CREATE TABLE {} {} WITH {};\n", name, listed(columns), listed(items));
    }

    std::vector<std::string> input_columns(const Object& input, const Grammar& grammar) const {
        std::vector<std::string> columns = definable_columns(job_, grammar, input);
        if (std::optional<Watermark> watermark = job_.keep_watermark(input)) {
            // To Flink, a row that is exactly at the watermark may be late.
            watermark->delay = std::max<Word>(watermark->delay, 1000);
            const std::string time = grammar_.time_attribute(input);
            columns.push_back(
                fmt::format("{} AS CAST({} AS TIMESTAMP(3))", time, grammar_.name(watermark->column().name)));
            columns.push_back(
                fmt::format("WATERMARK FOR {0} AS {0} - {1}", time, grammar_.delay_of(*watermark)));
        }
        return columns;
    }

    /// One that Flink reads itself. A view stands between, if its records are not yet the rows wanted.
    std::string own_input(const Object& input, const FlinkSettings& settings, bool is_avro) const {
        caution_about_json_fields(job_);
        const std::vector<std::string> columns = input_columns(input, is_avro ? avro_ : grammar_);
        const bool has_watermark = timestamp_watermark_of(input).has_value();
        if (!has_watermark && !(is_avro && has_column_of(input, TypeId::TimestampTz)))
            return table(grammar_.relation(input), columns, settings);
        std::vector<std::string> values;
        for (const auto& [name, type] : input.columns) {
            if (job_.obstacle_to(
                    input, std::ranges::find(input.columns, name, &Field::name) - input.columns.begin()))
                continue;
            values.push_back(
                is_avro && type.is(TypeId::TimestampTz)
                    ? fmt::format("CAST({0} AS {1}) AS {0}", grammar_.name(name), grammar_.type(type))
                    : grammar_.name(name));
        }
        std::string on_time;
        if (has_watermark) {
            job_.caution("WATERMARK",
                         "Flink raises it only now and then, so it may take a row that is late here.");
            on_time = fmt::format("\nWHERE CURRENT_WATERMARK({0}) IS NULL OR {0} >= CURRENT_WATERMARK({0})",
                                  values.emplace_back(grammar_.time_attribute(input)));
        }
        const std::string records = helper(input, "records");
        return table(records, columns, settings) + fmt::format("CREATE VIEW {} AS\nSELECT {}\nFROM {}{};\n",
                                                               grammar_.relation(input), joined(values),
                                                               records, on_time);
    }

    std::string input(const Object& object) {
        const bool may_read = purpose_ != Purpose::Trial && !has_column_of(object, TypeId::Interval) &&
                              !has_column_of(object, TypeId::Bytea);
        if (const auto kafka = may_read ? topic_for_flink(object) : std::nullopt) {
            unbounded_.insert(object.id);
            return own_input(object, flink_source_settings(job_, *kafka), !kafka->registry.empty());
        }
        // A cluster's workers do not have this computer's files.
        if (const auto path =
                may_read && purpose_ == Purpose::Script ? plain_json_file(object) : std::nullopt)
            return own_input(object, flink_file_settings(*path, "json"), false);
        if (object.kind() == Kind::Source && purpose_ != Purpose::Trial)
            job_.caution("its connector",
                         "Flink cannot read it as Tideline does, so this reads a file that Tideline writes.");
        const std::vector<std::string> columns = input_columns(object, grammar_);
        const std::string comments = flink_feed_comments(job_, object);
        const Feed& feed = feeds_.emplace_back(flink_feed(job_, object));
        return comments +
               table(grammar_.relation(object), columns,
                     flink_file_settings(feed.path, feed.is_of_changes ? "debezium-json" : "json"));
    }

    std::string output(const std::string& table_name, const Object& read, const Grammar& types,
                       const std::vector<std::string>& key, const FlinkSettings& settings,
                       std::string& inserts) const {
        std::vector<std::string> columns;
        std::vector<std::string> values;
        for (const Field& column : read.columns) {
            const std::string name = grammar_.name(column.name);
            columns.push_back(name + " " + types.type(column.type));
            // What is a numeric here may be an integer there, and the other way round.
            const bool may_differ = column.type.is_number() || column.type.is(TypeId::Interval) ||
                                    (column.type.has_date() && &types == &avro_);
            values.push_back(may_differ ? fmt::format("CAST({} AS {})", name, types.type(column.type))
                                        : name);
        }
        std::vector<std::string> keys;
        keys.reserve(key.size());
        for (const std::string& column : key) keys.push_back(grammar_.name(column));
        if (!keys.empty()) columns.push_back("PRIMARY KEY (" + joined(keys) + ") NOT ENFORCED");
        inserts += fmt::format("    INSERT INTO {} SELECT {} FROM {};\n", table_name, joined(values),
                               grammar_.relation(read));
        return table(table_name, columns, settings);
    }

    std::string result(const Object& view) {
        const bool is_bounded = !unbounded_.contains(view.id);
        return output(helper(view, "result"), view, grammar_, {}, flink_result_settings(view, is_bounded),
                      is_bounded ? bounded_inserts_ : inserts_);
    }

    std::string sink(const Object& object) {
        const std::optional<KafkaTopic> kafka = plain_kafka_sink(object);
        const bool is_upsert =
            kafka && kafka->is(KafkaTopic::Encoding::JsonFields, KafkaTopic::Envelope::Upsert);
        if (!is_upsert && (!kafka || kafka->envelope != KafkaTopic::Envelope::Debezium))
            throw grammar_.lacks("a sink other than to Kafka, as UPSERT in JSON or as DEBEZIUM");
        caution_about_messages(job_);
        const Object& read = job_.catalog().get(object.dependencies.front());
        const bool is_avro = !kafka->registry.empty();
        if (is_avro && (has_column_of(read, TypeId::Timestamp) || has_column_of(read, TypeId::TimestampTz)))
            job_.caution("its timestamps", "Flink's Avro has them in milliseconds.");
        return output(grammar_.relation(object), read, is_avro ? avro_ : grammar_,
                      is_upsert ? kafka->key : std::vector<std::string>(), flink_sink_settings(*kafka),
                      inserts_);
    }

    Job& job_;
    Purpose purpose_;
    const FlinkGrammar grammar_;
    const FlinkAvroGrammar avro_;
    std::vector<Feed> feeds_;
    std::set<ObjectId> unbounded_;  ///< The Kafka inputs, and the views that read them.
    std::string bounded_inserts_;   ///< Into the files of the other views.
    std::string inserts_;
};

}  // namespace

std::vector<File> write_flink(Job& job) {
    return {{"flink.sql", FlinkWriter(job, FlinkWriter::Purpose::Script).script("")}};
}

std::vector<File> write_flink_cluster(Job& job) {
    std::vector<File> files{
        {"job.sql", FlinkWriter(job, FlinkWriter::Purpose::Cluster)
                        .script("SET 'pipeline.name' = 'tideline';\n"
                                "SET 'parallelism.default' = '2';\n" +
                                std::string(kCheckpoints) +
                                "SET 'execution.checkpointing.mode' = 'EXACTLY_ONCE';\n"
                                "SET 'execution.checkpointing.dir' = 'checkpoints';\n"
                                "SET 'execution.checkpointing.externalized-checkpoint-retention' = "
                                "'RETAIN_ON_CANCELLATION';\n")}};
    std::ranges::move(flink_cluster_tools(), std::back_inserter(files));
    return files;
}

std::vector<Feed> flink_feeds(Job& job) {
    FlinkWriter writer(job, FlinkWriter::Purpose::Cluster);
    writer.script("");
    return writer.feeds();
}

std::vector<TrialStep> flink_trial(Job& job) {
    FlinkWriter writer(job, FlinkWriter::Purpose::Trial);
    return trial_steps(job, [&](const Object& object, TrialStep& step) {
        step.statements = writer.write(object);
        if (!object.is_readable()) return;
        step.relation = writer.grammar().relation(object);
        if (is_input(object)) step.feed = writer.feeds().back();
    });
}

}  // namespace tideline::exporting
