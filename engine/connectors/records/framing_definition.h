// From a FORMAT clause and its options to the way in which a file is cut into records.
#pragma once

#include "connectors/definition.h"
#include "connectors/framing/splitter.h"

namespace tideline::connectors {

/// Without what sniffing, or the columns, will add.
Framing framing_for(const sql::ast::Format& format, const ConnectorOptions& options);

}  // namespace tideline::connectors
