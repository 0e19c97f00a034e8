// The part of CREATE SINK that files and topics share: the key, the format, the envelope and exactly-once.
#pragma once

#include "connectors/definition.h"
#include "connectors/destinations.h"
#include "connectors/messages/sink_envelope.h"

namespace tideline::connectors {

/// A sink's changes as bytes. It never changes, so any thread may use it.
class MessageEncoder {
public:
    struct Message {
        std::optional<std::string_view> key;
        std::optional<std::string_view> value;  ///< Nothing for a tombstone.
    };

    MessageEncoder(std::unique_ptr<SinkEnvelope> envelope, sql::ast::SinkFormat::Kind format, bool has_keys);

    sql::ast::SinkFormat::Kind format() const { return format_; }
    const SinkEnvelope& envelope() const { return *envelope_; }
    bool has_keys() const { return key_ != nullptr; }
    /// Each message is valid only during its call.
    void encode(const Batch& batch, const std::function<void(const Message&)>& send) const;

private:
    std::unique_ptr<SinkEnvelope> envelope_;
    sql::ast::SinkFormat::Kind format_;
    std::unique_ptr<MessageFormat> key_, value_;
};

class StreamDefinition {
public:
    /// Throws for clauses that do not go together. `has_keys` is for messages that can have one.
    StreamDefinition(const SinkRequest& request, OptionTable own_options, bool has_keys);

    /// `destination` is the text after INTO.
    PreparedSink finish(std::string_view destination, decltype(StreamOutput::open) open) const;

    ConnectorOptions options;
    bool is_exactly_once;
    std::shared_ptr<const MessageEncoder> encoder;

private:
    const SinkRequest& request_;
};

}  // namespace tideline::connectors
