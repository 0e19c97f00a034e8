// Waits for a file that is being written afresh, so that no passing state is taken for its contents.
#pragma once

#include <chrono>
#include <stop_token>
#include <string>

namespace tideline::connectors {

enum class SaveOutcome : std::uint8_t {
    Saved,    ///< It was closed, and has been left alone for a moment.
    Emptied,  ///< The same, but with nothing in it for as long as `empty_for`.
    Busy,     ///< It is still being written after some seconds, as a log is, or is gone.
};

SaveOutcome await_save(const std::string& path, std::chrono::milliseconds empty_for,
                       const std::stop_token& stop);

}  // namespace tideline::connectors
