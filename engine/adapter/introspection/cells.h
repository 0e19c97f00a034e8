// Defines a built-in relation by one function that gives each column's name beside its value.
#pragma once

#include "adapter/introspection/introspection.h"
#include "core/values/list.h"
#include "expr/scalars/quoting.h"
#include "sql/pg_catalog/model.h"

namespace tideline::adapter {

/// The C++ type of the value decides the column's.
struct Cell {
    Cell(const char* name, Type type, Value value = {})
        : field{name, std::move(type)}, value(std::move(value)) {}
    Cell(const char* name, bool flag) : Cell(name, TypeId::Boolean, Value(Word{flag})) {}
    Cell(const char* name, std::int16_t number) : Cell(name, TypeId::SmallInt, Value(number)) {}
    Cell(const char* name, std::int32_t number) : Cell(name, TypeId::Integer, Value(number)) {}
    Cell(const char* name, std::optional<std::int32_t> number)
        : Cell(name, TypeId::Integer, number ? Value(*number) : Value()) {}
    Cell(const char* name, Word number) : Cell(name, TypeId::BigInt, Value(number)) {}
    Cell(const char* name, char code) : Cell(name, std::string(1, code)) {}
    Cell(const char* name, const char* text) : Cell(name, std::string(text)) {}
    Cell(const char* name, std::string text) : Cell(name, TypeId::Text, Value(std::move(text))) {}
    Cell(const char* name, const std::optional<std::string>& text)
        : Cell(name, TypeId::Text, text ? Value(*text) : Value()) {}
    Cell(const char* name, const std::vector<Word>& column_numbers)
        : Cell(name, Type::array_of(TypeId::SmallInt)) {
        ListBuilder list;
        for (const Word number : column_numbers) list.push(Datum::of(number), Physical::Word);
        value = Value(list.finish());
    }

    Field field;
    Value value;
};

using Cells = std::vector<Cell>;

/// A row for each item that `list` gives and `keep`, if given, accepts. A blank item shows what the columns
/// are.
template <class Item>
BuiltinRelation relation_of(catalog::Name name, std::vector<Item> (*list)(const catalog::Catalog&),
                            Cells (*describe)(const Item&),
                            std::type_identity_t<bool (*)(const Item&)> keep = nullptr) {
    Schema columns;
    for (Cell& cell : describe(Item{})) columns.push_back(std::move(cell.field));
    return {std::move(name), std::move(columns), [=](const Coordinator&, const catalog::Catalog& catalog) {
                std::vector<Row> rows;
                for (const Item& item : list(catalog)) {
                    if (keep != nullptr && !keep(item)) continue;
                    Row& row = rows.emplace_back();
                    for (Cell& cell : describe(item)) row.push_back(std::move(cell.value));
                }
                return rows;
            }};
}

inline std::vector<std::string> all_schemas(const catalog::Catalog& catalog) {
    std::vector<std::string> names;
    for (const auto* schema : catalog.all<catalog::Namespace>()) names.push_back(schema->name);
    return names;
}

inline std::vector<sql::pg::Relation> all_relations(const catalog::Catalog& catalog) {
    return sql::pg::Model(catalog).relations;
}

inline std::vector<sql::pg::Constraint> all_constraints(const catalog::Catalog& catalog) {
    return sql::pg::Model(catalog).constraints;
}

template <bool WithIndexes>
std::vector<sql::pg::Attribute> all_attributes(const catalog::Catalog& catalog) {
    std::vector<sql::pg::Attribute> attributes;
    for (sql::pg::Relation& relation : all_relations(catalog)) {
        if (WithIndexes || relation.kind != 'i')
            std::ranges::move(relation.attributes, std::back_inserter(attributes));
    }
    return attributes;
}

template <char Kind>
bool has_kind(const sql::pg::Relation& relation) {
    return relation.kind == Kind;
}

/// The name of the only database, and of the only user.
using expr::kOnlyName;
inline constexpr Word kUserOid = 10;
inline constexpr Word kNoOid = 0;
inline constexpr Word kHeapMethodOid = 2;
inline constexpr Word kHashMethodOid = 405;

/// Those of pg_catalog that describe the users' objects.
std::vector<BuiltinRelation> pg_object_relations();
/// Those of pg_catalog whose rows never change.
std::vector<BuiltinRelation> pg_fixed_relations();
std::vector<BuiltinRelation> information_schema_relations();

}  // namespace tideline::adapter
