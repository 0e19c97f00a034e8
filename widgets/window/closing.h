#pragma once

#include "window/workspace_commands.h"
#include "window/workspace_memory.h"

namespace tideline::widgets {

/// Asks about whatever closing the window would lose: a database that is in memory, and scripts that are
/// saved nowhere. False if the user would rather stay.
bool keep_work(PanelContext& context, MainWindow& window, WorkspaceCommands& workspaces,
               WorkspaceMemory& memory, bool is_scratch);

}  // namespace tideline::widgets
