// The data of COPY FROM to rows, as it arrives in pieces of any size.
//
// This keeps to PostgreSQL's dialect, where a quote may open in the middle of a field and spaces are
// always data. The tokenizer of CSV sources is made for files from anywhere, and reads both otherwise.
#pragma once

#include "adapter/copy/format.h"
#include "core/error.h"
#include "core/rows/block.h"
#include "core/system/memory_budget.h"
#include "core/values/times/local_zone.h"

namespace tideline::adapter {

class CopyDecoder {
public:
    /// `columns` are those that the statement fills.
    CopyDecoder(const sql::ast::CopyFrom& statement, const Schema& columns, const MemoryBudget& budget,
                const TimeZone* time_zone);

    /// Both throw at the first bad line, with its number and the column in the error's detail.
    void append(std::string_view data);
    Blocks finish();

private:
    struct Cell {
        std::string_view text;
        bool quoted = false;
        bool spells_null = false;
    };

    bool take_plain_line(std::string_view& data);
    void gather_line(std::string_view& data);
    void check_line_end(bool has_line_feed);
    /// A plain one has no quote or escape.
    void end_line(std::string_view line, bool is_plain);
    void take_line(std::string_view line, bool is_plain);
    void read_plain_cell(std::string_view& rest, Cell& cell) const;
    Cell read_text_cell(std::string_view& rest, std::string& text) const;
    Cell read_csv_cell(std::string_view& rest, std::string& text) const;
    void check_header() const;
    void push_row();

    CopyFormat format_;
    std::string table_;
    Schema columns_;
    BlockWriter rows_;
    GrowingWrite growth_;
    const TimeZone* time_zone_;
    bool has_end_marker_;  ///< In a file of CSV, a line of `\.` is data.

    std::string line_;
    std::size_t line_number_ = 1;
    std::size_t quoted_lines_ = 0;
    bool in_quotes_ = false;
    bool after_escape_ = false;
    bool after_carriage_return_ = false;
    std::optional<bool> has_line_feeds_;  ///< As the first line ended.
    bool ended_ = false;                  ///< By a line of `\.`
    std::vector<Cell> cells_;
    std::vector<std::string>
        unescaped_;                  ///< For each column, what its cell stands for, unless the line is plain.
    const Field* column_ = nullptr;  ///< The one being parsed.
};

}  // namespace tideline::adapter
