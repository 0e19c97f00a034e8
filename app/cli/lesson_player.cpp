#include "lesson_player.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <thread>

#include "inbox.h"
#include "lessons/stage.h"
#include "live_changes.h"
#include "output/result_printer.h"
#include "output/standard_output.h"
#include "output/terminal_text.h"
#include "script.h"

namespace tideline::cli {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

constexpr auto kGlance = 100ms;
constexpr auto kPatience = 60s;
constexpr std::int64_t kMostRowsShown = 20;

/// Ends the lesson early.
struct LessonEnded : std::exception {
    explicit LessonEnded(int status) : status(status) {}
    explicit LessonEnded(Inbox::Stop stop) : status(stop == Inbox::Stop::Interrupted ? 128 + SIGINT : 0) {}

    int status;
};

/// Line by line, so that a lesson cannot send the terminal commands.
void say(std::string_view text, std::string_view indent = "") {
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        write_output(fmt::format("{}{}\n", line.empty() ? "" : indent, printable(line)));
    }
    flush_output();
}

std::string first_word(std::string_view statement) {
    std::string word(statement.substr(0, api::split_tokens(statement).front().length));
    std::ranges::transform(word, word.begin(), [](unsigned char letter) { return std::toupper(letter); });
    return word;
}

class Player {
public:
    Player(const lessons::Lesson& lesson, const PlaySettings& settings)
        : settings_(settings),
          asks_first_(!lesson.is_built_in),
          stage_(lesson),
          inbox_(settings.time_limit) {}

    void play(const lessons::Step& step) {
        say(step.text.empty() ? "" : step.text + "\n\n");
        const Script script{step.title, stage_.fill_in(step.action.sql, settings_.chosen)};
        say(script.text + "\n", "    ");
        if (asks_first_ && waits_for_enter()) {
            if (!step.check.sql.empty()) say("It is checked with:");
            if (!step.check.sql.empty()) say(stage_.fill_in(step.check.sql, settings_.chosen) + "\n", "    ");
            await_enter("Press Enter to run this, or Ctrl-C to leave.");
        }
        const std::string failure = step.action.is_upstream ? run_upstream(script) : run(script);
        if (failure.empty() == step.action.is_refused)
            fail(failure.empty() ? "that should have been refused\n" : failure);
        say(failure);
        if (!step.watch.empty()) say("\nWatch: " + step.watch);
        if (!step.check.sql.empty()) confirm(step);
        linger();
        say(live_.start_afresh());
    }

private:
    [[noreturn]] static void fail(const std::string& message) {
        std::cerr << message;
        throw LessonEnded(1);
    }

    // These two give the description of a failure, if there is one.

    std::string run_upstream(const Script& script) const {
        const lessons::Answer answer = stage_.run_upstream(script.text);
        if (answer.error.empty()) say(lessons::to_text(answer));
        return answer.error;
    }

    std::string run(const Script& script) {
        for (const api::TextSpan span : api::split_statements(script.text)) {
            const std::string statement = script.text.substr(span.offset, span.length);
            const std::string word = first_word(statement);
            if (word == "SUBSCRIBE" || word == "TAIL") {
                auto session = engine_->connect();
                for (const std::string& setting : session_settings_)
                    session->execute(setting, [](const api::Event&) {});
                live_.subscribe(std::move(session), statement, inbox_.sender());
            } else {
                session_->execute(statement, inbox_.sender());
            }
            if (const auto failure = print_outcome()) return describe_failure(script, span, *failure);
            if (word == "SET" || word == "RESET") session_settings_.push_back(statement);
        }
        return {};
    }

    std::optional<api::Failure> print_outcome() {
        ResultPrinter printer(make_table_writer, kMostRowsShown);
        while (true) {
            const auto next = inbox_.next(false);
            if (const auto* stop = std::get_if<Inbox::Stop>(&next)) throw LessonEnded(*stop);
            const auto& event = std::get<api::Event>(next);
            if (const auto* failure = std::get_if<api::Failure>(&event)) return *failure;
            if (const auto* notice = std::get_if<api::Notice>(&event)) say("notice: " + notice->message);
            printer.print(event);
            if (!std::holds_alternative<api::Done>(event)) continue;
            if (printer.rows() > kMostRowsShown)
                say(fmt::format("and {} more", printer.rows() - kMostRowsShown));
            return {};
        }
    }

    void confirm(const lessons::Step& step) {
        lessons::Script check = step.check;
        check.sql = stage_.fill_in(check.sql, settings_.chosen);
        for (const auto deadline = Steady::now() + kPatience;; std::this_thread::sleep_for(kGlance)) {
            const lessons::Verdict verdict = stage_.check(*engine_, check);
            glance();
            if (verdict.holds) return say("Checked: " + step.claim);
            if (Steady::now() > deadline)
                fail(fmt::format("not confirmed: {} {}\n", printable(step.claim),
                                 printable(verdict.obstacle)));
        }
    }

    void glance() {
        say(live_.take());
        if (const auto stop = inbox_.stop()) throw LessonEnded(*stop);
    }

    bool waits_for_enter() const { return !settings_.pause && isatty(STDIN_FILENO) != 0; }

    void linger() {
        if (waits_for_enter()) return await_enter("Press Enter to go on.");
        for (const auto end = Steady::now() + settings_.pause.value_or(1s); Steady::now() < end; glance())
            std::this_thread::sleep_for(kGlance);
    }

    void await_enter(const std::string& prompt) {
        say(prompt);
        for (pollfd keyboard{STDIN_FILENO, POLLIN, 0}; poll(&keyboard, 1, kGlance.count()) <= 0;) glance();
        std::string line;
        std::getline(std::cin, line);
    }

    const PlaySettings& settings_;
    bool asks_first_;
    lessons::Stage stage_;
    Inbox inbox_;
    std::unique_ptr<api::Engine> engine_ = api::Engine::start();
    std::unique_ptr<api::Session> session_ = engine_->connect();
    std::vector<std::string> session_settings_;  ///< The SET and RESET statements so far, for subscriptions.
    LiveChanges live_;
};

}  // namespace

int play_lesson(const lessons::Lesson& lesson, const PlaySettings& settings) try {
    say(fmt::format("# {}\n\n{}", lesson.title, lesson.summary));
    Player player(lesson, settings);
    for (std::size_t step = 0; step < lesson.steps.size(); ++step) {
        say(fmt::format("\n## {} of {}: {}\n\n", step + 1, lesson.steps.size(), lesson.steps[step].title));
        player.play(lesson.steps[step]);
    }
    return 0;
} catch (const LessonEnded& ended) {
    return ended.status;
}

}  // namespace tideline::cli
