#include "connectors/records/record_definition.h"

#include <fmt/ranges.h>

#include "connectors/avro/avro_columns.h"
#include "connectors/avro/avro_decoder.h"
#include "connectors/records/file_name.h"
#include "connectors/records/format_definition.h"
#include "connectors/records/framing_definition.h"
#include "connectors/records/pacer.h"
#include "core/spelling.h"
#include "core/values/ascii.h"

namespace tideline::connectors {

namespace {

using sql::ast::Format;
using sql::ast::Inclusion;
using EnvelopeKind = sql::ast::EnvelopeClause::Kind;

constexpr std::array<std::string_view, 2> kErrorPolicies{"fail", "skip"};

Format value_format(const sql::ast::CreateSource& statement, const ConnectorTraits& traits) {
    if (statement.format) return *statement.format;
    if (const auto named = format_by_name(statement.connector))
        return {.kind = named->kind, .position = statement.connector_position, .delimiter = named->delimiter};
    throw Error(sqlstate::kSyntaxError, "{} needs a format", traits.name)
        .with_hint(traits.reads_files
                       ? "Add FORMAT CSV WITH HEADER, or FORMAT JSON. A name that ends in .csv, .tsv, "
                         ".json, .jsonl or .avro needs none."
                       : "Add FORMAT JSON, or FORMAT TEXT.");
}

OptionTable known_record_options(const sql::ast::CreateSource& statement, const ConnectorTraits& traits) {
    OptionTable table = traits.options + OptionTable{"on_error"} +
                        format_options(statement, value_format(statement, traits), traits.reads_files);
    if (statement.envelope.kind == EnvelopeKind::Materialize || statement.timestamp_by)
        table.emplace_back("epoch_ms_timeline");
    return with_common_options(std::move(table));
}

}  // namespace

RecordDefinition::RecordDefinition(const sql::ast::CreateSource& statement, const Preparation& preparation,
                                   const ConnectorTraits& traits)
    : options(statement.options, known_record_options(statement, traits), preparation),
      statement_(statement),
      preparation_(preparation),
      topic_(traits.topic),
      reads_files_(traits.reads_files),
      has_keys_(std::ranges::count(traits.inclusions, Inclusion::Kind::Key) > 0),
      key_format_(statement.key_format),
      format_(value_format(statement, traits)),
      columns_(format_columns(format_, declared_columns(statement.columns))) {
    prepared.secrets = options.new_secrets();
    check_clauses(traits);
    for (Format* format : {&format_, key_format_ ? &*key_format_ : nullptr}) {
        if (format != nullptr && format->kind == Format::Kind::AvroSchemaFile)
            format->argument = preparation.locate(format->argument);
    }
    if (traits.reads_files) {
        take_in_schema_file(format_);
        framing_ = framing_for(format_, options);
    }
    if (decodes_keys() && !key_format_) {
        // A registry knows the key's schema. Nothing can be assumed of the key beside any other.
        const bool is_shared = format_.kind != Format::Kind::Csv && format_.kind != Format::Kind::Regex &&
                               (!format_.is_avro() || format_.kind == Format::Kind::AvroRegistry);
        if (!is_shared) {
            throw Error(sqlstate::kSyntaxError, "the source needs a format for its keys")
                .with_hint("Write KEY FORMAT TEXT VALUE FORMAT … in place of FORMAT ….")
                .at(format_.position);
        }
        key_format_ = Format{format_.kind, format_.position, format_.argument};
    }
}

void RecordDefinition::check_clauses(const ConnectorTraits& traits) const {
    const sql::ast::EnvelopeClause& envelope = statement_.envelope;
    const auto refuse = [](std::string_view what, sql::ast::Position position) {
        throw unsupported(what).at(position);
    };
    if (key_format_ && !has_keys_)
        refuse(fmt::format("KEY FORMAT for {}", traits.name), key_format_->position);
    for (const auto& format : {key_format_, std::optional(format_)}) {
        if (format && format->kind == Format::Kind::AvroRegistry && traits.topic.empty())
            refuse(fmt::format("a schema registry for {}", traits.name), format->position);
        if (format && format->kind == Format::Kind::AvroOwnSchema && !traits.reads_files) {
            throw Error(sqlstate::kSyntaxError, "{} needs a schema for Avro", traits.name)
                .with_hint("Add USING SCHEMA, USING SCHEMA FILE or USING CONFLUENT SCHEMA REGISTRY.")
                .at(format->position);
        }
        if (format && format->kind == Format::Kind::Csv && !format->columns && !traits.reads_files)
            refuse(fmt::format("CSV WITH HEADER for {}", traits.name), format->position);
    }
    for (const Inclusion& inclusion : statement_.inclusions) {
        const std::string clause = "INCLUDE " + phrase_of(inclusion);
        if (std::ranges::count(traits.inclusions, inclusion.kind) == 0)
            refuse(fmt::format("{} for {}", clause, traits.name), inclusion.position);
        if (envelope.kind == EnvelopeKind::Materialize ||
            (envelope.kind == EnvelopeKind::Debezium && !has_keys_ && envelope.key.empty()))
            refuse(fmt::format("{} with ENVELOPE {}", clause, phrase_of(envelope)), inclusion.position);
    }
    const bool needs_trees =
        envelope.kind == EnvelopeKind::Debezium || envelope.kind == EnvelopeKind::Materialize;
    if (needs_trees && format_.kind != Format::Kind::Json && !format_.is_avro()) {
        throw Error(sqlstate::kSyntaxError, "ENVELOPE {} needs FORMAT JSON or FORMAT AVRO",
                    phrase_of(envelope))
            .at(envelope.position);
    }
    if (envelope.kind == EnvelopeKind::Upsert && envelope.key.empty() && !has_keys_) {
        throw Error(sqlstate::kSyntaxError, "the records of {} have no keys to upsert by", traits.name)
            .with_hint("Name the key's columns: ENVELOPE UPSERT (KEY (id)).")
            .at(envelope.position);
    }
}

bool RecordDefinition::decodes_keys() const {
    const sql::ast::EnvelopeClause& envelope = statement_.envelope;
    if (std::ranges::count(statement_.inclusions, Inclusion::Kind::Key, &Inclusion::kind) > 0) return true;
    if (!has_keys_ || !envelope.key.empty()) return false;
    return envelope.kind == EnvelopeKind::Upsert ||
           (envelope.kind == EnvelopeKind::Debezium &&
            (key_format_ || format_.kind == Format::Kind::AvroRegistry || !statement_.inclusions.empty()));
}

bool RecordDefinition::lacks_columns() const {
    if (format_.kind == Format::Kind::AvroOwnSchema) return true;
    if (format_.is_avro() || options.flag("unpack") == false) return false;
    return columns_.empty() || std::ranges::any_of(columns_, [](const SourceColumn& column) {
               return column.type.is(TypeId::Unknown);
           });
}

void RecordDefinition::sniff(ByteOpener open, bool may_grow) {
    if (preparation_.is_saved) return;
    const std::optional<NamedFormat> named = format_by_name(statement_.connector);
    Sniffer{.open = std::move(open),
            .may_grow = may_grow,
            .envelope = statement_.envelope.kind,
            .framing = framing_,
            .format = format_,
            .columns = columns_,
            .options = options,
            .notices = prepared.notices,
            .stop = preparation_.stop,
            .is_format_implied = !statement_.format,
            .is_named_as_lines = named && named->has_json_lines,
            .has_more_to_come = may_grow || options.flag("glob") == true ||
                                std::holds_alternative<sql::ast::S3Connector>(statement_.connector)}
        .run();
}

void RecordDefinition::set_compression(sql::ast::Compression compression) {
    constexpr std::array<std::optional<Codec>, 4> kCodecs{std::nullopt, Codec::None, Codec::Gzip,
                                                          Codec::Zstd};
    framing_.codec = kCodecs.at(static_cast<std::size_t>(compression));
}

Framing RecordDefinition::framing() const {
    Framing framing = framing_;
    framing.column_names = names_of(columns_);
    if (format_.is_avro()) {
        framing.avro_reader = std::make_shared<AvroSchema>(
            AvroColumns::of_value(format_.argument, columns_, statement_.envelope.kind).schema);
    }
    return framing;
}

bool RecordDefinition::carries_times() const {
    return statement_.envelope.kind == EnvelopeKind::Materialize;
}

std::unique_ptr<Envelope> RecordDefinition::make_envelope(RowDecoder decoder) const {
    const sql::ast::EnvelopeClause& envelope = statement_.envelope;
    std::vector<std::size_t> key = envelope.key.empty() ? decoder.key_columns() : std::vector<std::size_t>();
    for (const sql::ast::Name& name : envelope.key) {
        const auto column = std::ranges::find(decoder.schema(), name.name, &Field::name);
        if (column == decoder.schema().end())
            throw Error(sqlstate::kUndefinedColumn, "column \"{}\" does not exist", name.name)
                .at(name.position);
        key.push_back(column - decoder.schema().begin());
    }
    switch (envelope.kind) {
        case EnvelopeKind::Upsert: return make_upsert_envelope(std::move(decoder), std::move(key));
        case EnvelopeKind::Debezium: return make_debezium_envelope(std::move(decoder), std::move(key));
        case EnvelopeKind::Materialize: return make_materialize_envelope(std::move(decoder));
        case EnvelopeKind::None: break;
    }
    return make_append_envelope(std::move(decoder));
}

std::string RecordDefinition::decoding_clauses() const {
    std::string text = key_format_ ? fmt::format(" KEY FORMAT {} VALUE", format_clause(*key_format_)) : "";
    text += " FORMAT " + format_clause(format_);
    for (const Inclusion& inclusion : statement_.inclusions) {
        text += (&inclusion == statement_.inclusions.data() ? " INCLUDE " : ", ") + phrase_of(inclusion);
        if (!inclusion.alias.empty()) text += " AS " + quote_identifier(inclusion.alias);
    }
    const sql::ast::EnvelopeClause& envelope = statement_.envelope;
    if (envelope.kind != EnvelopeKind::None) text += " ENVELOPE " + phrase_of(envelope);
    std::vector<std::string> key;
    key.reserve(envelope.key.size());
    for (const sql::ast::Name& name : envelope.key) key.push_back(quote_identifier(name.name));
    return key.empty() ? text : fmt::format("{} (KEY ({}))", text, fmt::join(key, ", "));
}

PreparedSource RecordDefinition::finish(std::string_view connector, std::unique_ptr<RecordReader> reader) {
    if (format_.kind == Format::Kind::Json && columns_.empty()) options.settle("unpack", "false");
    const DecodingContext context{
        options,
        statement_.envelope.kind,
        reads_files_,
        topic_,
        {options.text("registry_username").value_or(""), options.secret("registry_password")},
        preparation_.stop};
    const std::string time_column = event_time_column(statement_);
    for (SourceColumn& column : columns_) column.not_null |= column.name == time_column;
    auto value = make_decoder({format_, columns_}, context);
    const bool renames_key = std::ranges::any_of(statement_.inclusions, [](const Inclusion& inclusion) {
        return inclusion.kind == Inclusion::Kind::Key && !inclusion.alias.empty();
    });
    auto key =
        decodes_keys()
            ? make_decoder({*key_format_, renames_key ? SourceColumns() : value->columns(), true}, context)
            : nullptr;
    const std::string head = definition_head(statement_, value->columns());
    RowDecoder decoder(std::move(key), std::move(value), statement_.inclusions);
    const bool is_stream = statement_.envelope.kind == EnvelopeKind::None;
    prepared.pace = pace_of(options, decoder.schema(), time_column);
    if (prepared.pace.speed && !is_stream)
        throw options.invalid("replay_speed", "left out when there is an ENVELOPE");
    const RecordPolicy policy{options.choice("on_error", kErrorPolicies) == 1U, prepared.pace,
                              has_event_time(statement_)};

    prepared.relations = {{statement_.name.name, decoder.schema(), {}, is_stream}};
    prepared.is_finite = reader->is_finite();
    prepared.definition =
        fmt::format("{} FROM {}{}{}", head, connector, options.with_clause(), decoding_clauses());
    prepared.carries_times = carries_times();
    prepared.source = make_record_source(std::move(reader), make_envelope(std::move(decoder)), policy);
    return std::move(prepared);
}

std::string_view compression_clause(sql::ast::Compression compression) {
    constexpr std::array<std::string_view, 4> kClauses{"", " COMPRESSION NONE", " COMPRESSION GZIP",
                                                       " COMPRESSION ZSTD"};
    return kClauses.at(static_cast<std::size_t>(compression));
}

}  // namespace tideline::connectors
