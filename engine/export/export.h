// Definitions in other SQL dialects. What a target cannot express is left out, and what it might answer
// differently is written with a caution; either way it is reported.
#pragma once

#include "sql/environment.h"

namespace tideline::exporting {

struct File {
    std::string name;  ///< A relative path.
    std::string contents;
};

struct Problem {
    bool operator==(const Problem&) const = default;

    std::string object;
    std::string construct;
    std::string explanation;
    bool is_left_out = false;
};

struct Result {
    std::vector<File> files;
    std::vector<Problem> problems;
};

std::vector<std::string> dialect_names();

/// The chosen objects with all that they depend on; with none chosen, everything.
/// Throws if there is no such dialect.
Result export_objects(const sql::Environment& environment, const std::string& dialect,
                      std::span<const ObjectId> chosen);

}  // namespace tideline::exporting
