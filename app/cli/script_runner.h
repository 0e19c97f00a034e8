#pragma once

#include "inbox.h"
#include "output/row_writer.h"
#include "script.h"

namespace tideline::cli {

/// With no workspace, in memory.
std::unique_ptr<api::Engine> open_engine(const std::string& workspace);

/// Lets the sinks catch up before the program ends, and warns of any that cannot. False after Ctrl-C.
bool await_sinks(api::Engine& engine, Inbox& inbox);

/// Runs a script up to its first error, and returns the program's exit status.
int run_script(const Script& script, Format format, const std::string& workspace);

}  // namespace tideline::cli
