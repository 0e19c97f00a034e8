#include "script_runner.h"

#include <algorithm>
#include <cctype>
#include <csignal>
#include <iostream>

#include "output/result_printer.h"
#include "output/standard_output.h"
#include "output/terminal_text.h"
#include "running_statement.h"
#include "tideline/dump.h"

namespace tideline::cli {

namespace {

constexpr int kInterruptedStatus = 128 + SIGINT;

/// Gives its last event, or nothing if it was interrupted.
std::optional<api::Event> print_statement(RunningStatement& running, Format format) {
    ResultPrinter printer(format);
    while (true) {
        const auto next = running.next();
        if (std::holds_alternative<Inbox::Stop>(next)) return std::nullopt;
        const auto& event = std::get<api::Event>(next);
        printer.print(event);
        if (is_last(event)) return event;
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

int print_statements(api::Engine& engine, const Script& script, Format format, OnError on_error,
                     api::Refusals& refusals) try {
    Inbox inbox(std::nullopt);
    const auto session = engine.connect();
    const auto run = [&](std::string sql, const api::ScriptStatement& place) {
        RunningStatement running(engine, *session, inbox, std::move(sql));
        const std::optional<api::Event> last = print_statement(running, format);
        if (!last) return kInterruptedStatus;
        const auto* failure = std::get_if<api::Failure>(&*last);
        if (failure == nullptr) return 0;
        if (on_error == OnError::KeepGoing) {
            refusals.add(script.text, place, *failure);
            return 0;
        }
        std::cerr << describe_failure(script, place.span, *failure);
        return 1;
    };
    const std::vector<api::ScriptStatement> statements = api::list_statements(script.text);
    if (statements.empty()) return 0;
    if (const int status = on_error == OnError::UndoAll ? run("BEGIN", {}) : 0) return status;
    for (const api::ScriptStatement& statement : statements) {
        const int status = run(script.text.substr(statement.span.offset, statement.span.length), statement);
        if (status == 1 && on_error == OnError::Stop && &statement != &statements.back())
            std::cerr << "note: the rest was not run; run --keep-going runs it, and lists what is refused\n";
        if (status != 0) return status;
    }
    const api::TextSpan last = statements.back().span;
    return on_error == OnError::UndoAll ? run("COMMIT", {{last.offset + last.length, 0}}) : 0;
} catch (const OutputClosed&) {
    if (on_error != OnError::UndoAll) return 0;  // The reader has all that it wants, but the sinks may not.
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

int run_script(const Script& script, Format format, const WorkspaceOptions& workspace, OnError on_error) {
    if (on_error == OnError::UndoAll && refuse_own_commit(script)) return 1;
    const auto engine = open_engine(workspace);
    api::Refusals refusals;
    int status = print_statements(*engine, script, format, on_error, refusals);
    if (refusals.count() > 0) {
        std::cerr << "error: " << printable(script.name) << ": " << refusals.count()
                  << (refusals.count() == 1 ? " statement was" : " statements were") << " refused\n"
                  << printable_lines(refusals.text());
        status = std::max(status, 1);
    }
    if (status == kInterruptedStatus) return status;
    Inbox inbox(std::nullopt);
    return std::max(status, await_sinks(*engine, inbox));
}

}  // namespace tideline::cli
