// `tideline-cli run`: runs scripts and prints their rows.
#include "commands.h"
#include "script_runner.h"

namespace tideline::cli {

namespace {

struct RunOptions {
    std::string format = "table";
    std::vector<std::string> paths;
    std::string sql;
    bool is_one_transaction = false;
    bool keeps_going = false;
    WorkspaceOptions workspace;
};

}  // namespace

void add_run_command(CLI::App& app) {
    const auto options = std::make_shared<RunOptions>();
    CLI::App* command = app.add_subcommand("run", "Run SQL and print the rows");
    command->add_option("--format", options->format, "How to print rows")
        ->check(CLI::IsMember(formats()))
        ->capture_default_str();
    CLI::Option* single =
        command->add_flag("-1,--single-transaction", options->is_one_transaction,
                          "Run the script as one transaction, so that all of it takes effect or none");
    command
        ->add_flag("-k,--keep-going", options->keeps_going,
                   "Go on after an error, and list at the end what was refused")
        ->excludes(single);

    add_workspace_options(*command, options->workspace);

    CLI::App* input = command->add_option_group("Input")->require_option(1);
    input->add_option("script", options->paths, "Files of SQL, folders of them, or - for standard input");
    const CLI::Option* inline_sql = input->add_option("-c,--command", options->sql, "The SQL itself");

    command->footer(
        "Only rows go to standard output. After any error, or if a check has failed, it exits with 1.\n\n"
        "Examples:\n"
        "  tideline-cli run --workspace shop.tideline setup.sql\n"
        "  tideline-cli run --workspace shop.tideline --keep-going dump.sql\n"
        "  tideline-cli run views.sql checks/\n"
        "  tideline-cli run --format json -c \"SUBSCRIBE (SELECT 1)\"");
    command->callback([options, inline_sql] {
        const std::vector<Script> scripts =
            *inline_sql ? std::vector{Script{"<command>", options->sql}} : read_scripts(options->paths);
        OnError on_error = options->is_one_transaction ? OnError::UndoAll : OnError::Stop;
        if (options->keeps_going) on_error = OnError::KeepGoing;
        if (const int status =
                run_scripts(scripts, formats().at(options->format), options->workspace, on_error))
            throw CLI::RuntimeError(status);
    });
}

}  // namespace tideline::cli
