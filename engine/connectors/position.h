// A source's position as text: a run of numbers and strings, read back in the order written.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tideline::connectors {

class PositionWriter {
public:
    PositionWriter& number(std::uint64_t value);
    PositionWriter& text(std::string_view value);
    /// Starts a part whose layout has changed since it was first saved.
    PositionWriter& version(std::uint64_t value);
    std::string finish() { return std::move(written_); }

private:
    std::string written_;
};

/// Throws if the position is damaged.
class PositionReader {
public:
    explicit PositionReader(std::string_view position) : rest_(position) {}

    /// Zero if the writer gave none here.
    std::uint64_t version();
    std::uint64_t number();
    std::string text();
    /// Whether all has been read. A position from an earlier format may end sooner.
    bool at_end() const { return rest_.empty(); }

private:
    std::string_view rest_;
};

}  // namespace tideline::connectors
