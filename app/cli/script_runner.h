#pragma once

#include <span>

#include "inbox.h"
#include "output/row_writer.h"
#include "script.h"
#include "workspace_options.h"

namespace tideline::cli {

/// Lets the sinks and checks catch up before the program ends, and says which cannot. Returns an exit status.
int await_sinks(api::Engine& engine, Inbox& inbox);

enum class OnError : std::uint8_t {
    Stop,
    UndoAll,    ///< The script is one transaction.
    KeepGoing,  ///< The errors are listed at the end.
};

/// Runs them in turn, in one session. Returns the program's exit status.
int run_scripts(std::span<const Script> scripts, Format format, const WorkspaceOptions& workspace,
                OnError on_error = OnError::Stop);

}  // namespace tideline::cli
