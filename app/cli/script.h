// A script, and how to point at a place in it.
#pragma once

#include <string>

#include "tideline/tideline.h"

namespace tideline::cli {

struct Script {
    std::string name;  ///< What error messages call it. Empty for what has just been typed.
    std::string text;
};

/// Reads a file, or standard input for "-".
Script read_script(const std::string& path);
/// A folder stands for the files that end in `.sql` within it, at any depth, in the order of their paths.
std::vector<Script> read_scripts(const std::vector<std::string>& paths);

/// Describes a statement's failure as a compiler would: the place, its line, and a caret under it.
std::string describe_failure(const Script& script, api::TextSpan statement, const api::Failure& failure);

}  // namespace tideline::cli
