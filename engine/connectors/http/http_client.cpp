#include "connectors/http/http_client.h"

#include <curl/curl.h>

#include "core/values/ascii.h"
#include "core/values/utf8.h"

namespace tideline::connectors {

namespace {

constexpr std::size_t kMaxResponseBytes = std::size_t{32} << 20;
constexpr long kConnectSeconds = 10;
constexpr int kCurlWakeMs = 1000;
constexpr std::size_t kLongestComplaint = 300;

std::size_t append_to_body(const char* bytes, std::size_t /*one*/, std::size_t size, std::string* body) {
    if (body->size() + size > kMaxResponseBytes) return 0;
    body->append(bytes, size);
    return size;
}

}  // namespace

/// One request, for as long as it is attached to the pool of connections.
class HttpClient::Transfer {
public:
    Transfer(CURLM* pool, const HttpRequest& request) : pool_(pool), easy_(curl_easy_init()) {
        if (easy_ == nullptr) throw std::bad_alloc();
        for (const std::string& header : request.headers)
            headers_ = curl_slist_append(headers_, header.c_str());
        set(CURLOPT_URL, request.url.c_str());
        set(CURLOPT_PROTOCOLS_STR, "http,https");
        set(CURLOPT_PATH_AS_IS, 1L);  // An object's key may have `.` or `..` for a part.
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_QUICK_EXIT, 1L);
        set(CURLOPT_USERAGENT, "Tideline");
        set(CURLOPT_HTTPHEADER, headers_);
        set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
        set(CURLOPT_LOW_SPEED_LIMIT, 1L);
        set(CURLOPT_LOW_SPEED_TIME, request.silence_seconds);
        set(CURLOPT_TCP_KEEPALIVE, 1L);
        set(CURLOPT_ERRORBUFFER, cause_.data());
        set(CURLOPT_WRITEFUNCTION, &append_to_body);
        set(CURLOPT_WRITEDATA, &response_.body);
        if (request.body) set(CURLOPT_COPYPOSTFIELDS, request.body->c_str());
        if (!request.user.empty()) {
            set(CURLOPT_USERNAME, request.user.c_str());
            set(CURLOPT_PASSWORD, request.password.c_str());
        }
        curl_multi_add_handle(pool_, easy_);
    }
    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;
    ~Transfer() {
        curl_multi_remove_handle(pool_, easy_);
        curl_easy_cleanup(easy_);
        curl_slist_free_all(headers_);
    }

    /// Whether it is over.
    bool advance() {
        int running = 0;
        return curl_multi_perform(pool_, &running) != CURLM_OK || running == 0;
    }

    HttpResponse finish() {
        int left = 0;
        const CURLMsg* done = curl_multi_info_read(pool_, &left);
        const CURLcode outcome = done == nullptr ? CURLE_FAILED_INIT : done->data.result;
        if (outcome == CURLE_WRITE_ERROR)
            throw Outage(fmt::format("the response is longer than {} MiB", kMaxResponseBytes >> 20));
        if (outcome != CURLE_OK)
            throw Outage(presentable(cause_[0] != 0 ? cause_.data() : curl_easy_strerror(outcome)));
        curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &response_.status);
        for (curl_header* header = nullptr;
             (header = curl_easy_nextheader(easy_, CURLH_HEADER, -1, header)) != nullptr;)
            response_.headers[ascii::lowered(header->name)] = header->value;
        return std::move(response_);
    }

private:
    void set(CURLoption option, auto value) { curl_easy_setopt(easy_, option, value); }

    CURLM* pool_;
    CURL* easy_;
    curl_slist* headers_ = nullptr;
    std::array<char, CURL_ERROR_SIZE> cause_{};
    HttpResponse response_;
};

HttpClient::HttpClient() = default;
HttpClient::HttpClient(HttpClient&& other) noexcept = default;
HttpClient::~HttpClient() = default;

HttpResponse HttpClient::fetch(const HttpRequest& request, const std::stop_token& stop) {
    send(request);
    const std::stop_callback wake(stop, [this] { curl_multi_wakeup(connections_.get()); });
    while (true) {
        if (std::optional<HttpResponse> response = take_response()) return std::move(*response);
        throw_if_stopped(stop);
        curl_multi_poll(connections_.get(), nullptr, 0, kCurlWakeMs, nullptr);
    }
}

std::optional<HttpResponse> HttpClient::take_response() {
    if (!transfer_->advance()) return std::nullopt;
    return std::exchange(transfer_, nullptr)->finish();
}

void HttpClient::send(const HttpRequest& request) {
    static const bool is_ready = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
    if (is_ready && !connections_)
        connections_ = {curl_multi_init(), [](void* pool) { curl_multi_cleanup(pool); }};
    if (!connections_) throw Outage("libcurl could not be started");
    transfer_ = std::make_unique<Transfer>(connections_.get(), request);
}

std::string percent_encoded(std::string_view text, std::string_view kept) {
    std::string encoded;
    for (const char c : text) {
        const bool is_unreserved =
            ascii::is_letter(c) || ascii::is_digit(c) || c == '-' || c == '.' || c == '_' || c == '~';
        if (is_unreserved || kept.find(c) != std::string_view::npos) {
            encoded += c;
        } else {
            encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
        }
    }
    return encoded;
}

std::string checked_base_url(std::string url, std::string_view what) {
    while (url.ends_with('/')) url.pop_back();
    // The URL is not quoted back, since what is wrong with it may be a password.
    if (!url.starts_with("http://") && !url.starts_with("https://"))
        throw Error(sqlstate::kInvalidParameterValue, "{} must be a URL that starts with http:// or https://",
                    what);
    if (url.find_first_of("@?# ") != std::string::npos) {
        throw Error(sqlstate::kInvalidParameterValue, "{} cannot have a user, a password, a query or a space",
                    what)
            .with_hint("Give credentials as options, which keeps them out of the definition.");
    }
    return url;
}

std::string presentable(std::string complaint, std::initializer_list<std::string_view> secrets) {
    // Anything shorter is no secret, and would blot out parts of words.
    constexpr std::size_t kShortestSecret = 4;
    for (const std::string_view secret : secrets) {
        if (secret.size() < kShortestSecret) continue;
        for (std::size_t at = 0; (at = complaint.find(secret, at)) != std::string::npos; ++at)
            complaint.replace(at, secret.size(), "…");
    }
    return std::string(
        utf8::clip(std::string_view(complaint).substr(0, utf8::find_invalid(complaint)), kLongestComplaint));
}

}  // namespace tideline::connectors
