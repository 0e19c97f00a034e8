#pragma once

#include "inbox.h"
#include "output/row_writer.h"
#include "script.h"
#include "workspace_options.h"

namespace tideline::cli {

/// Lets the sinks catch up before the program ends, and says which cannot. Returns an exit status.
int await_sinks(api::Engine& engine, Inbox& inbox);

enum class Commits : std::uint8_t { AsWritten, Once };

/// Runs a script up to its first error, and returns the program's exit status.
int run_script(const Script& script, Format format, const WorkspaceOptions& workspace,
               Commits commits = Commits::AsWritten);

}  // namespace tideline::cli
