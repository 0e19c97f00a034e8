#pragma once

#include "output/row_writer.h"

namespace tideline::cli {

/// Aligns cells under a header. Its columns widen to fit what it has measured, and never narrow.
class TableLayout {
public:
    using Texts = std::vector<std::string>;

    explicit TableLayout(const Columns& columns);

    /// The cells as they will be shown.
    Texts measure(const Cells& row);

    // These have no line end.
    std::string header() const { return line(names_); }
    std::string rule() const;
    std::string line(const Texts& texts) const;

private:
    Columns columns_;
    std::vector<std::size_t> widths_;
    Texts names_;
};

}  // namespace tideline::cli
