// Requests over HTTP and HTTPS, one at a time on a connection that is kept open.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "connectors/record.h"

namespace tideline::connectors {

struct HttpRequest {
    std::string url;
    std::vector<std::string> headers;
    std::optional<std::string> body;  ///< With one it is a POST.
    std::string user;
    std::string password;
    long silence_seconds = 30;  ///< How long the server may send nothing.
};

struct HttpResponse {
    bool is_ok() const { return status >= 200 && status < 300; }

    long status = 0;
    std::string body;
    std::map<std::string, std::string> headers;  ///< By their names in lower case.
};

/// It follows no redirect, so credentials go only where they were sent.
class HttpClient {
public:
    HttpClient();
    HttpClient(HttpClient&& other) noexcept;
    ~HttpClient();

    /// Throws an Outage if no whole response comes. `stop` ends the wait at once.
    HttpResponse fetch(const HttpRequest& request, const std::stop_token& stop);

    /// The same without waiting: the request moves on whenever its response is asked for.
    void send(const HttpRequest& request);
    std::optional<HttpResponse> take_response();

private:
    class Transfer;

    std::unique_ptr<void, void (*)(void*)> connections_{nullptr, nullptr};
    std::unique_ptr<Transfer> transfer_;
};

/// Leaves only RFC 3986's unreserved characters as they are, and any in `kept`.
std::string percent_encoded(std::string_view text, std::string_view kept = {});

/// Without a closing slash. Throws unless it is an HTTP or HTTPS URL that holds no password or query.
std::string checked_base_url(std::string url, std::string_view what);

/// A server's words, made fit to show: short, valid text, and without the secrets that it may have echoed.
std::string presentable(std::string complaint, std::initializer_list<std::string_view> secrets = {});

}  // namespace tideline::connectors
