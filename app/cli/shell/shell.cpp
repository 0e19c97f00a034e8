#include "shell/shell.h"

#include <fmt/format.h>

#include <charconv>
#include <csignal>
#include <iostream>
#include <utility>

#include "output/standard_output.h"
#include "output/terminal_text.h"
#include "script_runner.h"
#include "shell/completion.h"
#include "shell/display.h"
#include "shell/line_editor.h"

namespace tideline::cli {

namespace {

constexpr std::string_view kHelp = R"(A semicolon runs a statement, which may take several lines.

  Ctrl-C          Cancel the statement, or drop what has been typed
  Up, Ctrl-R      Go back through the history, or search it
  Tab             Complete a name

  \d [NAME]       List the objects, or one's columns
  \i FILE         Run a script
  \format NAME    Print rows as a table, csv or json
  \limit N        Print no more rows than this of a query; 0 for all
  \changes        Switch between redrawing a subscription and printing each change
  \timing         Switch the timing of statements on or off
  \q, Ctrl-D      Leave

To try it:
  CREATE SOURCE house FROM LOAD GENERATOR AUCTION;
  SUBSCRIBE (SELECT item, count(*) AS bids
             FROM bids JOIN auctions a ON a.id = auction_id GROUP BY item);
)";

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view kSpaces = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
    return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

/// Whether its last semicolon is outside all quotes and comments, with nothing after it.
bool ends_statement(std::string_view text) {
    const std::vector<api::TextSpan> tokens = api::split_tokens(text);
    return !tokens.empty() && text.substr(tokens.back().offset, tokens.back().length) == ";";
}

/// The engine's threads inherit a mask that leaves the terminal's signals to the line editor.
std::unique_ptr<api::Engine> open_engine_without_signals(const WorkspaceOptions& workspace) {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH})
        sigaddset(&signals, signal);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    auto engine = open_engine(workspace);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    return engine;
}

class Shell {
public:
    explicit Shell(const WorkspaceOptions& workspace) : engine_(open_engine_without_signals(workspace)) {}

    int run() {
        while (!is_leaving_) {
            const std::optional<std::string> line = editor_.read(prompt());
            if (line) {
                take(*line);
            } else {
                is_leaving_ = !inbox_.stop();
                write_output(is_leaving_ ? "\n" : "^C\n");
                typed_.clear();
            }
            inbox_.carry_on();
        }
        flush_output();
        if (status_ == api::TransactionStatus::Open) std::cerr << "The transaction was rolled back.\n";
        session_.reset();
        return await_sinks(*engine_, inbox_);
    }

private:
    std::string prompt() const {
        constexpr std::array kStates{"", "*", "!"};
        return fmt::format("{}{}> ", typed_.empty() ? "tideline" : "     ...",
                           kStates.at(static_cast<std::size_t>(status_)));
    }

    void take(const std::string& line) {
        const std::string_view words = trimmed(line);
        const bool is_bare_word = typed_.empty() && (words == "help" || words == "exit" || words == "quit");
        if (is_bare_word || (words.starts_with('\\') && ends_statement(typed_ + ";"))) {
            editor_.remember(std::string(words));
            const std::string_view name = words.substr(0, words.find_first_of(" \t"));
            return obey(name, std::string(trimmed(words.substr(name.size()))));
        }
        typed_ += line;
        if (api::split_tokens(typed_).empty()) return typed_.clear();
        if (!ends_statement(typed_)) return;
        editor_.remember(std::string(trimmed(typed_)));
        execute({"", std::exchange(typed_, {})});
    }

    void obey(std::string_view command, const std::string& argument) try {
        if (command == "\\q" || command == "exit" || command == "quit") {
            is_leaving_ = true;
        } else if (command == "\\?" || command == "\\h" || command == "help") {
            write_output(kHelp);
        } else if (command == "\\d") {
            execute({"", argument.empty() ? "SHOW OBJECTS" : "SHOW COLUMNS FROM " + argument});
        } else if (command == "\\i") {
            if (argument.empty() || argument == "-") throw std::runtime_error("\\i takes a file's name");
            execute(read_script(argument));
        } else if (command == "\\format") {
            if (!formats().contains(argument)) throw std::runtime_error("\\format takes table, csv or json");
            display_.format = formats().at(argument);
        } else if (command == "\\limit") {
            display_.most_rows = parse_limit(argument);
        } else if (command == "\\changes") {
            display_.redraws = !display_.redraws;
            write_output(display_.redraws ? "Subscriptions redraw.\n" : "Subscriptions print each change.\n");
        } else if (command == "\\timing") {
            display_.shows_timing = argument.empty() ? !display_.shows_timing : argument != "off";
            write_output(display_.shows_timing ? "Timing is on.\n" : "Timing is off.\n");
        } else {
            throw std::runtime_error(fmt::format("there is no command {}; \\? lists them", command));
        }
    } catch (const std::runtime_error& error) {
        std::cerr << "error: " << printable(error.what()) << '\n';
    }

    static std::int64_t parse_limit(const std::string& text) {
        std::int64_t limit = -1;
        const char* end = text.data() + text.size();
        if (std::from_chars(text.data(), end, limit).ptr != end || limit < 0)
            throw std::runtime_error("\\limit takes a number of rows, or 0 for all");
        return limit;
    }

    /// Stops at the first failure, as a script does.
    void execute(const Script& script) {
        for (const api::TextSpan statement : api::split_statements(script.text)) {
            RunningStatement running(*engine_, *session_, inbox_,
                                     script.text.substr(statement.offset, statement.length));
            const api::Event last = display(running, display_);
            flush_output();
            const auto* failure = std::get_if<api::Failure>(&last);
            status_ = failure != nullptr ? failure->status : std::get<api::Done>(last).status;
            if (failure != nullptr)
                std::cerr << (running.was_canceled() ? "Canceled.\n"
                                                     : describe_failure(script, statement, *failure));
            if (failure != nullptr || running.was_canceled()) return;
        }
    }

    std::unique_ptr<api::Engine> engine_;
    std::unique_ptr<api::Session> session_ = engine_->connect();
    Inbox inbox_ = Inbox::interactive();
    LineEditor editor_{[this] { return vocabulary_of(*engine_); }};
    DisplaySettings display_;
    api::TransactionStatus status_ = api::TransactionStatus::Idle;
    std::string typed_;  ///< The lines of a statement that has not ended.
    bool is_leaving_ = false;
};

}  // namespace

int run_shell(const WorkspaceOptions& workspace) {
    Shell shell(workspace);
    write_output(fmt::format("Tideline {}. Type \\? for help, and Ctrl-D to leave.\n", api::version()));
    if (workspace.path.empty()) write_output("Nothing is saved until CALL tideline.save('NAME.tideline');\n");
    return shell.run();
}

}  // namespace tideline::cli
