#include "script_runner.h"

#include <csignal>
#include <iostream>

#include "output/result_printer.h"
#include "output/standard_output.h"
#include "output/terminal_text.h"
#include "running_statement.h"

namespace tideline::cli {

namespace {

constexpr int kInterruptedStatus = 128 + SIGINT;

/// Returns an exit status.
int print_statement(RunningStatement& running, const Script& script, api::TextSpan statement, Format format) {
    ResultPrinter printer(format);
    while (true) {
        const auto next = running.next();
        if (std::holds_alternative<Inbox::Stop>(next)) return kInterruptedStatus;
        const auto& event = std::get<api::Event>(next);
        if (const auto* failure = std::get_if<api::Failure>(&event)) {
            std::cerr << describe_failure(script, statement, *failure);
            return 1;
        }
        printer.print(event);
        if (is_last(event)) return 0;
    }
}

int print_statements(api::Engine& engine, const Script& script, Format format) try {
    Inbox inbox(std::nullopt);
    const auto session = engine.connect();
    for (const api::TextSpan statement : api::split_statements(script.text)) {
        RunningStatement running(engine, *session, inbox,
                                 script.text.substr(statement.offset, statement.length));
        if (const int status = print_statement(running, script, statement, format)) return status;
    }
    return 0;
} catch (const OutputClosed&) {
    return 0;  // The reader has all that it wants, but the sinks may not.
}

}  // namespace

int await_sinks(api::Engine& engine, Inbox& inbox) {
    const auto session = engine.connect(api::Listing::Unlisted);
    RunningStatement flush(engine, *session, inbox, "CALL tideline.flush()");
    const auto outcome = flush.next();
    if (std::holds_alternative<Inbox::Stop>(outcome)) return kInterruptedStatus;
    const auto* failure = std::get_if<api::Failure>(&std::get<api::Event>(outcome));
    if (failure == nullptr) return 0;
    std::cerr << printable_lines("error: " + failure->message + "\ndetail: " + failure->detail + '\n');
    return 1;
}

int run_script(const Script& script, Format format, const WorkspaceOptions& workspace) {
    const auto engine = open_engine(workspace);
    const int status = print_statements(*engine, script, format);
    if (status == kInterruptedStatus) return status;
    Inbox inbox(std::nullopt);
    return std::max(status, await_sinks(*engine, inbox));
}

}  // namespace tideline::cli
