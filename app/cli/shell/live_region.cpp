#include "shell/live_region.h"

#include <fmt/format.h>
#include <unistd.h>

#include "output/standard_output.h"

namespace tideline::cli {

LiveRegion::LiveRegion() {
    // An echoed key would move the cursor that each drawing starts from.
    tcgetattr(STDIN_FILENO, &saved_);
    termios quiet = saved_;
    quiet.c_lflag &= ~ECHO;
    tcsetattr(STDIN_FILENO, TCSANOW, &quiet);
}

LiveRegion::~LiveRegion() {
    tcsetattr(STDIN_FILENO, TCSANOW, &saved_);
}

void LiveRegion::draw(std::vector<std::string> lines) {
    if (lines == drawn_) return;
    // Writing over the old lines, and erasing only what is left of them, does not flicker.
    std::string frame = drawn_.empty() ? "" : fmt::format("\x1B[{}A", drawn_.size());
    for (const std::string& line : lines) frame += fmt::format("\r{}\x1B[K\n", line);
    write_output(frame + "\x1B[J");
    flush_output();
    drawn_ = std::move(lines);
}

}  // namespace tideline::cli
