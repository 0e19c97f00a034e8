#include "connectors/avro/schema_registry.h"

#include <fmt/ranges.h>

#include "connectors/formats/document_decoder.h"

namespace tideline::connectors {

constexpr std::size_t kMaxReferences = 500;

SchemaRegistry::SchemaRegistry(const std::string& url, RegistryLogin login)
    : url_(checked_base_url(url, "the schema registry's address")), login_(std::move(login)) {}

std::string SchemaRegistry::latest_schema(const std::string& subject, const std::stop_token& stop) {
    return fetch_schema(fmt::format("/subjects/{}/versions/latest", percent_encoded(subject)),
                        fmt::format("subject \"{}\"", subject), stop);
}

const AvroSchema& SchemaRegistry::schema_by_id(std::uint32_t id, const std::stop_token& stop) {
    if (!schemas_.contains(id))
        schemas_.emplace(
            id, fetch_schema(fmt::format("/schemas/ids/{}", id), fmt::format("schema {}", id), stop));
    return schemas_.at(id);
}

std::uint32_t SchemaRegistry::publish(const std::string& subject, const std::string& schema,
                                      const std::stop_token& stop) {
    JsonObjectBuilder body;
    body.set("schema", json_string(schema));
    const std::string what = fmt::format("register subject \"{}\" with", subject);
    const std::string answer = ask(fmt::format("/subjects/{}/versions", percent_encoded(subject)),
                                   Json(body.finish()).to_string(), what, stop);
    if (answer.empty()) throw Outage(fmt::format("could not {} the schema registry: HTTP 404", what));
    return whole_member(Json(answer), "id");
}

std::string SchemaRegistry::ask(const std::string& path, std::optional<std::string> body,
                                std::string_view purpose, const std::stop_token& stop) {
    HttpRequest request{.url = url_ + path,
                        .headers = {"Accept: application/vnd.schemaregistry.v1+json, application/json"},
                        .body = std::move(body),
                        .user = login_.user,
                        .password = login_.password ? login_.password->reveal() : ""};
    if (request.body) request.headers.emplace_back("Content-Type: application/vnd.schemaregistry.v1+json");
    try {
        const HttpResponse response = http_.fetch(request, stop);
        if (response.is_ok()) return read_json(response.body);
        // A proxy's 404 is not the registry's word on the schema.
        if (response.status == 404 && response.body.find("error_code") != std::string::npos) return {};
        throw Outage(
            fmt::format("HTTP {}: {}", response.status, presentable(response.body, {request.password})));
    } catch (const Error& error) {
        throw Outage(fmt::format("could not {} the schema registry: {}", purpose, error.message));
    }
}

std::string SchemaRegistry::fetch_entry(const std::string& path, std::string_view what,
                                        const std::stop_token& stop) {
    std::string entry = ask(path, {}, fmt::format("get {} from", what), stop);
    if (entry.empty()) throw Error(sqlstate::kUndefinedObject, "the schema registry has no {}", what);
    if (const auto kind = present_text(Json(entry), "schemaType"); kind && kind != "AVRO")
        throw unsupported(fmt::format("{}, of type {},", what, *kind));
    return entry;
}

void SchemaRegistry::fetch_references(Json entry, References& found, const std::stop_token& stop) {
    const std::optional<Json> references = entry.find("references");
    for (std::size_t i = 0; references && i < references->size(); ++i) {
        const Json reference = (*references)[i];
        if (!found.names.insert(text_member(reference, "name")).second) continue;
        if (found.names.size() > kMaxReferences)
            throw Error(sqlstate::kProgramLimitExceeded, "a schema refers to over {} others", kMaxReferences);
        const std::string subject = text_member(reference, "subject");
        const Word version = whole_member(reference, "version");
        const std::string referred =
            fetch_entry(fmt::format("/subjects/{}/versions/{}", percent_encoded(subject), version),
                        fmt::format("version {} of subject \"{}\"", version, subject), stop);
        fetch_references(Json(referred), found, stop);
        std::string schema = text_member(Json(referred), "schema");
        // One schema may be referred to by several names.
        if (std::ranges::count(found.schemas, schema) == 0) found.schemas.push_back(std::move(schema));
    }
}

std::string SchemaRegistry::fetch_schema(const std::string& path, std::string_view what,
                                         const std::stop_token& stop) {
    const std::string entry = fetch_entry(path, what, stop);
    std::string schema = text_member(Json(entry), "schema");
    References found;
    fetch_references(Json(entry), found, stop);
    if (found.schemas.empty()) return schema;
    return fmt::format(R"({{"{}":[{}],"type":{}}})", kAvroReferences, fmt::join(found.schemas, ","), schema);
}

}  // namespace tideline::connectors
