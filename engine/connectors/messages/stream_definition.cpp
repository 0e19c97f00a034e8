#include "connectors/messages/stream_definition.h"

#include <fmt/ranges.h>

#include "connectors/avro/avro_encoder.h"
#include "core/spelling.h"
#include "core/values/ascii.h"
#include "expr/scalars/quoting.h"
#include "sql/planner.h"

namespace tideline::connectors {

namespace {

using Wrapping = sql::ast::EnvelopeClause::Kind;

constexpr Word kDefaultProgressMs = 1000;

OptionTable with_stream_options(OptionTable own, Wrapping envelope) {
    own.insert(own.end(), {"exactly_once", "reuse_topic"});
    if (envelope == Wrapping::Materialize) own.emplace_back("progress_interval");
    return own;
}

bool wants_exactly_once(const ConnectorOptions& options) {
    const std::optional<bool> plain = options.flag("exactly_once");
    const std::optional<bool> other = options.flag("reuse_topic");
    if (plain && other && plain != other)
        throw options.invalid("reuse_topic", "the same as exactly_once, of which it is another spelling");
    return plain == true || other == true;
}

void check_key(const sql::ast::CreateSink& statement) {
    if (statement.envelope.kind == Wrapping::Upsert && statement.key.empty()) {
        throw Error(sqlstate::kSyntaxError, "ENVELOPE UPSERT needs a key")
            .with_hint("Name its columns after the destination: KEY (id).")
            .at(statement.envelope.position);
    }
    if (statement.envelope.kind == Wrapping::Materialize && !statement.key.empty()) {
        throw Error(sqlstate::kSyntaxError, "ENVELOPE MATERIALIZE takes no key")
            .with_detail("One message may hold many rows.")
            .at(statement.key.front().position);
    }
}

}  // namespace

MessageEncoder::MessageEncoder(std::unique_ptr<SinkEnvelope> envelope, sql::ast::SinkFormat::Kind format,
                               bool has_keys)
    : envelope_(std::move(envelope)),
      format_(format),
      key_(has_keys ? make_message_format(format, envelope_->key_shape()) : nullptr),
      value_(make_message_format(format, envelope_->value_shape())) {}

void MessageEncoder::encode(const Batch& batch, const std::function<void(const Message&)>& send) const {
    std::string key_bytes;
    std::string value_bytes;
    const auto encoded = [](const MessageFormat& format, std::string_view record, std::string& buffer) {
        buffer.clear();
        format.encode(record, buffer);
        return std::optional<std::string_view>(buffer);
    };
    envelope_->wrap(batch, [&](std::string_view key, std::optional<std::string_view> value) {
        send({key_ ? encoded(*key_, key, key_bytes) : std::nullopt,
              value ? encoded(*value_, *value, value_bytes) : std::nullopt});
    });
}

StreamDefinition::StreamDefinition(const SinkRequest& request, OptionTable own_options, bool has_keys)
    : options(request.statement.options,
              with_stream_options(std::move(own_options), request.statement.envelope.kind),
              request.preparation),
      is_exactly_once(wants_exactly_once(options)),
      request_(request) {
    const sql::ast::CreateSink& statement = request.statement;
    check_key(statement);
    if (statement.format.kind == sql::ast::SinkFormat::Kind::Avro) check_avro_names(request.columns);
    SinkEnvelope::Terms terms{.columns = request.columns,
                              .has_tombstones = has_keys,
                              .is_flat = statement.format.kind == sql::ast::SinkFormat::Kind::Csv};
    if (!statement.key.empty()) terms.key = sql::resolve_columns(request.columns, statement.key);
    encoder = std::make_shared<MessageEncoder>(make_sink_envelope(statement.envelope.kind, std::move(terms)),
                                               statement.format.kind, has_keys && !statement.key.empty());
}

PreparedSink StreamDefinition::finish(std::string_view destination, decltype(StreamOutput::open) open) const {
    const sql::ast::CreateSink& statement = request_.statement;
    const Wrapping envelope = statement.envelope.kind;
    StreamOutput output{std::move(open), is_exactly_once};
    if (envelope == Wrapping::Materialize)
        output.progress_interval = options.milliseconds("progress_interval").value_or(kDefaultProgressMs);

    std::vector<std::string> key;
    for (const sql::ast::Name& column : statement.key) {
        key.push_back(expr::quote_name_if_needed(column.name));
        if (envelope != Wrapping::None) output.unique_key.push_back(column.name);
    }
    std::string definition = fmt::format("{} {}", request_.definition_head(), destination);
    if (!key.empty()) definition += fmt::format(" KEY ({})", fmt::join(key, ", "));
    definition += fmt::format("{} FORMAT {}", options.with_clause(), phrase_of(statement.format));
    if (statement.format.registry)
        definition += " USING CONFLUENT SCHEMA REGISTRY " + quote_literal(*statement.format.registry);
    if (envelope != Wrapping::None) definition += " ENVELOPE " + phrase_of(statement.envelope);
    return {
        .definition = std::move(definition), .secrets = options.new_secrets(), .output = std::move(output)};
}

}  // namespace tideline::connectors
