#pragma once

#include <QString>

#include "bridge/statement.h"

namespace tideline::widgets {

/// A name for what a result shows, such as "flights", "count of flights" or "n by state".
QString result_title(const Statement& statement, const api::Started& result);

}  // namespace tideline::widgets
