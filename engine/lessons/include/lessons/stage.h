// What a lesson is played on, besides an engine: a scratch folder, the learner's choices, and a PostgreSQL
// server if it needs one.
#pragma once

#include <map>
#include <optional>

#include "lessons/lesson.h"
#include "lessons/scratch_server.h"
#include "tideline/tideline.h"

namespace tideline::lessons {

struct Verdict {
    bool holds = false;
    std::string obstacle{};  ///< Why the check could not be made, if it could not.
};

class Stage {
public:
    /// Waits for the server, and throws std::runtime_error if that cannot start.
    explicit Stage(const Lesson& lesson);

    /// With each `{{name}}` replaced. A choice that is not in `chosen` has its first value.
    std::string fill_in(std::string sql, const std::map<std::string, std::string>& chosen) const;
    Answer run_upstream(const std::string& sql) const { return server_->run(sql); }

    /// On a connection of its own. It waits a few seconds at most.
    Verdict check(api::Engine& engine, const Script& script) const;

private:
    std::optional<ScratchServer> server_;
    ScopedProcess folder_{"scratch-folder.sh"};
    std::map<std::string, std::string> values_;
};

/// In aligned columns.
std::string to_text(const Answer& answer);

}  // namespace tideline::lessons
