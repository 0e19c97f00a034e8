#include "script_runner.h"

#include <algorithm>
#include <cctype>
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

/// Whether it commits or rolls back all of a transaction.
bool ends_transaction(std::string_view statement) {
    std::vector<std::string> words;
    for (const api::TextSpan token : api::split_tokens(statement)) {
        if (words.size() == 3) break;
        std::string& word = words.emplace_back(statement.substr(token.offset, token.length));
        for (char& letter : word)
            letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    }
    const bool is_to_savepoint = std::ranges::count(words, "TO") > 0;
    return words[0] == "COMMIT" || words[0] == "END" ||
           ((words[0] == "ROLLBACK" || words[0] == "ABORT") && !is_to_savepoint);
}

/// Says so, if the script would end the one transaction that it is meant to run in.
bool refuse_own_commit(const Script& script) {
    for (const api::TextSpan statement : api::split_statements(script.text)) {
        if (!ends_transaction(std::string_view(script.text).substr(statement.offset, statement.length)))
            continue;
        std::cerr << describe_failure(script, statement,
                                      {.sqlstate = "2D000",
                                       .message = "a script that runs as one transaction cannot end it",
                                       .hint = "Remove this statement, or leave out --single-transaction."});
        return true;
    }
    return false;
}

int print_statements(api::Engine& engine, const Script& script, Format format, Commits commits) try {
    Inbox inbox(std::nullopt);
    const auto session = engine.connect();
    const auto run = [&](std::string sql, api::TextSpan place) {
        RunningStatement running(engine, *session, inbox, std::move(sql));
        return print_statement(running, script, place, format);
    };
    const std::vector<api::TextSpan> statements = api::split_statements(script.text);
    if (statements.empty()) return 0;
    if (const int status = commits == Commits::Once ? run("BEGIN", {}) : 0) return status;
    for (const api::TextSpan statement : statements) {
        if (const int status = run(script.text.substr(statement.offset, statement.length), statement))
            return status;
    }
    const api::TextSpan end{statements.back().offset + statements.back().length, 0};
    return commits == Commits::Once ? run("COMMIT", end) : 0;
} catch (const OutputClosed&) {
    if (commits == Commits::AsWritten) return 0;  // The reader has all that it wants, but the sinks may not.
    std::cerr << "error: the output was closed before the script ended, so nothing was committed\n";
    return 1;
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

int run_script(const Script& script, Format format, const WorkspaceOptions& workspace, Commits commits) {
    if (commits == Commits::Once && refuse_own_commit(script)) return 1;
    const auto engine = open_engine(workspace);
    const int status = print_statements(*engine, script, format, commits);
    if (status == kInterruptedStatus) return status;
    Inbox inbox(std::nullopt);
    return std::max(status, await_sinks(*engine, inbox));
}

}  // namespace tideline::cli
