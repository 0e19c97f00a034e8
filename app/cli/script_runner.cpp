#include "script_runner.h"

#include <algorithm>
#include <cctype>
#include <csignal>
#include <iostream>

#include "failed_checks.h"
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

void print_refusals(const Script& script, const api::Refusals& refusals) {
    std::cerr << "error: " << printable(script.name) << ": " << refusals.count()
              << (refusals.count() == 1 ? " statement was" : " statements were") << " refused\n"
              << printable_lines(refusals.text());
}

/// `refusals` has a list for each script.
int print_statements(api::Engine& engine, std::span<const Script> scripts, Format format, OnError on_error,
                     std::span<api::Refusals> refusals) try {
    Inbox inbox(std::nullopt);
    const auto session = engine.connect();
    const auto run = [&](std::string sql, const Script& script, const api::ScriptStatement& place) {
        RunningStatement running(engine, *session, inbox, std::move(sql));
        const std::optional<api::Event> last = print_statement(running, format);
        if (!last) return kInterruptedStatus;
        const auto* failure = std::get_if<api::Failure>(&*last);
        if (failure == nullptr) return 0;
        if (on_error == OnError::KeepGoing) {
            refusals[&script - scripts.data()].add(script.text, place, *failure);
            return 0;
        }
        std::cerr << describe_failure(script, place.span, *failure);
        return 1;
    };
    if (const int status = on_error == OnError::UndoAll ? run("BEGIN", scripts.front(), {}) : 0)
        return status;
    std::size_t end = 0;
    for (const Script& script : scripts) {
        const std::vector<api::ScriptStatement> statements = api::list_statements(script.text);
        end = statements.empty() ? 0 : statements.back().span.offset + statements.back().span.length;
        for (const api::ScriptStatement& statement : statements) {
            const int status =
                run(script.text.substr(statement.span.offset, statement.span.length), script, statement);
            if (status == 1 && on_error == OnError::Stop &&
                (&statement != &statements.back() || &script != &scripts.back()))
                std::cerr
                    << "note: the rest was not run; run --keep-going runs it, and lists what is refused\n";
            if (status != 0) return status;
        }
    }
    return on_error == OnError::UndoAll ? run("COMMIT", scripts.back(), {{end, 0}}) : 0;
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

int run_scripts(std::span<const Script> scripts, Format format, const WorkspaceOptions& workspace,
                OnError on_error) {
    if (on_error == OnError::UndoAll && std::ranges::any_of(scripts, refuse_own_commit)) return 1;
    const auto engine = open_engine(workspace);
    std::vector<api::Refusals> refusals(scripts.size());
    int status = print_statements(*engine, scripts, format, on_error, refusals);
    for (std::size_t i = 0; i < scripts.size(); ++i) {
        if (refusals[i].count() == 0) continue;
        print_refusals(scripts[i], refusals[i]);
        status = std::max(status, 1);
    }
    if (status == kInterruptedStatus) return status;
    Inbox inbox(std::nullopt);
    status = std::max(status, await_sinks(*engine, inbox));
    return status == kInterruptedStatus ? status : std::max(status, report_failed_checks(*engine, inbox));
}

}  // namespace tideline::cli
