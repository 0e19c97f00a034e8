#include "connectors/formats/row_decoder.h"

#include <set>

namespace tideline::connectors {

namespace {

using Included = sql::ast::Inclusion::Kind;

Field metadata_field(const sql::ast::Inclusion& inclusion) {
    std::string name(sql::ast::Inclusion::kPhrases.at(static_cast<std::size_t>(inclusion.kind)));
    std::ranges::replace(name, ' ', '_');
    Field field{inclusion.alias.empty() ? name : inclusion.alias, TypeId::BigInt};
    if (inclusion.kind == Included::Partition) field.type = TypeId::Integer;
    if (inclusion.kind == Included::Timestamp) field.type = TypeId::TimestampTz;
    return field;
}

std::optional<Word> metadata_value(const Record& record, Included kind) {
    switch (kind) {
        case Included::Partition: return record.partition;
        case Included::Offset: return record.offset;
        case Included::Timestamp: return record.timestamp;
        default: return record.line == 0 ? std::nullopt : std::optional<Word>(record.line);
    }
}

/// With an alias, a lone column takes it, and several take it as a prefix.
Schema key_fields(const Decoder& key, const std::vector<sql::ast::Inclusion>& inclusions) {
    Schema fields = schema_of(key.columns());
    const auto included = std::ranges::find(inclusions, Included::Key, &sql::ast::Inclusion::kind);
    if (included == inclusions.end() || included->alias.empty()) return fields;
    for (Field& field : fields)
        field.name = fields.size() == 1 ? included->alias : included->alias + "_" + field.name;
    return fields;
}

void check_distinct_names(const Schema& schema) {
    std::set<std::string_view> names;
    for (const Field& field : schema) {
        if (names.insert(field.name).second) continue;
        throw Error(sqlstate::kDuplicateColumn, "column \"{}\" specified more than once", field.name)
            .with_hint("What a source includes can be renamed, as in INCLUDE KEY AS k.");
    }
}

}  // namespace

RowDecoder::RowDecoder(std::unique_ptr<Decoder> key, std::unique_ptr<Decoder> value,
                       const std::vector<sql::ast::Inclusion>& inclusions)
    : key_(std::move(key)),
      value_(std::move(value)),
      documents_(dynamic_cast<DocumentDecoder*>(value_.get())) {
    const Schema keys = key_ ? key_fields(*key_, inclusions) : Schema();
    const Schema values = schema_of(value_->columns());
    std::ranges::copy_if(keys, std::back_inserter(schema_),
                         [&](const Field& field) { return std::ranges::count(values, field) == 0; });
    value_start_ = schema_.size();
    schema_.insert(schema_.end(), values.begin(), values.end());
    for (const Field& field : keys)
        key_columns_.push_back(std::ranges::find(schema_, field) - schema_.begin());
    for (const sql::ast::Inclusion& inclusion : inclusions) {
        if (inclusion.kind == Included::Key) continue;
        metadata_.push_back(inclusion.kind);
        schema_.push_back(metadata_field(inclusion));
    }
    check_column_count(schema_.size(), 0);
    check_distinct_names(schema_);
    key_scratch_ = Block(types_of(keys));
    row_scratch_ = Block(types_of(schema_));
}

void RowDecoder::stop_on(const std::stop_token& stop) {
    if (key_) key_->stop = stop;
    value_->stop = stop;
}

void RowDecoder::append(const Record& record, Block& out, std::optional<Json> document,
                        const ColumnMask& skipped) {
    try {
        fill(record, out, document, skipped);
    } catch (const Error&) {
        for (Column& column : out.columns()) column.truncate(out.size());
        throw;
    }
    out.diffs().push_back(1);
}

Row RowDecoder::row(const Record& record, std::optional<Json> document, const ColumnMask& skipped) {
    row_scratch_.clear();
    append(record, row_scratch_, document, skipped);
    return row_scratch_.row(0);
}

Row RowDecoder::key(const Record& record) {
    if (!record.key) return Row(key_columns_.size());
    key_scratch_.clear();
    try {
        key_->decode({.value = record.key}, key_scratch_.columns());
    } catch (Error& error) {
        error.message.insert(0, "key: ");
        throw;
    }
    key_scratch_.diffs().push_back(1);
    return key_scratch_.row(0);
}

std::optional<std::size_t> RowDecoder::column_holding(std::string_view key) const {
    const std::optional<std::size_t> column = unpacks() ? documents_->column_for(key) : 0;
    return column ? std::optional(value_start_ + *column) : std::nullopt;
}

std::vector<std::size_t> RowDecoder::columns_for(Json object) const {
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; unpacks() && object.is(Json::Kind::Object) && i < object.size(); ++i) {
        const std::optional<std::size_t> column = column_holding(object.key(i));
        if (!column) return {};
        columns.push_back(*column);
    }
    return columns;
}

void RowDecoder::fill(const Record& record, Block& out, std::optional<Json> document,
                      const ColumnMask& skipped) {
    const std::span<Column> values = out.columns().subspan(value_start_, value_->columns().size());
    if (document) {
        documents_->fill(
            *document, values,
            skipped.empty() ? skipped : ColumnMask(skipped.begin() + value_start_, skipped.end()));
    } else {
        value_->decode(record, values);
    }
    const Row key_values = key_ ? key(record) : Row();
    for (std::size_t i = 0; i < key_values.size(); ++i) {
        Column& column = out.column(key_columns_[i]);
        if (key_columns_[i] < value_start_) {
            column.push(key_values[i]);
        } else if (record.key && (skipped.empty() || !skipped[key_columns_[i]]) &&
                   column.datum(out.size()) != Datum(key_values[i])) {
            throw Error(sqlstate::kDataException, "the key and the value differ in \"{}\"",
                        schema_[key_columns_[i]].name);
        }
    }
    std::size_t column = value_start_ + values.size();
    for (const Included kind : metadata_) {
        const std::optional<Word> word = metadata_value(record, kind);
        out.column(column++).push(word ? Datum::of(*word) : Datum());
    }
}

}  // namespace tideline::connectors
