// `tideline-cli shell`, which is also what runs with no arguments.
#include <unistd.h>

#include "commands.h"
#include "script_runner.h"
#include "shell/shell.h"

namespace tideline::cli {

void add_shell_command(CLI::App& app) {
    const auto workspace = std::make_shared<WorkspaceOptions>();
    CLI::App* command = app.add_subcommand("shell", "Type SQL, and watch subscriptions change in place");
    add_workspace_options(*command, *workspace);
    command->footer(
        "A semicolon runs a statement, Ctrl-C cancels it, and Ctrl-D leaves. \\? lists the shell's "
        "commands.\n"
        "Input that is not a terminal is run as a script.");
    command->callback([workspace] {
        const int status = isatty(STDIN_FILENO) != 0
                               ? run_shell(*workspace)
                               : run_scripts(read_scripts({"-"}), make_table_writer, *workspace);
        if (status != 0) throw CLI::RuntimeError(status);
    });
}

}  // namespace tideline::cli
