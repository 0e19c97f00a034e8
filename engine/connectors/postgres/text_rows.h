// Rows in the text that PostgreSQL sends and takes.
#pragma once

#include <optional>

#include "core/rows/batch.h"

namespace tideline::connectors::postgres {

/// Nothing for NULL.
using Cells = std::vector<std::optional<std::string_view>>;

/// Splits a line of COPY's text format. The cells point into `line` or `scratch`.
void split_copy_line(std::string_view line, std::string& scratch, Cells& cells);
void append_copy_line(const Schema& columns, const Block& block, std::size_t row, std::string& out);

/// Gathers one table's updates. A row that Tideline cannot hold becomes an error, which its removal retracts.
class TableUpdates {
public:
    TableUpdates(std::string table, Schema columns)
        : table_(std::move(table)), columns_(std::move(columns)), rows_(types_of(columns_)) {}

    void add(const Cells& cells, Diff diff);
    void add_error(const Error& error) { errors_.add(error, 1); }
    Delta take() { return {0, rows_.take(), std::exchange(errors_, {})}; }

private:
    std::string table_;
    Schema columns_;
    BlockWriter rows_;
    ErrorCounts errors_;
};

}  // namespace tideline::connectors::postgres
