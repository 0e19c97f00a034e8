// FROM PUBNUB. Each long poll answers with the time token for the next. What PubNub's queue may have dropped
// is fetched from its store.
#include "connectors/connectors.h"
#include "connectors/pubnub/channel.h"
#include "connectors/records/record_definition.h"
#include "core/spelling.h"

namespace tideline::connectors {

namespace {

constexpr Time kPubNubPauseMs = 25;
/// PubNub's queue keeps a message for at least this long.
constexpr Time kQueueLifeMs = 300'000;
/// A quiet channel's position changes this often.
constexpr Time kListeningStepMs = 60'000;

class PubNubReader final : public RecordReader {
public:
    explicit PubNubReader(ChannelSettings settings) : channel_(std::move(settings)) {}

    const Record* next(const std::stop_token& stop) override {
        if (!has_answer_) {
            subscribe(stop);
            has_answer_ = true;
        }
        if (!gap_.empty()) throw Gap(std::exchange(gap_, {}));
        has_answer_ = taken_ < messages_.size();
        if (!has_answer_) return nullptr;
        const ChannelMessage& message = messages_[taken_++];
        part_ = fmt::format("time token {}", message.token);
        record_ = {.value = message.payload, .part = part_, .timestamp = message.token / 10};
        return &record_;
    }

    std::optional<Time> pause() const override { return kPubNubPauseMs; }
    std::string subject() const override { return fmt::format("channel \"{}\"", channel_.name()); }

    /// Only messages from the store are so many that a commit can fall among them. It then counts as absent.
    void save(PositionWriter& position) const override {
        const bool is_midway = taken_ > 0 && taken_ < messages_.size();
        position.version(1)
            .number(is_midway ? messages_[taken_ - 1].token : cursor_.token)
            .number(cursor_.region);
        position.number(is_midway ? 1 : listened_at_ - listened_at_ % kListeningStepMs);
    }
    void restore(PositionReader& position) override {
        const std::uint64_t version = position.version();
        cursor_ = {static_cast<Word>(position.number()), static_cast<Word>(position.number())};
        if (version > 0) listened_at_ = position.number();
    }

private:
    void subscribe(const std::stop_token& stop) {
        messages_.clear();
        taken_ = 0;
        const Time now = wall_time();
        const bool was_away = listened_at_ > 0 && listened_at_ + kQueueLifeMs < now;
        try {
            if (!is_listening_ || was_away) {
                const ChannelCursor present = channel_.greet(stop);
                if (cursor_.token == 0) cursor_ = present;
                if (was_away) recover({present}, "was not listened to for over five minutes", stop);
            } else if (std::optional<ChannelAnswer> answer = channel_.take_answer()) {
                if (!answer->is_full || !recover(*answer, "filled PubNub's queue of 100 messages", stop)) {
                    messages_ = std::move(answer->messages);
                    cursor_ = answer->cursor;
                }
            } else {
                listened_at_ = now;
                return;
            }
        } catch (const Error& error) {
            is_listening_ = false;
            throw Outage(fmt::format("could not subscribe to {}: {}", subject(), error.message));
        }
        channel_.listen(cursor_);
        is_listening_ = true;
        listened_at_ = now;
    }

    /// Takes the answer together with the stored messages up to it. False if those cannot be had.
    bool recover(const ChannelAnswer& answer, std::string_view trouble, const std::stop_token& stop) {
        auto stored = channel_.stored(cursor_.token, std::max(cursor_.token, answer.cursor.token), stop);
        if (!stored) {
            gap_ =
                fmt::format("{} {}, and PubNub's Message Persistence does not have what may have been missed",
                            subject(), trouble);
            return false;
        }
        stored->insert(answer.messages.begin(), answer.messages.end());
        messages_.assign(stored->begin(), stored->end());
        if (answer.cursor.token > cursor_.token) cursor_ = answer.cursor;
        return true;
    }

    Channel channel_;
    ChannelCursor cursor_;
    Time listened_at_ = 0;  ///< Zero if that is not known.
    bool is_listening_ = false;
    bool has_answer_ = false;
    std::string gap_;  ///< Not yet reported.
    std::vector<ChannelMessage> messages_;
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
                                 {"endpoint", "user_id", secret_option("auth_key")},
                                 {sql::ast::Inclusion::Kind::Timestamp}});
    definition.declare_volatile(
        "PubNub sends only what is published while the source listens, so a restart cannot replay it.");
    ConnectorOptions& options = definition.options;
    options.settle("user_id", "tideline-" + random_key().substr(0, 8));
    const ConnectorOptions key({pubnub.key}, {secret_option("subscribe_key")}, preparation);
    definition.prepared.secrets.insert(key.new_secrets().begin(), key.new_secrets().end());
    ChannelSettings settings{
        checked_base_url(options.text("endpoint").value_or("https://ps.pndsn.com"), "the endpoint"),
        key.secret("subscribe_key").value(),
        options.secret("auth_key"),
        pubnub.channel,
        *options.text("user_id"),
        statement.format->kind == sql::ast::Format::Kind::Json};
    return definition.finish(
        fmt::format("PUBNUB SUBSCRIBE KEY SECRET {} CHANNEL {}",
                    quote_literal(key.key_of_secret("subscribe_key")), quote_literal(pubnub.channel)),
        std::make_unique<PubNubReader>(std::move(settings)));
}

}  // namespace tideline::connectors
