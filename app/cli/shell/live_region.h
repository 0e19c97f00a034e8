#pragma once

#include <termios.h>

#include <string>
#include <vector>

namespace tideline::cli {

/// The last lines of the terminal, drawn over and over. What was drawn last stays when this goes.
class LiveRegion {
public:
    LiveRegion();
    LiveRegion(const LiveRegion&) = delete;
    LiveRegion& operator=(const LiveRegion&) = delete;
    ~LiveRegion();

    /// No line may be wider than the screen, and there must be fewer than it has.
    void draw(std::vector<std::string> lines);

private:
    termios saved_{};
    std::vector<std::string> drawn_;
};

}  // namespace tideline::cli
