// What Debezium sends for a large value that an update left alone, since the log does not repeat it.
#pragma once

#include "core/values/json/json.h"

namespace tideline::connectors {

/// Whether this is the placeholder, in the form that it takes for text, bytes, a map or an array.
bool is_unavailable(Json value);

}  // namespace tideline::connectors
