// The SQL standard's account of schemas, tables, columns and keys.

#include "adapter/introspection/cells.h"
#include "core/values/type_oids.h"

namespace tideline::adapter {
namespace {

using sql::pg::Attribute;
using sql::pg::Constraint;
using sql::pg::Relation;

/// A relation's full name, and then the rest.
Cells about_table(const catalog::Name& name, const Cells& rest) {
    Cells cells{{"table_catalog", kOnlyName}, {"table_schema", name.schema}, {"table_name", name.name}};
    cells.insert(cells.end(), rest.begin(), rest.end());
    return cells;
}

Cells about_constraint(const Constraint& constraint, const Cells& rest) {
    Cells cells{{"constraint_catalog", kOnlyName},
                {"constraint_schema", constraint.table_name.schema},
                {"constraint_name", constraint.name}};
    std::ranges::move(about_table(constraint.table_name, rest), std::back_inserter(cells));
    return cells;
}

Cells standard_schema(const std::string& schema) {
    return {{"catalog_name", kOnlyName}, {"schema_name", schema}, {"schema_owner", kOnlyName}};
}

Cells standard_table(const Relation& relation) {
    return about_table(relation.name, {{"table_type", relation.kind == 'v' ? "VIEW" : "BASE TABLE"}});
}

Cells standard_view(const Relation& view) {
    return about_table(view.name, {{"view_definition", view.definition}});
}

std::optional<std::int32_t> declared(const Type& type, TypeId id, std::int32_t modifier) {
    return type.is(id) && type.precision >= 0 ? std::optional(modifier) : std::nullopt;
}

/// In bits, but for a numeric.
std::optional<std::int32_t> numeric_precision(const Type& type) {
    if (type.is_integer()) return pg_type_of(type).length * 8;
    if (type.is_float()) return type.is(TypeId::Real) ? 24 : 53;
    return declared(type, TypeId::Numeric, type.precision);
}

Cells standard_column(const Attribute& attribute) {
    const Type& type = attribute.field.type;
    return about_table(
        attribute.relation_name,
        {{"column_name", attribute.field.name},
         {"ordinal_position", std::int32_t{attribute.number}},
         {"column_default", attribute.default_value},
         {"is_nullable", attribute.not_null ? "NO" : "YES"},
         {"data_type", type.array ? "ARRAY" : type.without_modifiers().name()},
         {"character_maximum_length",
          declared(type, type.is_string() ? type.id : TypeId::Varchar, type.precision)},
         {"numeric_precision", numeric_precision(type)},
         {"numeric_scale", type.is_integer() ? 0 : declared(type, TypeId::Numeric, type.scale)},
         {"udt_name", fmt::format("{}{}", type.array ? "_" : "", pg_type_of(type).name)},
         {"is_identity", attribute.identity.empty() ? "NO" : "YES"}});
}

Cells standard_constraint(const Constraint& constraint) {
    const char* key_kind = constraint.kind == 'p' ? "PRIMARY KEY" : "UNIQUE";
    return about_constraint(constraint, {{"constraint_type", constraint.kind == 'c' ? "CHECK" : key_kind}});
}

struct KeyColumn {
    Constraint constraint;
    std::string name;
    std::int32_t position = 0;
};

std::vector<KeyColumn> all_key_columns(const catalog::Catalog& catalog) {
    std::vector<KeyColumn> columns;
    for (const Constraint& constraint : all_constraints(catalog)) {
        std::int32_t position = 0;
        for (const Attribute& attribute : constraint.key)
            columns.push_back({constraint, attribute.field.name, ++position});
    }
    return columns;
}

Cells standard_key_column(const KeyColumn& column) {
    return about_constraint(column.constraint,
                            {{"column_name", column.name}, {"ordinal_position", column.position}});
}

}  // namespace

std::vector<BuiltinRelation> information_schema_relations() {
    const std::string schema = "information_schema";
    return {
        relation_of({schema, "schemata"}, all_schemas, standard_schema),
        relation_of({schema, "tables"}, all_relations, standard_table,
                    [](const Relation& relation) { return relation.kind != 'i'; }),
        relation_of({schema, "views"}, all_relations, standard_view, has_kind<'v'>),
        relation_of({schema, "columns"}, all_attributes<false>, standard_column),
        relation_of({schema, "table_constraints"}, all_constraints, standard_constraint),
        relation_of({schema, "key_column_usage"}, all_key_columns, standard_key_column),
    };
}

}  // namespace tideline::adapter
