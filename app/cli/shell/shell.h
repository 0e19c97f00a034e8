#pragma once

#include <string>

namespace tideline::cli {

/// Reads statements from the terminal and runs them, until the user leaves.
void run_shell(const std::string& workspace);

}  // namespace tideline::cli
