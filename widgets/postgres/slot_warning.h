#pragma once

#include <QWidget>

#include "tideline/tideline.h"

namespace tideline::widgets {

/// Before a workspace closes, warns that its replication slots will keep WAL, and offers to release them.
/// False if the user would rather stay.
bool settle_slots(api::Engine& engine, const api::Overview& overview, QWidget& window);

}  // namespace tideline::widgets
