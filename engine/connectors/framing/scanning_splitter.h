// The text that a splitter has been given, and has yet to give out as records.
#pragma once

#include "connectors/framing/splitter.h"

namespace tideline::connectors {

class ScanningSplitter : public Splitter {
public:
    void append(std::string_view text, bool is_last) final {
        at -= start;
        input.erase(0, std::exchange(start, 0));
        input += text;
        last = is_last;
    }
    std::size_t pending_bytes() const final { return input.size() - start; }

protected:
    std::string input;
    std::size_t start = 0;  ///< Of the next record.
    std::size_t at = 0;     ///< How far that is known to go.
    bool last = false;
};

}  // namespace tideline::connectors
