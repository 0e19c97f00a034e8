// The binary format of COPY: a signature, each row as its count of fields and their binary forms, and a
// trailer.
#pragma once

#include "adapter/row_queue.h"
#include "core/rows/block.h"
#include "core/system/memory_budget.h"
#include "sql/ast/statement.h"
#include "wire/messages/message.h"

namespace tideline::wire {

/// Whether the options ask for this format, and for nothing that only the others have.
bool is_binary_copy(const sql::ast::Options& options);

// Each of these writes one CopyData message. Clients expect the header to be part of the first.
void write_copy_row(Writer& out, const adapter::RowQueue& rows, bool is_first);
void write_copy_trailer(Writer& out, bool is_first);

class BinaryCopyDecoder {
public:
    BinaryCopyDecoder(const sql::ast::CopyFrom& statement, const Schema& columns, const MemoryBudget& budget)
        : table_(statement.table.name), columns_(columns), rows_(types_of(columns)), growth_(budget) {}

    /// The data may come in pieces of any size.
    void append(std::string_view data);
    Blocks finish();

private:
    /// Each gives the bytes that it took, or nothing until all that it needs is there.
    std::optional<std::size_t> take_header(std::string_view data);
    std::optional<std::size_t> take_row(std::string_view data);
    void push_row(const std::vector<std::optional<std::string_view>>& fields);

    std::string table_;
    Schema columns_;
    BlockWriter rows_;
    GrowingWrite growth_;
    std::string unread_;
    std::size_t row_number_ = 0;  ///< From 1, once the header has been read.
    bool has_ended_ = false;
};

}  // namespace tideline::wire
