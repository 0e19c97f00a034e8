// Rows to the lines of COPY TO.
#pragma once

#include "adapter/copy/format.h"
#include "adapter/row_queue.h"

namespace tideline::adapter {

class CopyEncoder {
public:
    CopyEncoder(const sql::ast::Options& options, const Schema& columns)
        : format_(options, CopyDirection::To, columns), columns_(columns) {}

    /// Empty unless the options ask for one.
    std::string header() const;
    /// Appends the line for the queue's first row.
    void encode(const RowQueue& rows, std::string& out) const;

private:
    void append_field(std::string_view text, bool force_quote, std::string& out) const;

    CopyFormat format_;
    Schema columns_;
};

}  // namespace tideline::adapter
