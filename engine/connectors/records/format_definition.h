// From a FORMAT clause to its decoder, and back to text.
#pragma once

#include "connectors/formats/decoder_request.h"

namespace tideline::connectors {

/// The options that the statement's formats take. `format` is that of its values.
OptionTable format_options(const sql::ast::CreateSource& statement, const sql::ast::Format& format,
                           bool reads_files);
/// Whether the option `escape` asks for backslashes.
bool has_backslash_escapes(const ConnectorOptions& options);

/// The columns that a format gives by itself, renamed and retyped as `declared`. Empty if the data decides.
SourceColumns format_columns(const sql::ast::Format& format, SourceColumns declared);

std::unique_ptr<Decoder> make_decoder(DecoderRequest request, const DecodingContext& context);

/// What follows the word FORMAT.
std::string format_clause(const sql::ast::Format& format);

}  // namespace tideline::connectors
