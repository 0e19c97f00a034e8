// Signed requests to an AWS service, or to a server that stands in for one.
#pragma once

#include "connectors/aws/signature.h"
#include "connectors/definition.h"

namespace tideline::connectors {

struct AwsSettings {
    std::string region;
    std::optional<std::string> endpoint;
    std::optional<Secret> access_key_id;
    std::optional<Secret> secret_access_key;
    std::optional<Secret> session_token;
};

OptionTable aws_options();
/// `region` is used if there is no option for it, and failing that the environment's.
AwsSettings settle_aws_settings(const std::optional<std::string>& region, ConnectorOptions& options);

/// Credentials come from the options, the environment or the shared credentials file, in that order, and
/// from nowhere else. They are looked up for each request, since temporary ones get replaced.
class AwsClient {
public:
    AwsClient(AwsSettings settings, std::string service)
        : settings_(std::move(settings)), service_(std::move(service)) {}

    const AwsSettings& settings() const { return settings_; }
    /// The service's own host in the region.
    std::string host() const;
    /// The query in the URL must be encoded and sorted already.
    HttpResponse send(HttpRequest request, const std::stop_token& stop);
    /// A server's words without the credentials.
    std::string shown(std::string complaint) const;

private:
    AwsCredentials find_credentials() const;

    AwsSettings settings_;
    std::string service_;
    AwsCredentials used_;
    HttpClient http_;
};

}  // namespace tideline::connectors
