// FROM PUBNUB, by version 2 of its subscribe protocol: each long poll answers with the time token for the
// next.
#include "connectors/connectors.h"
#include "connectors/http/http_client.h"
#include "connectors/records/record_definition.h"
#include "core/spelling.h"
#include "core/values/integer.h"

namespace tideline::connectors {

namespace {

/// The server answers within 280 seconds, even with nothing to say.
constexpr long kLongPollSeconds = 310;
constexpr Time kPubNubPauseMs = 25;
/// It keeps no more for a subscriber that is away.
constexpr std::size_t kPubNubQueueLength = 100;

struct ChannelSettings {
    std::string endpoint;
    Secret subscribe_key;
    std::optional<Secret> auth_key;
    std::string channel;
    std::string user_id;
    bool wants_json = false;
};

class PubNubReader final : public RecordReader {
public:
    explicit PubNubReader(ChannelSettings settings) : settings_(std::move(settings)) {}

    /// It catches up after each answer, so no commit holds only part of one.
    const Record* next(const std::stop_token& stop) override {
        if (!has_answer_) subscribe(stop);
        has_answer_ = taken_ < messages_.size();
        if (!has_answer_) return nullptr;
        const Message& message = messages_[taken_++];
        part_ = fmt::format("time token {}", message.token);
        // A time token counts tenths of a microsecond.
        record_ = {.value = message.payload, .part = part_, .timestamp = message.token / 10};
        return &record_;
    }

    std::optional<Time> pause() const override { return kPubNubPauseMs; }
    std::string subject() const override { return fmt::format("channel \"{}\"", settings_.channel); }
    std::string remark() const override {
        return has_overflowed_
                   ? "PubNub's queue for the channel has been full, so messages may have been lost"
                   : "";
    }

    void save(PositionWriter& position) const override { position.number(token_).number(region_); }
    void restore(PositionReader& position) override {
        token_ = static_cast<Word>(position.number());
        region_ = static_cast<Word>(position.number());
    }

private:
    struct Message {
        Word token;
        std::string payload;
    };

    static Word token_in(Json object, std::string_view name) {
        return parse_integer(TypeId::BigInt, text_member(member(object, name, Json::Kind::Object), "t"));
    }

    void subscribe(const std::stop_token& stop) {
        messages_.clear();
        taken_ = 0;
        try {
            if (!is_listening_) {
                greet(stop);
            } else if (const auto response = http_.take_response()) {
                const std::string document = checked(*response);
                std::vector<Message> messages = messages_in(Json(document));
                move_cursor(Json(document));
                messages_ = std::move(messages);
            } else {
                return;
            }
        } catch (const Error& error) {
            is_listening_ = false;
            throw Outage(fmt::format("could not subscribe to {}: {}", subject(), error.message));
        }
        has_overflowed_ |= messages_.size() >= kPubNubQueueLength;
        HttpRequest long_poll = request_from(fmt::format("tt={}&tr={}", token_, region_));
        long_poll.silence_seconds = kLongPollSeconds;
        http_.send(long_poll);
        is_listening_ = true;
    }

    /// A token of zero is answered at once, which shows that the server is there without a wait for a
    /// message.
    void greet(const std::stop_token& stop) {
        const std::string document = checked(http_.fetch(request_from("tt=0"), stop));
        if (token_ == 0) move_cursor(Json(document));
    }

    void move_cursor(Json answer) {
        const Word token = token_in(answer, "t");
        region_ = whole_member(*answer.find("t"), "r");
        token_ = token;
    }

    std::string auth_key() const { return settings_.auth_key ? settings_.auth_key->reveal() : ""; }

    HttpRequest request_from(std::string_view cursor) const {
        return {fmt::format("{}/v2/subscribe/{}/{}/0?{}&uuid={}{}", settings_.endpoint,
                            percent_encoded(settings_.subscribe_key.reveal()),
                            percent_encoded(settings_.channel, ","), cursor,
                            percent_encoded(settings_.user_id),
                            settings_.auth_key ? "&auth=" + percent_encoded(auth_key()) : "")};
    }

    std::string checked(const HttpResponse& response) const {
        if (response.is_ok()) return read_json(response.body);
        throw Outage(fmt::format("HTTP {}: {}", response.status,
                                 presentable(response.body, {settings_.subscribe_key.reveal(), auth_key(),
                                                             percent_encoded(auth_key())})));
    }

    std::vector<Message> messages_in(Json answer) const {
        const Json envelopes = member(answer, "m", Json::Kind::Array);
        std::vector<Message> messages;
        for (std::size_t i = 0; i < envelopes.size(); ++i) {
            // Signals, objects, actions and files come the same way.
            if (envelopes[i].find("e") && whole_member(envelopes[i], "e") != 0) continue;
            const std::optional<Json> payload = envelopes[i].find("d");
            if (!payload) throw Outage("a message has no payload");
            const bool is_bare = !settings_.wants_json && payload->is(Json::Kind::String);
            messages.push_back({token_in(envelopes[i], "p"),
                                is_bare ? std::string(payload->string()) : payload->to_string()});
        }
        return messages;
    }

    ChannelSettings settings_;
    HttpClient http_;
    Word token_ = 0;
    Word region_ = 0;
    bool is_listening_ = false;
    bool has_answer_ = false;
    bool has_overflowed_ = false;
    std::vector<Message> messages_;
    std::size_t taken_ = 0;
    std::string part_;
    Record record_;
};

}  // namespace

PreparedSource prepare_connector(const sql::ast::PubNubConnector& pubnub,
                                 const sql::ast::CreateSource& statement, const Preparation& preparation) {
    if (pubnub.key.value.empty() || pubnub.channel.empty())
        throw Error(sqlstate::kInvalidParameterValue,
                    "neither the subscribe key nor the channel can be empty");
    RecordDefinition definition(statement, preparation,
                                {"a PubNub source",
                                 {"endpoint", "user_id", "auth_key secret"},
                                 {sql::ast::Inclusion::Kind::Timestamp}});
    definition.declare_volatile(
        "PubNub sends only what is published while the source listens, so a restart cannot replay it.");
    SourceOptions& options = definition.options;
    options.settle("user_id", "tideline-" + random_key().substr(0, 8));
    SourceOptions key({pubnub.key}, {"subscribe_key secret"});
    ChannelSettings settings{
        checked_base_url(options.text("endpoint").value_or("https://ps.pndsn.com"), "the endpoint"),
        *key.take_secret("subscribe_key", preparation, definition.prepared),
        definition.take_secret("auth_key"),
        pubnub.channel,
        *options.text("user_id"),
        statement.format->kind == sql::ast::Format::Kind::Json};
    return definition.finish(
        fmt::format("PUBNUB SUBSCRIBE KEY SECRET {} CHANNEL {}",
                    quote_literal(*key.text("subscribe_key secret")), quote_literal(pubnub.channel)),
        std::make_unique<PubNubReader>(std::move(settings)));
}

}  // namespace tideline::connectors
