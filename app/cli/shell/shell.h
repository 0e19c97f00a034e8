#pragma once

#include "workspace_options.h"

namespace tideline::cli {

/// Reads statements from the terminal and runs them, until the user leaves. Returns an exit status.
int run_shell(const WorkspaceOptions& workspace);

}  // namespace tideline::cli
