// `tideline-cli demo`: plays a lesson.
#include "commands.h"
#include "lesson_player.h"

namespace tideline::cli {

namespace {

struct DemoOptions {
    std::string name;
    std::vector<std::string> choices;
    std::optional<double> pause, seconds;
};

std::optional<std::chrono::milliseconds> as_duration(std::optional<double> seconds) {
    if (!seconds) return {};
    return std::chrono::milliseconds(static_cast<std::int64_t>(*seconds * 1000));
}

int run_demo(const DemoOptions& options) {
    lessons::Lesson lesson;
    try {
        lesson = lessons::load_lesson(options.name);
    } catch (const std::runtime_error& error) {
        throw CLI::ValidationError("lesson", error.what());
    }
    PlaySettings settings{.pause = as_duration(options.pause), .time_limit = as_duration(options.seconds)};
    for (const std::string& choice : options.choices) {
        const std::string name = choice.substr(0, choice.find('='));
        if (name == choice || std::ranges::count(lesson.choices, name, &lessons::Choice::name) == 0)
            throw CLI::ValidationError("--choose", "expected NAME=VALUE, for one of the lesson's choices");
        settings.chosen[name] = choice.substr(name.size() + 1);
    }
    return play_lesson(lesson, settings);
}

}  // namespace

void add_demo_command(CLI::App& app) {
    const auto options = std::make_shared<DemoOptions>();
    CLI::App* command = app.add_subcommand("demo", "Play a lesson, and check each step");
    command
        ->add_option("lesson", options->name,
                     "A Markdown file, or one of: " + CLI::detail::join(lessons::built_in_lessons(), ", "))
        ->required();
    command->add_option("--choose", options->choices, "Make one of the lesson's choices")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    const CLI::Validator in_seconds = CLI::Range(0.0, 1e6).description("");
    command
        ->add_option("--pause", options->pause,
                     "Seconds to watch each step. By default, until Enter in a terminal, or else 1")
        ->check(in_seconds);
    command->add_option("--seconds", options->seconds, "Stop after this long")->check(in_seconds);
    command->footer(
        "It runs in memory, and exits with 1 if a step's check does not hold.\n\n"
        "Example:\n"
        "  tideline-cli demo updates");
    command->callback([options] {
        if (const int status = run_demo(*options)) throw CLI::RuntimeError(status);
    });
}

}  // namespace tideline::cli
