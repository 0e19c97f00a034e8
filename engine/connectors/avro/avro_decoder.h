// FORMAT AVRO.
#pragma once

#include "connectors/formats/decoder_request.h"

namespace tideline::connectors {

/// Turns SCHEMA FILE into SCHEMA, so that the definition does not depend on the file.
void take_in_schema_file(sql::ast::Format& format);

std::unique_ptr<Decoder> make_avro_decoder(DecoderRequest request, const DecodingContext& context);

}  // namespace tideline::connectors
