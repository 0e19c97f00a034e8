#include "workspace_options.h"

#include <sstream>

#include "output/terminal_text.h"

namespace tideline::cli {

std::unique_ptr<api::Engine> open_engine(const WorkspaceOptions& workspace) {
    return workspace.path.empty() ? api::Engine::start()
                                  : api::Engine::open(workspace.path, workspace.consent);
}

std::string describe_refusal(const api::Failure& failure) {
    constexpr std::string_view kInsufficientPrivilege = "42501";
    std::string text = failure.message + '\n';
    std::istringstream detail(failure.detail);
    for (std::string line; std::getline(detail, line);) text += "  " + line + '\n';
    if (!failure.hint.empty()) {
        text += "hint: " + failure.hint + '\n';
    } else if (failure.sqlstate == kInsufficientPrivilege) {
        text += "hint: Give --trust to allow all of that from now on, or --offline to open it without.\n";
    }
    return printable_lines(text);
}

}  // namespace tideline::cli
