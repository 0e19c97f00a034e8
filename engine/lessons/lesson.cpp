#include "lessons/lesson.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "resources.h"

namespace tideline::lessons {
namespace {

constexpr std::size_t kLargestLesson = std::size_t{1} << 20;
constexpr std::size_t kLargestFigure = std::size_t{8} << 20;

std::string_view resource_named(const std::string& name) {
    for (const auto& [path, text] : resources()) {
        if (path == name) return text;
    }
    return {};
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

bool take(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

/// Takes the separator too.
std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    return part;
}

class LessonReader {
public:
    LessonReader(std::string_view markdown, const std::string& origin) : rest_(markdown), origin_(origin) {}

    Lesson read() && {
        take(rest_, "\xEF\xBB\xBF");
        while (!rest_.empty()) read_line(next_line());
        finish_step();
        if (lesson_.steps.empty())
            throw mistake(line_, R"(a lesson needs at least one step, which starts with "## ")");
        lesson_.summary = std::string(trimmed(lesson_.summary));
        return std::move(lesson_);
    }

private:
    std::runtime_error mistake(std::size_t line, std::string_view message) const {
        return std::runtime_error(fmt::format("{}:{}: {}", origin_, std::max<std::size_t>(line, 1), message));
    }

    std::string_view next_line() {
        ++line_;
        std::string_view line = take_until(rest_, '\n');
        if (line.ends_with('\r')) line.remove_suffix(1);
        if (line.find_first_of(std::string_view("\0\r", 2)) != std::string_view::npos)
            throw mistake(line_, "a lesson must be UTF-8 text, with Unix or Windows line ends");
        return line;
    }

    void read_line(std::string_view line) {
        const bool was_watching = std::exchange(is_watching_, false);
        if (lesson_.title.empty()) {
            if (!take(line, "# ") && !trimmed(line).empty())
                throw mistake(line_, R"(a lesson starts with "# " and its title)");
            lesson_.title = trimmed(line);
        } else if (take(line, "## ")) {
            finish_step();
            step_line_ = line_;
            lesson_.steps.push_back({std::string(trimmed(line))});
        } else if (take(line, "> Choose ")) {
            read_choice(line);
        } else if (lesson_.steps.empty()) {
            if (line.starts_with("```sql")) throw mistake(line_, "SQL belongs in a step");
            lesson_.summary.append(line) += '\n';
        } else if (take(line, "```sql")) {
            read_script(line);
        } else if (take(line, "> Watch:") || (was_watching && take(line, ">"))) {
            lesson_.steps.back().watch += line;
            is_watching_ = true;
        } else {
            lesson_.steps.back().text.append(line) += '\n';
        }
    }

    void read_choice(std::string_view line) {
        Choice& choice = lesson_.choices.emplace_back(Choice{std::string(trimmed(take_until(line, ':')))});
        while (!line.empty()) choice.values.emplace_back(trimmed(take_until(line, ',')));
        if (choice.name.empty() || choice.values.empty())
            throw mistake(line_, R"(a choice is written "> Choose name: first, second")");
    }

    void read_script(std::string_view words) {
        const std::size_t opening = line_;
        Script script;
        bool is_check = false;
        while (!trimmed(words).empty()) {
            const std::string_view word = take_until(words, ' ');
            is_check |= word == "check";
            script.is_upstream |= word == "upstream";
            script.is_refused |= word == "refused";
            if (!word.empty() && word != "check" && word != "upstream" && word != "refused")
                throw mistake(line_, fmt::format(R"("{}" is not check, upstream or refused)", word));
        }
        for (std::string_view line = next_line(); trimmed(line) != "```"; line = next_line()) {
            if (rest_.empty()) throw mistake(opening, "this block of SQL never ends");
            script.sql.append(line) += '\n';
        }
        check_names(script.sql, opening);

        Step& step = lesson_.steps.back();
        Script& place = is_check ? step.check : step.action;
        if (!place.sql.empty())
            throw mistake(opening, "a step has one block of SQL to run, and one to check");
        if (std::string_view sql = script.sql; is_check) {
            if (!take(sql, "--"))
                throw mistake(opening + 1, "a check starts with a comment that says what it confirms");
            step.claim = trimmed(take_until(sql, '\n'));
        }
        place = std::move(script);
    }

    void check_names(std::string_view sql, std::size_t line) const {
        for (std::size_t at = sql.find("{{"); at != std::string_view::npos; at = sql.find("{{", at + 2)) {
            const std::string_view name = sql.substr(at + 2, sql.find("}}", at) - at - 2);
            const bool is_word = !name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") ==
                                                      std::string_view::npos;
            if (is_word && name != "folder" && name != "postgres" &&
                std::ranges::count(lesson_.choices, name, &Choice::name) == 0)
                throw mistake(line, fmt::format("no choice is named {}", name));
        }
    }

    void finish_step() {
        if (lesson_.steps.empty()) return;
        Step& step = lesson_.steps.back();
        if (step.title.empty()) throw mistake(step_line_, "a step needs a title");
        step.text = std::string(trimmed(step.text));
        step.watch = std::string(trimmed(step.watch));
    }

    std::string_view rest_;
    const std::string& origin_;
    std::size_t line_ = 0, step_line_ = 0;
    bool is_watching_ = false;
    Lesson lesson_;
};

/// "resources/lessons/01-updates.md" is named "updates".
std::string lesson_name(const std::filesystem::path& resource) {
    return resource.parent_path() == "lessons" ? resource.stem().string().substr(3) : "";
}

}  // namespace

bool Lesson::needs_postgres() const {
    return std::ranges::any_of(steps, [](const Step& step) {
        return step.action.is_upstream || step.check.is_upstream ||
               step.action.sql.find("{{postgres}}") != std::string::npos;
    });
}

Lesson parse_lesson(std::string_view markdown, const std::string& origin) {
    return LessonReader(markdown, origin).read();
}

std::vector<std::string> built_in_lessons() {
    std::vector<std::string> names;
    for (const auto& [path, text] : resources()) {
        if (std::string name = lesson_name(path); !name.empty()) names.push_back(std::move(name));
    }
    return names;
}

Lesson load_lesson(const std::string& name) {
    for (const auto& [path, text] : resources()) {
        if (name.empty() || lesson_name(path) != name) continue;
        Lesson lesson = parse_lesson(text, path);
        lesson.is_built_in = true;
        return lesson;
    }
    std::error_code missing;
    std::ifstream file;
    if (std::filesystem::is_regular_file(name, missing)) file.open(name, std::ios::binary);
    if (!file.is_open())
        throw std::runtime_error(fmt::format("{} is not a file that can be read, nor one of the lessons: {}",
                                             name, fmt::join(built_in_lessons(), ", ")));
    if (std::filesystem::file_size(name) > kLargestLesson)
        throw std::runtime_error(name + " is too large for a lesson, at over 1 MiB");
    Lesson lesson = parse_lesson(std::string(std::istreambuf_iterator<char>(file), {}), name);
    lesson.folder = std::filesystem::canonical(name).parent_path();
    return lesson;
}

std::string read_figure(const Lesson& lesson, const std::string& name) {
    if (lesson.is_built_in) return std::string(resource_named("lessons/" + name));
    std::error_code missing;
    const std::filesystem::path path =
        std::filesystem::canonical(std::filesystem::path(lesson.folder) / name, missing);
    if (missing || !path.string().starts_with(lesson.folder + '/') ||
        !std::filesystem::is_regular_file(path, missing) ||
        std::filesystem::file_size(path, missing) > kLargestFigure)
        return {};
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

std::string_view lesson_template() {
    return resource_named("lesson-template.md");
}

}  // namespace tideline::lessons
