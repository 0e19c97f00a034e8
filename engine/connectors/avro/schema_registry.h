// A client for the REST API of Confluent's schema registry.
#pragma once

#include <set>

#include "connectors/avro/avro_schema.h"
#include "connectors/formats/decoder_request.h"
#include "connectors/http/http_client.h"

namespace tideline::connectors {

/// Each call throws an Outage if the registry cannot answer, and another Error if it has no such schema.
class SchemaRegistry {
public:
    SchemaRegistry(const std::string& url, RegistryLogin login);

    std::string latest_schema(const std::string& subject, const std::stop_token& stop);
    const AvroSchema& schema_by_id(std::uint32_t id, const std::stop_token& stop);
    /// Gives the schema's id. One that the subject has already keeps its id.
    std::uint32_t publish(const std::string& subject, const std::string& schema, const std::stop_token& stop);

private:
    struct References {
        std::set<std::string> names;
        std::vector<std::string> schemas;
    };

    /// The answer as a jsonb; empty if the registry has no such thing.
    std::string ask(const std::string& path, std::optional<std::string> body, std::string_view purpose,
                    const std::stop_token& stop);
    std::string fetch_entry(const std::string& path, std::string_view what, const std::stop_token& stop);
    void fetch_references(Json entry, References& found, const std::stop_token& stop);
    /// Together with all that it refers to, so that it can be read without the registry.
    std::string fetch_schema(const std::string& path, std::string_view what, const std::stop_token& stop);

    std::string url_;
    RegistryLogin login_;
    HttpClient http_;
    std::map<std::uint32_t, AvroSchema> schemas_;
};

}  // namespace tideline::connectors
