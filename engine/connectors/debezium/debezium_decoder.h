// FORMAT JSON with ENVELOPE DEBEZIUM: each change without its schema, and with its rows in SQL's spelling.
#pragma once

#include "connectors/debezium/connect_values.h"
#include "connectors/formats/document_decoder.h"

namespace tideline::connectors {

std::unique_ptr<Decoder> make_debezium_decoder(SourceColumns columns, bool unpacks, LocalSpelling spelling,
                                               DebeziumModes modes);
/// For KEY FORMAT JSON.
std::unique_ptr<Decoder> make_debezium_key_decoder(SourceColumn column);

}  // namespace tideline::connectors
