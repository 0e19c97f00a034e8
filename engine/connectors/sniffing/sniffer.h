// Reads a file or an object ahead of its source, to settle whatever the statement leaves open.
#pragma once

#include "connectors/definition.h"
#include "connectors/framing/record_stream.h"

namespace tideline::connectors {

/// Opens the bytes afresh each time.
using ByteOpener = std::function<std::unique_ptr<ByteStream>()>;

/// Each guess is announced in `notices`, and fixed in `framing`, `format`, `columns` and `options`.
struct Sniffer {
    void run();
    /// Throws if the record is not UTF-8, unless the statement or a byte-order mark has said what it is.
    void check_encoding(const Record& record) const;

    ByteOpener open;
    bool may_grow;
    sql::ast::EnvelopeClause::Kind envelope;
    Framing& framing;
    sql::ast::Format& format;
    SourceColumns& columns;  ///< Those that were declared, if any.
    ConnectorOptions& options;
    std::vector<std::string>& notices;
    std::stop_token stop;
    bool is_format_implied = false;  ///< By the name, which cannot say whether there is a header.
    bool is_named_as_lines = false;  ///< As `.jsonl` is.
    bool has_more_to_come = false;   ///< Whether more data will be read with what is settled.
};

/// The start of the text, in UTF-8.
struct TextSample {
    std::string text;
    bool is_whole = false;
};

void sniff_csv(Sniffer& sniffer, const TextSample& sample);
void settle_json_layout(Sniffer& sniffer, const TextSample& sample);
void sniff_json(Sniffer& sniffer);
/// Adds a notice if `records`, having been read to their end, stop in the middle of one.
void note_unfinished_record(Sniffer& sniffer, const RecordStream& records);

}  // namespace tideline::connectors
