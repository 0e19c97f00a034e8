// The subcommands, a file each. One that does not succeed throws CLI::RuntimeError with its exit status,
// or any other exception with a message for the user.
#pragma once

#include <CLI/CLI.hpp>

namespace tideline::cli {

void add_shell_command(CLI::App& app);
void add_run_command(CLI::App& app);
void add_demo_command(CLI::App& app);
void add_serve_command(CLI::App& app);
void add_export_command(CLI::App& app);

inline void add_workspace_option(CLI::App& command, std::string& path) {
    // An unset shell variable must not quietly turn saving off.
    command.add_option("--workspace", path, "The file to keep everything in; made if need be")
        ->type_name("FILE")
        ->check([](const std::string& given) { return given.empty() ? "needs a file name" : ""; });
}

}  // namespace tideline::cli
