#include "options.h"

#include <CLI/CLI.hpp>

#include "lessons/lesson.h"
#include "tideline/tideline.h"

namespace tideline::desktop {

std::variant<Options, int> parse_options(int argc, char** argv) {
    Options options;
    CLI::App app("A desktop workbench for streaming SQL.", "tideline");
    app.set_version_flag("--version", "tideline " + std::string(api::version()));
    app.add_option("files", options.files,
                   "A workspace, SQL scripts to open, or data files to write a source for");
    app.add_option("--demo", options.demo,
                   "Start a lesson: a Markdown file, or one of " +
                       CLI::detail::join(lessons::built_in_lessons(), ", "))
        ->type_name("NAME")
        ->check([](const std::string& name) -> std::string {
            try {
                lessons::load_lesson(name);
                return {};
            } catch (const std::runtime_error& error) {
                return error.what();
            }
        });
    app.add_option("--screenshot", options.screenshot, "Save the window as a picture, and exit")
        ->type_name("OUT.png");
    try {
        app.parse(argc, argv);
        const auto is_workspace = [](const std::string& file) {
            return CLI::detail::to_lower(file).ends_with(".tideline");
        };
        if (const auto named = std::ranges::find_if(options.files, is_workspace);
            named != options.files.end())
            options.workspace = *named;
        if (std::erase_if(options.files, is_workspace) > 1)
            throw CLI::ValidationError("files", "give at most one workspace");
        if (!options.workspace.empty() && !options.demo.empty())
            throw CLI::ValidationError("--demo", "a lesson has a scratch workspace of its own");
        return options;
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
}

}  // namespace tideline::desktop
