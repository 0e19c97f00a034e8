// Works out from the start of a CSV file how it is delimited, and where its table begins.
#pragma once

#include "connectors/framing/splitter.h"

namespace tideline::connectors {

struct CsvSample {
    std::string_view text;
    bool whole_file = false;
    const Framing& framing;  ///< For the lines to skip, the comments and the escapes.
};

/// The delimiter that gives most records one width, which is `columns` if that is known.
/// Throws if two fit equally well.
char detect_delimiter(const CsvSample& sample, std::optional<std::size_t> columns);

/// Whether the file is a single column with a header, some of whose values only happen to hold `delimiter`.
bool is_one_column(const CsvSample& sample, char delimiter, bool may_have_title);

/// How many lines of title lie above the header. Throws if a line could be either.
std::size_t count_title_lines(const CsvSample& sample, char delimiter);

/// Whether the first record has a number or a date above others, as a row would and a header would not.
bool starts_with_row(const CsvSample& sample, char delimiter);

}  // namespace tideline::connectors
