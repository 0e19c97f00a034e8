// AWS's signature, version 4. The one in curl 8.14 is wrong for a query with a plus sign, which S3's page
// tokens often have, and is refused for a key with `..` for a part.
#pragma once

#include "connectors/http/http_client.h"

namespace tideline::connectors {

struct AwsCredentials {
    std::string access_key_id;
    std::string secret_access_key;
    std::string session_token;
};

/// Adds the headers that sign the request. Its URL must have a path, and a query that is encoded and sorted.
void sign_for_aws(HttpRequest& request, const AwsCredentials& credentials, std::string_view region,
                  std::string_view service);

}  // namespace tideline::connectors
