#include "connectors/aws/signature.h"

#include <absl/time/clock.h>
#include <fmt/ranges.h>

#include "core/system/sha256.h"
#include "core/values/ascii.h"
#include "core/values/bytea.h"

namespace tideline::connectors {

namespace {

struct CanonicalHeaders {
    std::string lines;
    std::string names;
};

CanonicalHeaders canonical_headers(const std::vector<std::string>& headers) {
    std::map<std::string, std::string_view> sorted;
    for (const std::string_view header : headers) {
        const std::size_t colon = header.find(':');
        sorted[ascii::lowered(header.substr(0, colon))] = ascii::trimmed(header.substr(colon + 1));
    }
    CanonicalHeaders canonical;
    for (const auto& [name, value] : sorted) {
        canonical.lines += fmt::format("{}:{}\n", name, value);
        canonical.names += canonical.names.empty() ? name : ";" + name;
    }
    return canonical;
}

}  // namespace

void sign_for_aws(HttpRequest& request, const AwsCredentials& credentials, std::string_view region,
                  std::string_view service) {
    std::string_view query = std::string_view(request.url).substr(request.url.find("//") + 2);
    const std::string_view host = ascii::take_while(query, [](char c) { return c != '/'; });
    const std::string_view path = ascii::take_while(query, [](char c) { return c != '?'; });
    ascii::take(query, '?');

    const std::string moment = absl::FormatTime("%Y%m%dT%H%M%SZ", absl::Now(), absl::UTCTimeZone());
    const std::string body_hash = to_hex(sha256(request.body.value_or("")));
    request.headers.insert(request.headers.end(), {fmt::format("Host: {}", host), "X-Amz-Date: " + moment,
                                                   "X-Amz-Content-Sha256: " + body_hash});
    if (!credentials.session_token.empty())
        request.headers.push_back("X-Amz-Security-Token: " + credentials.session_token);
    const CanonicalHeaders headers = canonical_headers(request.headers);
    const std::string canonical_request = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.body ? "POST" : "GET",
                                                      path, query, headers.lines, headers.names, body_hash);

    const std::string day = moment.substr(0, moment.find('T'));
    const std::array<std::string_view, 4> scope{day, region, service, "aws4_request"};
    std::string key = "AWS4" + credentials.secret_access_key;
    for (const std::string_view part : scope) key = hmac_sha256(key, part);
    const std::string claim = fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", moment, fmt::join(scope, "/"),
                                          to_hex(sha256(canonical_request)));
    request.headers.push_back(fmt::format(
        "Authorization: AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
        credentials.access_key_id, fmt::join(scope, "/"), headers.names, to_hex(hmac_sha256(key, claim))));
}

}  // namespace tideline::connectors
