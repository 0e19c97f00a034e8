// A PostgreSQL server for trying things out. It listens only on a socket in a private folder, and goes when
// this does, or when the program ends in any way.
#pragma once

#include <string>
#include <vector>

#include "lessons/scoped_process.h"

namespace tideline::lessons {

/// The last result of a script, as text.
struct Answer {
    std::string error;  ///< Empty if it succeeded.
    std::vector<std::string> columns{};
    std::vector<std::vector<std::string>> rows{};
};

/// Each call waits for the server. Making one throws std::runtime_error if it cannot start.
class ScratchServer {
public:
    const std::string& conninfo() const { return process_.value(); }
    /// A statement at a time, up to the first that fails, on a connection of its own.
    Answer run(const std::string& script) const;

private:
    ScopedProcess process_{"scratch-postgres.sh"};
};

}  // namespace tideline::lessons
