// `tideline-cli shell`, which is also what runs with no arguments.
#include <unistd.h>

#include "commands.h"
#include "script_runner.h"
#include "shell/shell.h"

namespace tideline::cli {

void add_shell_command(CLI::App& app) {
    const auto workspace = std::make_shared<std::string>();
    CLI::App* command = app.add_subcommand("shell", "Type SQL, and watch subscriptions change in place");
    add_workspace_option(*command, *workspace);
    command->footer(
        "A semicolon runs a statement, Ctrl-C cancels it, and Ctrl-D leaves. \\? lists the shell's "
        "commands.\n"
        "Input that is not a terminal is run as a script.");
    command->callback([workspace] {
        if (isatty(STDIN_FILENO) != 0) return run_shell(*workspace);
        if (const int status = run_script(read_script("-"), make_table_writer, *workspace))
            throw CLI::RuntimeError(status);
    });
}

}  // namespace tideline::cli
