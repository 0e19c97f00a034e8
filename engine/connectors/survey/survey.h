// Reads a file or an object ahead of its source, to settle whatever the statement leaves open.
#pragma once

#include "connectors/definition.h"
#include "connectors/framing/record_stream.h"

namespace tideline::connectors {

/// Opens the bytes afresh each time.
using ByteOpener = std::function<std::unique_ptr<ByteStream>()>;

/// Each guess is announced in `notices`, and fixed in `framing`, `format`, `columns` and `options`.
struct Survey {
    void run();

    ByteOpener open;
    bool may_grow;
    sql::ast::EnvelopeClause::Kind envelope;
    Framing& framing;
    sql::ast::Format& format;
    SourceColumns& columns;  ///< Those that were declared, if any.
    SourceOptions& options;
    std::vector<std::string>& notices;
    std::stop_token stop;
};

/// The first piece of the text, in UTF-8.
struct TextSample {
    std::string text;
    bool is_whole = false;
};

void survey_csv(Survey& survey, const TextSample& sample);
void survey_json(Survey& survey, const TextSample& sample);
/// Adds a notice if `records`, having been read to their end, stop in the middle of one.
void note_unfinished_record(Survey& survey, const RecordStream& records);

}  // namespace tideline::connectors
