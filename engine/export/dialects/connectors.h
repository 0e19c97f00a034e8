// The sources and sinks that are plain enough for another engine to take over. One with any clause or option
// that is not listed here is not.
#pragma once

#include "export/query/grammar.h"

namespace tideline::exporting {

struct KafkaTopic {
    enum class Encoding : std::uint8_t {
        JsonFields,
        JsonWhole,  ///< Each message is one jsonb.
        Avro,       ///< With a schema registry.
    };
    using Envelope = ast::EnvelopeClause::Kind;

    bool is(Encoding wanted, Envelope wrapping) const { return encoding == wanted && envelope == wrapping; }

    std::string broker, topic;
    Encoding encoding = Encoding::JsonFields;
    Envelope envelope = Envelope::None;
    std::string registry{};
    std::vector<std::string> key{};  ///< Of a sink.
    bool is_exactly_once = false;
    std::string protocol{};                       ///< In capitals, like the mechanism. Empty for the default.
    std::string mechanism{}, user{}, password{};  ///< Empty without SASL. The password is a placeholder.
};

std::optional<KafkaTopic> plain_kafka_source(const Object& object);
std::optional<KafkaTopic> plain_kafka_sink(const Object& sink);
/// The path of a file of JSON lines.
std::optional<std::string> plain_json_file(const Object& object);
void caution_about_json_fields(Job& job);
void caution_about_messages(Job& job);

struct PostgresUpstream {
    std::string host, port, user, database;  ///< Each is a placeholder, if it was left to a default.
    std::string ssl_mode;                    ///< As libpq names it.
    std::string publication;
};

/// For a PostgreSQL source, and each of its parts.
std::optional<PostgresUpstream> postgres_upstream(const Object& object);
/// Reports an address that only libpq, or only this computer, can use.
void check_reachable(Job& job, const Grammar& grammar, const PostgresUpstream& upstream);
/// The table that a relation of such a source follows.
std::optional<ast::Name> upstream_table(const Object& object);

}  // namespace tideline::exporting
