// For a program that loads a dump: how to know one, and how to report what was refused.
#pragma once

#include "tideline/tideline.h"

namespace tideline::api {

/// Whether a file that starts like this was written by pg_dump or pg_dumpall, in any format.
bool is_dump(std::string_view start);
/// What to do with an archive or a compressed file, which holds no SQL that can be run. Empty for any other.
std::string advice_on_archive(std::string_view start);

struct ScriptStatement {
    TextSpan span;
    std::size_t line = 1;  ///< That it starts on.
};

std::vector<ScriptStatement> list_statements(std::string_view script);
/// The start of a statement, on one line and without its secrets.
std::string opening_of(std::string_view statement);

/// The statements that failed, in a script that went on after them.
class Refusals {
public:
    /// One that failed only because its transaction had is counted, but not listed.
    void add(std::string_view script, const ScriptStatement& statement, const Failure& failure);

    std::size_t count() const { return count_; }
    /// Each one's line and opening, with its reason indented beneath.
    const std::string& text() const { return text_; }

private:
    std::size_t count_ = 0;
    std::string text_;
};

}  // namespace tideline::api
