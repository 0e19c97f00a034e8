// Makes a source's whole row from a record: its key's columns, its value's, and what it INCLUDEs.
#pragma once

#include "connectors/formats/document_decoder.h"
#include "core/rows/block.h"
#include "sql/ast/source.h"

namespace tideline::connectors {

class RowDecoder {
public:
    /// `key` may be null. A column that both the key and the value have appears once.
    RowDecoder(std::unique_ptr<Decoder> key, std::unique_ptr<Decoder> value,
               const std::vector<sql::ast::Inclusion>& inclusions);

    const Schema& schema() const { return schema_; }
    /// Where each of the key's columns is in the row. Empty if keys are not decoded.
    const std::vector<std::size_t>& key_columns() const { return key_columns_; }
    void stop_on(const std::stop_token& stop);

    /// Adds a row to `out`, or throws and adds nothing. `document` stands in for the record's value, and
    /// those of its columns that are `skipped` are left NULL.
    void append(const Record& record, Block& out, std::optional<Json> document = {},
                const ColumnMask& skipped = {});
    Row row(const Record& record, std::optional<Json> document = {}, const ColumnMask& skipped = {});
    /// All NULL if the record has none.
    Row key(const Record& record);

    /// These are only for a format whose records are trees.
    std::string document(const Record& record) { return documents_->parse(*record.value); }
    /// The record's key as a document with some of the value's columns, if it can be read as one.
    std::optional<std::string> key_document(const Record& record) {
        return record.key ? documents_->parse_key(*record.key) : std::nullopt;
    }
    bool unpacks() const { return documents_->unpacks(); }
    bool is_from_value(std::size_t column) const {
        return column >= value_start_ && column < value_start_ + value_->columns().size();
    }
    std::optional<Json> member_for(Json document, std::size_t column) const {
        return documents_->member_for(document, column - value_start_);
    }
    /// The column that has the member of that name, as the whole or as a part of it.
    std::optional<std::size_t> column_holding(std::string_view key) const;
    /// The one for each member of the object. None unless each has one of its own.
    std::vector<std::size_t> columns_for(Json object) const;

private:
    void fill(const Record& record, Block& out, std::optional<Json> document, const ColumnMask& skipped);

    std::unique_ptr<Decoder> key_;
    std::unique_ptr<Decoder> value_;
    DocumentDecoder* documents_;
    std::vector<sql::ast::Inclusion::Kind> metadata_;
    Schema schema_;
    std::vector<std::size_t> key_columns_;
    std::size_t value_start_ = 0;
    Block key_scratch_;
    Block row_scratch_;
};

}  // namespace tideline::connectors
