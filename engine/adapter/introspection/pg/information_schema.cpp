// The SQL standard's account of schemas, tables, columns and keys.

#include "adapter/introspection/pg/cells.h"
#include "core/values/collation.h"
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
    const char* table_type =
        catalog::is_temporary_schema(relation.name.schema) ? "LOCAL TEMPORARY" : "BASE TABLE";
    return about_table(relation.name, {{"table_type", relation.kind == 'v' ? "VIEW" : table_type}});
}

Cells standard_view(const Defined& view) {
    return about_table(view.relation.name, {{"view_definition", view.definition}});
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
    const std::optional<catalog::Name>& own = attribute.declared_type;
    const bool is_users = own && !attribute.is_of_domain;
    const auto domain = [&](const std::string& part) {
        return attribute.is_of_domain ? std::optional(part) : std::nullopt;
    };
    const std::string data_type = is_users ? "USER-DEFINED" : type.without_modifiers().name();
    return about_table(
        attribute.relation_name,
        {{"column_name", attribute.field.name},
         {"ordinal_position", std::int32_t{attribute.number}},
         {"column_default", attribute.is_generated ? std::nullopt : attribute.default_value},
         {"is_nullable", attribute.not_null ? "NO" : "YES"},
         {"data_type", type.array ? "ARRAY" : data_type},
         {"character_maximum_length",
          declared(type, type.is_string() ? type.id : TypeId::Varchar, type.precision)},
         {"numeric_precision", numeric_precision(type)},
         {"numeric_scale", type.is_integer() ? 0 : declared(type, TypeId::Numeric, type.scale)},
         {"udt_name",
          fmt::format("{}{}", type.array ? "_" : "", is_users ? own->name : pg_type_of(type).name)},
         {"is_identity", attribute.identity.empty() ? "NO" : "YES"},
         {"udt_schema", is_users ? own->schema : "pg_catalog"},
         {"domain_schema", domain(own ? own->schema : "")},
         {"domain_name", domain(own ? own->name : "")},
         {"collation_name", type.collation != nullptr ? std::optional(type.collation->name()) : std::nullopt},
         {"datetime_precision",
          type.has_date()
              ? std::optional(type.is(TypeId::Date) ? 0 : declared(type, type.id, type.precision).value_or(6))
              : std::nullopt},
         {"is_generated", attribute.is_generated ? "ALWAYS" : "NEVER"},
         {"generation_expression", attribute.is_generated ? attribute.default_value : std::nullopt}});
}

Cells standard_constraint(const Constraint& constraint) {
    static const std::map<char, std::string> kinds{
        {'c', "CHECK"}, {'f', "FOREIGN KEY"}, {'p', "PRIMARY KEY"}, {'u', "UNIQUE"}};
    return about_constraint(
        constraint, {{"constraint_type", kinds.at(constraint.kind)},
                     {"is_deferrable", constraint.reference.is_deferrable ? "YES" : "NO"},
                     {"initially_deferred", constraint.reference.is_initially_deferred ? "YES" : "NO"}});
}

Cells standard_reference(const Constraint& constraint) {
    constexpr std::array kRules{"NO ACTION", "RESTRICT", "CASCADE", "SET NULL", "SET DEFAULT"};
    const catalog::ForeignKey& key = constraint.reference;
    return {{"constraint_catalog", kOnlyName},
            {"constraint_schema", constraint.table_name.schema},
            {"constraint_name", constraint.name},
            {"unique_constraint_catalog", kOnlyName},
            {"unique_constraint_schema", key.parent.schema},
            {"unique_constraint_name", constraint.parent_key},
            {"match_option", key.matches_fully ? "FULL" : "NONE"},
            {"update_rule", kRules.at(static_cast<std::size_t>(key.on_update))},
            {"delete_rule", kRules.at(static_cast<std::size_t>(key.on_delete))}};
}

Cells standard_sequence(const Relation& sequence) {
    const catalog::SequenceTerms& terms = sequence.terms;
    return {{"sequence_catalog", kOnlyName},
            {"sequence_schema", sequence.name.schema},
            {"sequence_name", sequence.name.name},
            {"data_type", Type(terms.type).name()},
            {"start_value", std::to_string(terms.start)},
            {"minimum_value", std::to_string(terms.least)},
            {"maximum_value", std::to_string(terms.greatest)},
            {"increment", std::to_string(terms.increment)},
            {"cycle_option", terms.cycles ? "YES" : "NO"}};
}

struct KeyColumn {
    Constraint constraint;
    std::string name;
    std::int32_t position = 0;
};

std::vector<KeyColumn> all_key_columns(const catalog::Catalog& catalog) {
    std::vector<KeyColumn> columns;
    for (const Constraint& constraint : kConstraints(catalog)) {
        std::int32_t position = 0;
        for (const Attribute& attribute : constraint.key)
            columns.push_back({constraint, attribute.field.name, ++position});
    }
    return columns;
}

Cells standard_key_column(const KeyColumn& column) {
    return about_constraint(
        column.constraint, {{"column_name", column.name},
                            {"ordinal_position", column.position},
                            {"position_in_unique_constraint",
                             column.constraint.kind == 'f' ? std::optional(column.position) : std::nullopt}});
}

/// For a foreign key, it is the column that is referred to.
Cells standard_column_use(const KeyColumn& column) {
    const Constraint& constraint = column.constraint;
    const Attribute used =
        column.position == 0
            ? Attribute()
            : (constraint.kind == 'f' ? constraint.parent_columns : constraint.key).at(column.position - 1);
    return about_table(used.relation_name, {{"column_name", used.field.name},
                                            {"constraint_catalog", kOnlyName},
                                            {"constraint_schema", constraint.table_name.schema},
                                            {"constraint_name", constraint.name}});
}

}  // namespace

std::vector<BuiltinRelation> information_schema_relations() {
    const std::string schema = "information_schema";
    return {
        relation_of({schema, "schemata"}, all_schemas, standard_schema),
        relation_of({schema, "tables"}, kRelations, standard_table, has_kind<'r', 'p', 'v', 'm'>),
        relation_of({schema, "views"}, all_defined<'v'>, standard_view),
        relation_of({schema, "sequences"}, kRelations, standard_sequence, has_kind<'S'>),
        relation_of({schema, "columns"}, all_attributes<false>, standard_column),
        relation_of({schema, "table_constraints"}, kConstraints, standard_constraint,
                    [](const Constraint& constraint) { return constraint.table != kNoOid; }),
        relation_of({schema, "referential_constraints"}, kConstraints, standard_reference,
                    [](const Constraint& constraint) { return constraint.kind == 'f'; }),
        relation_of({schema, "constraint_column_usage"}, all_key_columns, standard_column_use),
        relation_of({schema, "key_column_usage"}, all_key_columns, standard_key_column),
    };
}

}  // namespace tideline::adapter
