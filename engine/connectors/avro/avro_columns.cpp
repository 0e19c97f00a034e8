#include "connectors/avro/avro_columns.h"

#include "core/error.h"

namespace tideline::connectors {

namespace {

const AvroType& field_type(const AvroType* record, std::string_view name, std::string_view requirement) {
    const AvroField* field = record == nullptr ? nullptr : record->field(name);
    if (field == nullptr)
        throw Error(sqlstate::kInvalidParameterValue, "the Avro schema must be {}", requirement);
    return field->type->without_null();
}

/// The part of a message that becomes a row.
const AvroType& row_type(const AvroType& message, sql::ast::EnvelopeClause::Kind envelope) {
    if (envelope == sql::ast::EnvelopeClause::Kind::Debezium)
        return field_type(&message.without_null(), "after",
                          R"(a record with "before" and "after", for ENVELOPE DEBEZIUM)");
    if (envelope != sql::ast::EnvelopeClause::Kind::Materialize) return message.without_null();
    const auto branch = [&](AvroType::Kind kind) {
        const auto found = std::ranges::find(message.branches, kind, &AvroType::kind);
        return found == message.branches.end() ? nullptr : *found;
    };
    constexpr std::string_view kRequirement =
        "a union of an array of updates and a progress record, for ENVELOPE MATERIALIZE";
    const AvroType* updates = branch(AvroType::Kind::Array);
    for (const std::string_view name : {"lower", "upper", "counts"})
        field_type(branch(AvroType::Kind::Record), name, kRequirement);
    return field_type(updates == nullptr ? nullptr : updates->items, "data", kRequirement);
}

std::vector<std::string> column_names_of(const AvroType& row) {
    std::vector<std::string> names;
    std::ranges::transform(row.fields, std::back_inserter(names), &AvroField::name);
    return fold_distinct_names(names);
}

bool holds_json_text(const AvroType& field, const Type& column) {
    const AvroType& type = field.without_null();
    if (column.array && type.kind == AvroType::Kind::Array)
        return holds_json_text(*type.items, column.element());
    return type.connect && type.connect->form == ConnectLogicalType::Form::JsonText;
}

void match_fields(AvroColumns& matched, AvroType& row) {
    const std::vector<std::string> names = column_names_of(row);
    for (AvroField& field : row.fields) field.is_needed = false;
    for (std::size_t i = 0; i < matched.columns.size(); ++i) {
        SourceColumn& column = matched.columns[i];
        const auto folded = std::ranges::find(names, column.name);
        const auto field = folded != names.end()
                               ? row.fields.begin() + (folded - names.begin())
                               : std::ranges::find(row.fields, column.name, &AvroField::name);
        if (field == row.fields.end())
            throw Error(sqlstate::kUndefinedColumn, "the Avro schema has no field \"{}\"", column.name);
        if (column.type.is(TypeId::Unknown)) column.type = field->type->sql_type(true);
        field->is_needed = true;
        field->column = column.type;
        if (holds_json_text(*field->type, column.type)) matched.json_texts.push_back(i);
    }
    matched.unpacks = true;
}

}  // namespace

AvroColumns AvroColumns::of_value(std::string_view schema, SourceColumns declared,
                                  sql::ast::EnvelopeClause::Kind envelope) {
    AvroColumns matched{AvroSchema(schema), std::move(declared)};
    SourceColumns& columns = matched.columns;
    AvroType& row = matched.schema.edit(row_type(matched.schema.root(), envelope));
    if (envelope == sql::ast::EnvelopeClause::Kind::Debezium) {
        for (AvroField& field : matched.schema.edit(matched.schema.root().without_null()).fields)
            field.is_needed = field.name == "before" || field.name == "after";
    }
    if (row.kind != AvroType::Kind::Record) {
        check_column_count(1, columns.size());
        if (columns.empty()) columns.push_back({"data"});
        if (columns.front().type.is(TypeId::Unknown)) columns.front().type = row.sql_type(false);
        return matched;
    }
    if (columns.empty()) {
        for (std::string& name : column_names_of(row)) columns.push_back({std::move(name)});
    }
    match_fields(matched, row);
    return matched;
}

AvroColumns AvroColumns::of_key(std::string_view schema, const SourceColumns& value_columns) {
    AvroColumns matched{AvroSchema(schema)};
    AvroType& row = matched.schema.edit(matched.schema.root().without_null());
    if (row.kind != AvroType::Kind::Record) {
        matched.columns = {{"key", row.sql_type(false)}};
        return matched;
    }
    const std::vector<std::string> names = column_names_of(row);
    for (std::size_t i = 0; i < names.size(); ++i) {
        const AvroType& field = *row.fields[i].type;
        const auto shared = std::ranges::find(value_columns, names[i], &SourceColumn::name);
        const bool is_logical = shared != value_columns.end() && field.without_null().connect;
        matched.columns.push_back({names[i], is_logical ? shared->type : field.sql_type(false)});
    }
    match_fields(matched, row);
    return matched;
}

}  // namespace tideline::connectors
