// Splits CSV into records as it arrives, in pieces of any size. Lines end with LF, CR LF or CR.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "connectors/record.h"

namespace tideline::connectors {

struct CsvField {
    /// Without the spaces around it, unless quotes protect them.
    std::string_view trimmed() const {
        std::string_view rest = text;
        if (quoted) return rest;
        while (!rest.empty() && (rest.front() == ' ' || rest.front() == '\t')) rest.remove_prefix(1);
        while (!rest.empty() && (rest.back() == ' ' || rest.back() == '\t')) rest.remove_suffix(1);
        return rest;
    }

    std::string_view text;
    bool quoted = false;
};

/// Borrows from its tokenizer, until that is next used.
struct CsvRecord {
    bool blank() const;

    std::string_view text;
    std::vector<CsvField> fields;
    std::size_t line = 0;      ///< Where it starts, from 1.
    std::string_view problem;  ///< Empty if it is well formed.
};

class CsvTokenizer {
public:
    /// With `has_escapes`, a backslash takes the meaning from the character after it.
    explicit CsvTokenizer(char delimiter, bool has_escapes = false, std::string comment = {})
        : delimiter_(delimiter), has_escapes_(has_escapes), comment_(std::move(comment)) {}

    /// `last` says that no more will come, so that the final line needs no line end.
    void append(std::string_view text, bool last);
    /// Null until a whole record has arrived. Throws past kMaxRecordBytes, as no later one could be trusted.
    const CsvRecord* next();
    bool has_partial_record() const { return start_ < input_.size(); }
    std::size_t pending_bytes() const { return input_.size() - start_; }

private:
    bool pass_to_record();
    bool scan_record();
    bool scan_quoted_field();
    void scan_escaped_field();
    void take_escape();
    void skip_padding();
    void skip_to_end_of_field();
    bool is_valid_text();

    char delimiter_;
    bool has_escapes_;
    std::string comment_;
    std::string input_;
    bool last_ = false;
    bool after_carriage_return_ = false;
    bool awaiting_quote_ = false;  ///< Spares a long quoted field from being scanned once for each piece.
    std::size_t start_ = 0;        ///< Of the next record.
    std::size_t at_ = 0;
    std::size_t valid_until_ = 0;
    std::size_t line_ = 1;
    std::size_t quoted_lines_ = 0;
    std::string unquoted_;  ///< Reserved ahead, so that fields can point into it.
    CsvRecord record_;
};

}  // namespace tideline::connectors
