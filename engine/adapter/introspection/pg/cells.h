// Defines a built-in relation by one function that gives each column's name beside its value.
#pragma once

#include "adapter/introspection/introspection.h"
#include "core/values/list.h"
#include "core/values/numbers/floating.h"
#include "core/values/type_oids.h"
#include "expr/coercion.h"
#include "expr/scalars/quoting.h"
#include "sql/pg_catalog/definitions.h"

namespace tideline::adapter {

/// PostgreSQL's `"char"`.
inline Type code_type() {
    return expr::named_type("char", {});
}

inline Type vector_of(TypeId element) {
    Type type = Type::array_of(element);
    type.is_vector = true;
    return type;
}

inline Type text_array() {
    return Type::array_of(TypeId::Text);
}

/// The C++ type of the value decides the column's.
struct Cell {
    Cell(const char* name, Type type, Value value = {})
        : field{name, std::move(type)}, value(std::move(value)) {}
    Cell(const char* name, bool flag) : Cell(name, TypeId::Boolean, Value(Word{flag})) {}
    Cell(const char* name, std::int16_t number) : Cell(name, TypeId::SmallInt, Value(number)) {}
    Cell(const char* name, std::int32_t number) : Cell(name, TypeId::Integer, Value(number)) {}
    Cell(const char* name, std::optional<std::int32_t> number)
        : Cell(name, TypeId::Integer, number ? Value(*number) : Value()) {}
    Cell(const char* name, Word oid) : Cell(name, oid_type(), Value(oid)) {}
    Cell(const char* name, double number) : Cell(name, TypeId::Real, Value(to_word(number))) {}
    /// Zero stands for no character.
    Cell(const char* name, char code)
        : Cell(name, code_type(), Value(std::string(code == 0 ? 0 : 1, code))) {}
    Cell(const char* name, const char* text) : Cell(name, std::string(text)) {}
    Cell(const char* name, std::string text) : Cell(name, TypeId::Text, Value(std::move(text))) {}
    Cell(const char* name, const std::optional<std::string>& text)
        : Cell(name, TypeId::Text, text ? Value(*text) : Value()) {}
    /// An empty array is shown as NULL, and an empty vector is not.
    template <class Element>
    Cell(const char* name, const Type& type, const std::vector<Element>& elements) : Cell(name, type) {
        ListBuilder list;
        for (const Element& element : elements) list.push(Value(element), type.element().physical());
        if (type.is_vector || !elements.empty()) value = Value(list.finish());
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

template <auto Member>
auto all_of(const catalog::Catalog& catalog) {
    return std::move(sql::pg::Model(catalog).*Member);
}

inline constexpr auto kRelations = all_of<&sql::pg::Model::relations>;
inline constexpr auto kConstraints = all_of<&sql::pg::Model::constraints>;

/// A view or an index, with its text under the default search path.
struct Defined {
    sql::pg::Relation relation;
    std::string definition;
};

template <char... Kinds>
std::vector<Defined> all_defined(const catalog::Catalog& catalog) {
    const sql::pg::Definitions definitions(catalog);
    std::vector<Defined> found;
    for (const sql::pg::Relation& relation : kRelations(catalog)) {
        if (((relation.kind == Kinds) || ...))
            found.push_back({relation, relation.is_view() ? definitions.view(*relation.object)
                                                          : definitions.index(relation)});
    }
    return found;
}

template <bool WithIndexes>
std::vector<sql::pg::Attribute> all_attributes(const catalog::Catalog& catalog) {
    std::vector<sql::pg::Attribute> attributes;
    for (sql::pg::Relation& relation : kRelations(catalog)) {
        if (WithIndexes || relation.is_table() || relation.is_view())
            std::ranges::move(relation.attributes, std::back_inserter(attributes));
    }
    return attributes;
}

template <char... Kinds>
bool has_kind(const sql::pg::Relation& relation) {
    return ((relation.kind == Kinds) || ...);
}

/// The name of the only database, and of the only user.
using expr::kOnlyName;
using sql::pg::kNoOid;
using sql::pg::kUserOid;
inline constexpr Word kHeapMethodOid = 2;
inline constexpr Word kBtreeMethodOid = 403;
inline constexpr Word kSqlLanguageOid = 14;

/// Those of pg_catalog that describe the users' objects.
std::vector<BuiltinRelation> pg_object_relations();
std::vector<BuiltinRelation> pg_declaration_relations();
/// Those of pg_catalog whose rows never change.
std::vector<BuiltinRelation> pg_fixed_relations();
std::vector<BuiltinRelation> information_schema_relations();

}  // namespace tideline::adapter
