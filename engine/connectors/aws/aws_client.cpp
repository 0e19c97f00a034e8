#include "connectors/aws/aws_client.h"

#include <fstream>

#include "core/values/ascii.h"

namespace tideline::connectors {

namespace {

std::string from_environment(const char* name, const std::string& fallback = {}) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != 0 ? value : fallback;
}

std::map<std::string, std::string> read_shared_profile() {
    std::ifstream file(
        from_environment("AWS_SHARED_CREDENTIALS_FILE", from_environment("HOME") + "/.aws/credentials"));
    const std::string heading = "[" + from_environment("AWS_PROFILE", "default") + "]";
    std::map<std::string, std::string> profile;
    bool is_inside = false;
    for (std::string whole; std::getline(file, whole);) {
        const std::string_view line = ascii::trimmed(whole);
        const std::size_t equals = line.find('=');
        if (line.starts_with('[')) {
            is_inside = line == heading;
        } else if (is_inside && equals != std::string_view::npos) {
            profile[ascii::lowered(ascii::trimmed(line.substr(0, equals)))] =
                ascii::trimmed(line.substr(equals + 1));
        }
    }
    return profile;
}

}  // namespace

OptionTable aws_options() {
    return {"region", "endpoint", secret_option("access_key_id"), secret_option("secret_access_key"),
            secret_option("session_token")};
}

AwsSettings settle_aws_settings(const std::optional<std::string>& region, ConnectorOptions& options) {
    options.settle("region", region.value_or(from_environment(
                                 "AWS_REGION", from_environment("AWS_DEFAULT_REGION", "us-east-1"))));
    AwsSettings settings{*options.text("region"), options.text("endpoint"), options.secret("access_key_id"),
                         options.secret("secret_access_key"), options.secret("session_token")};
    const auto is_legal = [](char c) { return ascii::is_lower(c) || ascii::is_digit(c) || c == '-'; };
    if (settings.region.empty() || !std::ranges::all_of(settings.region, is_legal))
        throw options.invalid("region", "like 'us-east-1'");
    if (settings.endpoint) settings.endpoint = checked_base_url(*settings.endpoint, "the endpoint");
    if (settings.access_key_id.has_value() != settings.secret_access_key.has_value() ||
        (settings.session_token && !settings.access_key_id))
        throw Error(sqlstate::kInvalidParameterValue,
                    "credentials need both access_key_id and secret_access_key");
    return settings;
}

std::string AwsClient::host() const {
    return fmt::format("{}.{}.amazonaws.com{}", service_, settings_.region,
                       settings_.region.starts_with("cn-") ? ".cn" : "");
}

AwsCredentials AwsClient::find_credentials() const {
    if (settings_.access_key_id) {
        return {settings_.access_key_id->reveal(), settings_.secret_access_key->reveal(),
                settings_.session_token ? settings_.session_token->reveal() : ""};
    }
    if (const std::string key = from_environment("AWS_ACCESS_KEY_ID"); !key.empty())
        return {key, from_environment("AWS_SECRET_ACCESS_KEY"), from_environment("AWS_SESSION_TOKEN")};
    std::map<std::string, std::string> profile = read_shared_profile();
    return {profile["aws_access_key_id"], profile["aws_secret_access_key"], profile["aws_session_token"]};
}

HttpResponse AwsClient::send(HttpRequest request, const std::stop_token& stop) {
    used_ = find_credentials();
    if (used_.access_key_id.empty() || used_.secret_access_key.empty())
        throw Outage(
            "there are no AWS credentials in the options, the environment or the shared credentials file");
    if (std::ranges::any_of(used_.access_key_id + used_.session_token, ascii::is_space))
        throw Outage("the AWS access key or session token has a space or a line end in it");
    sign_for_aws(request, used_, settings_.region, service_);
    return http_.fetch(request, stop);
}

std::string AwsClient::shown(std::string complaint) const {
    return presentable(std::move(complaint),
                       {used_.session_token, used_.secret_access_key, used_.access_key_id});
}

}  // namespace tideline::connectors
