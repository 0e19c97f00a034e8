// A guided demo, as read from its Markdown. docs/lessons.md gives the format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tideline::lessons {

struct Script {
    std::string sql;
    bool is_upstream = false;  ///< It runs in the scratch PostgreSQL, and not in Tideline.
    bool is_refused = false;   ///< Its last statement is meant to fail.
};

struct Step {
    std::string title;
    std::string text;  ///< Markdown, as is `watch`.
    Script action;
    std::string watch;
    std::string claim;  ///< What `check` confirms, in words.
    Script check;       ///< Its last statement gives true once the claim holds.
};

/// A value that the learner picks, and that SQL names as `{{name}}`.
struct Choice {
    std::string name;
    std::vector<std::string> values;  ///< The first is the default.
};

struct Lesson {
    bool needs_postgres() const;

    std::string title;
    std::string summary;
    std::vector<Choice> choices;
    std::vector<Step> steps;
    bool is_built_in = false;  ///< Otherwise anyone may have written it, and it runs nothing unasked.
    std::string folder;        ///< That its file is in.
};

/// Throws std::runtime_error, with `origin` and the line.
Lesson parse_lesson(std::string_view markdown, const std::string& origin);
/// One that is built in, by its name, or else a file.
Lesson load_lesson(const std::string& name);
/// In the order in which to take them.
std::vector<std::string> built_in_lessons();

/// The bytes of a picture that the lesson's text names. Empty unless it is in the lesson's folder or below,
/// and at most 8 MiB.
std::string read_figure(const Lesson& lesson, const std::string& name);

/// A short lesson that uses every part of the format, to start a new one from.
std::string_view lesson_template();

}  // namespace tideline::lessons
