#include "adapter/persist/reach.h"

#include "adapter/options.h"
#include "core/spelling.h"

namespace tideline::adapter {
namespace {

/// It has a case for each connector, so that a new one does not compile until it says what it touches.
class Describer {
public:
    Describer(const ast::Options& options, const PathNamer& name_path)
        : options_(options), name_path_(name_path) {}

    std::string operator()(const ast::FileConnector& file) const {
        return "reads the file " + path(file.path);
    }
    std::string operator()(const ast::SqliteConnector& file) const {
        return "reads the SQLite database " + path(file.path);
    }
    std::string operator()(const ast::KafkaConnector& kafka) const { return "reads " + topic(kafka); }
    std::string operator()(const ast::S3Connector& s3) const {
        return fmt::format("reads the S3 bucket {}{}", quote_literal(s3.bucket), aws_account());
    }
    std::string operator()(const ast::KinesisConnector& kinesis) const {
        return fmt::format("reads the Kinesis stream {}{}", quote_literal(kinesis.arn), aws_account());
    }
    std::string operator()(const ast::PubNubConnector& pubnub) const {
        return fmt::format("listens to the PubNub channel {}{}", quote_literal(pubnub.channel), endpoint());
    }
    std::string operator()(const ast::PostgresConnector& postgres) const {
        if (postgres.publication.empty()) return "reads tables in " + database(postgres.conninfo);
        return fmt::format("follows the publication {}, through a replication slot, in {}",
                           quote_literal(postgres.publication), database(postgres.conninfo));
    }
    std::string operator()(const ast::GeneratorConnector& /*generator*/) const { return {}; }
    std::string operator()(const ast::ManualConnector& /*manual*/) const { return {}; }

    std::string destination(const ast::FileDestination& file) const {
        return "writes the file " + path(file.path);
    }
    std::string destination(const ast::KafkaConnector& kafka) const {
        const ast::Option* progress = find_option(options_, "progress_topic");
        return "writes " + topic(kafka) +
               (progress != nullptr ? ", and notes its progress in " + quote_literal(progress->value) : "");
    }
    std::string destination(const ast::PostgresDestination& postgres) const {
        return fmt::format("replaces the rows of the table {} in {}", quote_literal(postgres.table),
                           database(postgres.conninfo));
    }

    std::string schema(const std::optional<ast::Format>& format) const {
        if (format && format->kind == ast::Format::Kind::AvroSchemaFile)
            return ", and reads the file " + path(format->argument);
        return format && format->kind == ast::Format::Kind::AvroRegistry ? registry(format->argument) : "";
    }
    static std::string registry(const std::string& url) {
        return ", with the schema registry " + quote_literal(url);
    }

private:
    std::string path(const std::string& written) const { return quote_literal(name_path_(written)); }

    std::string topic(const ast::KafkaConnector& kafka) const {
        std::string text =
            fmt::format("the Kafka topic {} at {}", quote_literal(kafka.topic), quote_literal(kafka.broker));
        for (const ast::Option& option : options_) {
            if (option.name.ends_with("_location")) text += ", using the file " + path(option.value);
        }
        return text;
    }

    std::string endpoint() const {
        const ast::Option* endpoint = find_option(options_, "endpoint");
        return endpoint != nullptr ? " at " + quote_literal(endpoint->value) : "";
    }

    std::string aws_account() const {
        const ast::Option* region = find_option(options_, "region");
        const bool has_own_key = find_option(options_, "access_key_id") != nullptr ||
                                 find_option(options_, "access_key_id secret") != nullptr;
        return (region != nullptr ? " in " + quote_literal(region->value) : "") + endpoint() +
               (has_own_key ? "" : ", with your AWS credentials");
    }

    static std::string database(const std::string& conninfo) {
        return fmt::format("PostgreSQL at {}, with any login that you have set up for it",
                           quote_literal(conninfo));
    }

    const ast::Options& options_;
    const PathNamer& name_path_;
};

}  // namespace

std::string reach_of(const ast::Statement& statement, const PathNamer& name_path) {
    if (const auto* source = statement.as<ast::CreateSource>()) {
        const Describer describer(source->options, name_path);
        const std::string key_schema = describer.schema(source->key_format);
        const std::string value_schema = describer.schema(source->format);
        return std::visit(describer, source->connector) + (key_schema == value_schema ? "" : key_schema) +
               value_schema;
    }
    const auto* sink = statement.as<ast::CreateSink>();
    if (sink == nullptr) return {};
    const Describer describer(sink->options, name_path);
    return std::visit([&](const auto& destination) { return describer.destination(destination); },
                      sink->destination) +
           (sink->format.registry ? Describer::registry(*sink->format.registry) : "");
}

}  // namespace tideline::adapter
