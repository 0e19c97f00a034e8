// How a subcommand is told which workspace to open, and what it may touch outside.
#pragma once

#include "tideline/tideline.h"

namespace tideline::cli {

struct WorkspaceOptions {
    std::string path;  ///< Empty for a database in memory.
    api::Consent consent = api::Consent::Require;
};

std::unique_ptr<api::Engine> open_engine(const WorkspaceOptions& workspace);

/// For standard error: why a workspace could not be opened.
std::string describe_refusal(const api::Failure& failure);

}  // namespace tideline::cli
