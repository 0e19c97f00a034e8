// Showing a statement's outcome to someone at a terminal.
#pragma once

#include "output/row_writer.h"
#include "running_statement.h"

namespace tideline::cli {

struct DisplaySettings {
    Format format = make_table_writer;
    std::int64_t most_rows = 1000;  ///< Zero for all.
    bool shows_timing = true;
    bool redraws = true;  ///< Otherwise a subscription prints a line for each change.
};

/// Shows its rows and how it ended, unless that was a failure, and returns its last event.
/// Ctrl-C cancels it.
api::Event display(RunningStatement& running, const DisplaySettings& settings);

}  // namespace tideline::cli
