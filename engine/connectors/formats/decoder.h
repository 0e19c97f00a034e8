// Turns a key or a value into typed columns.
#pragma once

#include <stop_token>

#include "connectors/formats/local_spelling.h"
#include "connectors/record.h"

namespace tideline::connectors {

class Decoder {
public:
    explicit Decoder(SourceColumns columns) : columns_(std::move(columns)) {}
    virtual ~Decoder() = default;

    const SourceColumns& columns() const { return columns_; }
    /// Adds a value to each of `out`. If it throws, it may have added to some.
    virtual void decode(const Record& record, std::span<Column> out) = 0;

    /// Ends any wait for a service that decoding depends on.
    std::stop_token stop;

protected:
    /// Calls `fill(i)` for each column, and has an error name the one that it came from.
    template <class Fill>
    void for_each_column(Fill fill) const {
        std::size_t i = 0;
        try {
            for (; i < columns_.size(); ++i) fill(i);
        } catch (const Error& error) {
            throw in_column(i, error);
        }
    }
    void push_null(std::size_t column, Column& out) const;

    Error in_column(std::size_t column, const Error& cause) const;

private:
    SourceColumns columns_;
};

/// `trim` drops the spaces around unquoted text. Other types never keep them.
std::unique_ptr<Decoder> make_csv_decoder(SourceColumns columns, char delimiter, bool has_escapes, bool trim,
                                          LocalSpelling spelling);
/// TEXT and BYTES: the whole record is one value.
std::unique_ptr<Decoder> make_text_decoder(SourceColumn column, LocalSpelling spelling);
std::unique_ptr<Decoder> make_bytes_decoder(SourceColumn column);
/// A column for each group, named as the group is. Throws if the pattern is bad.
SourceColumns regex_columns(const std::string& pattern);
std::unique_ptr<Decoder> make_regex_decoder(SourceColumns columns, const std::string& pattern,
                                            LocalSpelling spelling);

/// Throws unless it is UTF-8 without a NUL.
void check_text(std::string_view text);

}  // namespace tideline::connectors
