// The calls of PubNub's REST API that a reader needs: version 2 of subscribe, and version 3 of history.
#pragma once

#include <set>

#include "connectors/definition.h"
#include "connectors/http/http_client.h"
#include "core/values/json/json.h"

namespace tideline::connectors {

struct ChannelSettings {
    std::string endpoint;
    Secret subscribe_key;
    std::optional<Secret> auth_key;
    std::string channel;  ///< Or several, with commas between.
    std::string user_id;
    bool wants_json = false;
};

/// A time token counts tenths of a microsecond.
struct ChannelCursor {
    Word token = 0;
    Word region = 0;
};

struct ChannelMessage {
    auto operator<=>(const ChannelMessage&) const = default;

    Word token;
    std::string payload;
};

struct ChannelAnswer {
    ChannelCursor cursor;  ///< For the next.
    std::vector<ChannelMessage> messages;
    bool is_full = false;  ///< Whether PubNub's queue was, so that it may have dropped earlier ones.
};

/// Any call may throw.
class Channel {
public:
    explicit Channel(ChannelSettings settings) : settings_(std::move(settings)) {}

    const std::string& name() const { return settings_.channel; }
    /// It is answered at once, which shows that the server is there without a wait for a message.
    ChannelCursor greet(const std::stop_token& stop);
    /// Starts a long poll.
    void listen(ChannelCursor cursor);
    /// Nothing until that has been answered.
    std::optional<ChannelAnswer> take_answer();
    /// The stored messages in `(after, until]`. Nothing unless PubNub's store is seen to cover that span.
    std::optional<std::set<ChannelMessage>> stored(Word after, Word until, const std::stop_token& stop);

private:
    struct StoredPage {
        Word oldest;  ///< Of all its events, or else the token that was asked for.
        std::set<ChannelMessage> messages;
    };

    /// The newest before the token. Nothing if PubNub refuses.
    std::optional<StoredPage> stored_page(std::string_view channel, Word before, const std::stop_token& stop);
    HttpRequest request(std::string_view path, std::string_view query) const;
    HttpRequest subscription(std::string_view query) const;
    std::string checked(const HttpResponse& response) const;
    std::string payload_of(std::optional<Json> message) const;
    std::string auth_key() const { return settings_.auth_key ? settings_.auth_key->reveal() : ""; }

    ChannelSettings settings_;
    HttpClient http_;
};

}  // namespace tideline::connectors
