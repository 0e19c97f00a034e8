#include "script_runner.h"

#include <csignal>
#include <iostream>

#include "output/result_printer.h"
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

}  // namespace

std::unique_ptr<api::Engine> open_engine(const std::string& workspace) {
    return workspace.empty() ? api::Engine::start() : api::Engine::open(workspace);
}

bool await_sinks(api::Engine& engine, Inbox& inbox) {
    const auto session = engine.connect();
    RunningStatement flush(engine, *session, inbox, "CALL tideline.flush()");
    const auto outcome = flush.next();
    if (const auto* failure = std::get_if<api::Failure>(std::get_if<api::Event>(&outcome)))
        std::cerr << printable_lines("warning: " + failure->message + ": " + failure->detail + '\n');
    return std::holds_alternative<api::Event>(outcome);
}

int run_script(const Script& script, Format format, const std::string& workspace) {
    const auto engine = open_engine(workspace);
    auto session = engine->connect();
    Inbox inbox(std::nullopt);
    int status = 0;
    for (const api::TextSpan statement : api::split_statements(script.text)) {
        RunningStatement running(*engine, *session, inbox,
                                 script.text.substr(statement.offset, statement.length));
        status = print_statement(running, script, statement, format);
        if (status != 0) break;
    }
    session.reset();
    return status != kInterruptedStatus && await_sinks(*engine, inbox) ? status : kInterruptedStatus;
}

}  // namespace tideline::cli
