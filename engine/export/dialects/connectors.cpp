#include "export/dialects/connectors.h"

#include <libpq-fe.h>

#include "core/values/ascii.h"
#include "core/values/numbers/integer.h"

namespace tideline::exporting {

namespace {

std::string option_text(const ast::Options& options, std::string_view name) {
    const auto found = std::ranges::find(options, name, &ast::Option::name);
    return found == options.end() ? "" : found->value;
}

bool option_is_on(const ast::Options& options, std::string_view name) {
    return !option_text(options, name).empty() && parse_boolean(option_text(options, name));
}

/// These say nothing about how the data is read.
bool has_only(const ast::Options& options, std::vector<std::string_view> allowed) {
    allowed.insert(allowed.end(), {"volatility", "timeline", "retain history"});
    return std::ranges::all_of(
        options, [&](const ast::Option& option) { return std::ranges::count(allowed, option.name) > 0; });
}

std::optional<KafkaTopic> connection_to(const ast::KafkaConnector& kafka, const ast::Options& options,
                                        const Object& object) {
    if (!has_only(options,
                  {"security_protocol", "sasl_mechanisms", "sasl_username", "sasl_password secret", "unpack",
                   "exactly_once", "reuse_topic", "progress_topic", "topic_metadata_refresh_interval_ms"}))
        return std::nullopt;
    KafkaTopic topic{.broker = kafka.broker,
                     .topic = kafka.topic,
                     .protocol = ascii::uppered(option_text(options, "security_protocol")),
                     .mechanism = ascii::uppered(option_text(options, "sasl_mechanisms")),
                     .user = option_text(options, "sasl_username")};
    if (!topic.user.empty()) topic.password = placeholder(object, "sasl_password");
    return topic;
}

bool is_unpacked(const ast::CreateSource& source) {
    return option_text(source.options, "unpack").empty() || option_is_on(source.options, "unpack");
}

}  // namespace

std::optional<KafkaTopic> plain_kafka_source(const Object& object) {
    if (object.kind() != Kind::Source) return std::nullopt;
    const Definition<ast::CreateSource> source(object);
    const auto* kafka = std::get_if<ast::KafkaConnector>(&source->connector);
    if (kafka == nullptr || !source->inclusions.empty() || !source->envelope.key.empty()) return std::nullopt;
    std::optional<KafkaTopic> topic = connection_to(*kafka, source->options, object);
    // A column that comes from the key alone is not in the definition's list.
    if (!topic || source->columns.size() != object.columns.size()) return std::nullopt;
    topic->envelope = source->envelope.kind;
    if (source->format->kind == ast::Format::Kind::AvroRegistry) {
        topic->encoding = KafkaTopic::Encoding::Avro;
        topic->registry = source->format->argument;
    } else if (source->format->kind != ast::Format::Kind::Json) {
        return std::nullopt;
    } else if (!is_unpacked(*source)) {
        topic->encoding = KafkaTopic::Encoding::JsonWhole;
    }
    return topic;
}

std::optional<KafkaTopic> plain_kafka_sink(const Object& sink) {
    const Definition<ast::CreateSink> definition(sink);
    const auto* kafka = std::get_if<ast::KafkaConnector>(&definition->destination);
    const ast::SinkFormat& format = definition->format;
    if (kafka == nullptr || (format.kind != ast::SinkFormat::Kind::Json && !format.registry))
        return std::nullopt;
    std::optional<KafkaTopic> topic = connection_to(*kafka, definition->options, sink);
    if (!topic) return std::nullopt;
    topic->envelope = definition->envelope.kind;
    topic->encoding = format.registry ? KafkaTopic::Encoding::Avro : KafkaTopic::Encoding::JsonFields;
    topic->registry = format.registry.value_or("");
    for (const ast::Name& column : definition->key) topic->key.push_back(column.name);
    topic->is_exactly_once =
        option_is_on(definition->options, "exactly_once") || option_is_on(definition->options, "reuse_topic");
    return topic;
}

std::optional<std::string> plain_json_file(const Object& object) {
    if (object.kind() != Kind::Source) return std::nullopt;
    const Definition<ast::CreateSource> source(object);
    const auto* file = std::get_if<ast::FileConnector>(&source->connector);
    const std::string layout = option_text(source->options, "json_layout");
    const bool is_plain =
        file != nullptr &&
        (file->compression == ast::Compression::Unstated || file->compression == ast::Compression::None) &&
        source->format->kind == ast::Format::Kind::Json && source->inclusions.empty() &&
        source->envelope.kind == ast::EnvelopeClause::Kind::None && is_unpacked(*source) &&
        has_only(source->options, {"json_layout", "unpack"}) && (layout.empty() || layout == "lines");
    return is_plain ? std::optional(file->path) : std::nullopt;
}

void caution_about_json_fields(Job& job) {
    job.caution("its records' fields",
                "Each must be named exactly as its column is, and spelled as the target reads it.");
}

void caution_about_messages(Job& job) {
    job.caution("its messages", "They are in the target's own layout, and start again from a snapshot.");
}

std::optional<PostgresUpstream> postgres_upstream(const Object& object) {
    if (object.kind() != Kind::Source) return std::nullopt;
    const Definition<ast::CreateSource> source(object);
    const auto* postgres = std::get_if<ast::PostgresConnector>(&source->connector);
    if (postgres == nullptr) return std::nullopt;
    const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> settings(
        PQconninfoParse(postgres->conninfo.c_str(), nullptr), PQconninfoFree);
    const auto setting = [&](std::string_view keyword, std::string otherwise) {
        for (const PQconninfoOption* each = settings.get(); each != nullptr && each->keyword != nullptr;
             ++each) {
            if (each->keyword == keyword && each->val != nullptr) return std::string(each->val);
        }
        return otherwise;
    };
    return PostgresUpstream{setting("host", setting("hostaddr", placeholder(object, "host"))),
                            setting("port", "5432"),
                            setting("user", placeholder(object, "user")),
                            setting("dbname", placeholder(object, "dbname")),
                            setting("sslmode", "prefer"),
                            postgres->publication};
}

void check_reachable(Job& job, const Grammar& grammar, const PostgresUpstream& upstream) {
    if (upstream.publication.empty())
        throw grammar.lacks("a source that copies its tables without following them");
    if (upstream.host.find(',') != std::string::npos || !std::ranges::all_of(upstream.port, ascii::is_digit))
        throw grammar.lacks("a list of servers");
    if (upstream.host.starts_with('/') || upstream.host.starts_with('@'))
        job.caution("its host", "That is a Unix socket. Put the server's network address in its place.");
    if (upstream.ssl_mode.starts_with("verify"))
        job.caution("sslmode " + upstream.ssl_mode, "No certificate is written. Add the authority's.");
}

std::optional<ast::Name> upstream_table(const Object& object) {
    if (object.kind() != Kind::Source) return std::nullopt;
    const Definition<ast::CreateSource> source(object);
    const auto* postgres = std::get_if<ast::PostgresConnector>(&source->connector);
    if (postgres == nullptr || !postgres->tables) return std::nullopt;
    for (const ast::ChosenTable& table : *postgres->tables) {
        if (table.alias.name == object.name.name) return table.upstream;
    }
    return std::nullopt;
}

}  // namespace tideline::exporting
