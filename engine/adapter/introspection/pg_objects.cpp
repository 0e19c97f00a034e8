// The relations of pg_catalog that describe objects, with the columns that psql and the drivers read.

#include "adapter/introspection/cells.h"
#include "core/values/type_oids.h"

namespace tideline::adapter {
namespace {

namespace pg = sql::pg;

Cells pg_namespace(const std::string& schema) {
    return {{"oid", pg::schema_oid(schema)},
            {"nspname", schema},
            {"nspowner", kUserOid},
            {"nspacl", Type::array_of(TypeId::Text)}};
}

Word access_method(const pg::Relation& relation) {
    if (relation.kind == 'v') return kNoOid;
    return relation.kind == 'i' ? kHashMethodOid : kHeapMethodOid;
}

Cells pg_class(const pg::Relation& relation) {
    return {{"oid", relation.oid},
            {"relname", relation.name.name},
            {"relnamespace", pg::schema_oid(relation.name.schema)},
            {"reloftype", kNoOid},
            {"relowner", kUserOid},
            {"relam", access_method(relation)},
            {"reltablespace", kNoOid},
            {"reltoastrelid", kNoOid},
            {"relhasindex", relation.has_index},
            {"relpersistence", 'p'},
            {"relkind", relation.kind},
            {"relnatts", static_cast<std::int16_t>(relation.attributes.size())},
            {"relchecks", relation.checks},
            {"relhasrules", false},
            {"relhastriggers", false},
            {"relhassubclass", false},
            {"relrowsecurity", false},
            {"relforcerowsecurity", false},
            {"relispopulated", true},
            {"relreplident", 'd'},
            {"relispartition", false},
            {"relacl", Type::array_of(TypeId::Text)},
            {"reloptions", Type::array_of(TypeId::Text)},
            {"relpartbound", TypeId::Text}};
}

Cells pg_attribute(const pg::Attribute& attribute) {
    const Type& type = attribute.field.type;
    return {{"attrelid", attribute.relation},
            {"attname", attribute.field.name},
            {"atttypid", Word{oid_of(type)}},
            {"attstattarget", -1},
            {"attlen", type.array ? std::int16_t{-1} : pg_type_of(type).length},
            {"attnum", attribute.number},
            {"attndims", type.array ? 1 : 0},
            {"atttypmod", packed_modifiers(type)},
            {"attstorage", 'p'},
            {"attcompression", ""},
            {"attnotnull", attribute.not_null},
            {"atthasdef", attribute.default_value.has_value()},
            {"attidentity", attribute.identity},
            {"attgenerated", ""},
            {"attisdropped", false},
            {"attcollation", kNoOid}};
}

Cells pg_attrdef(const pg::Attribute& attribute) {
    return {{"adrelid", attribute.relation}, {"adnum", attribute.number}, {"adbin", attribute.default_value}};
}

Cells pg_index(const pg::Relation& relation) {
    const auto width = static_cast<std::int16_t>(relation.attributes.size());
    return {{"indexrelid", relation.oid},
            {"indrelid", relation.index.table},
            {"indnatts", width},
            {"indnkeyatts", width},
            {"indisunique", relation.index.unique},
            {"indnullsnotdistinct", false},
            {"indisprimary", relation.index.primary},
            {"indimmediate", true},
            {"indisclustered", false},
            {"indisvalid", true},
            {"indisreplident", false},
            {"indkey", relation.index.key},
            {"indpred", TypeId::Text}};
}

Cells pg_constraint(const pg::Constraint& constraint) {
    std::vector<Word> key;
    key.reserve(constraint.key.size());
    for (const pg::Attribute& attribute : constraint.key) key.push_back(attribute.number);
    return {{"oid", constraint.oid},
            {"conname", constraint.name},
            {"connamespace", pg::schema_oid(constraint.table_name.schema)},
            {"contype", constraint.kind},
            {"condeferrable", false},
            {"condeferred", false},
            {"convalidated", true},
            {"conrelid", constraint.table},
            {"conindid", constraint.index},
            {"confrelid", kNoOid},
            {"conkey", key}};
}

Cells pg_tables(const pg::Relation& table) {
    return {{"schemaname", table.name.schema},
            {"tablename", table.name.name},
            {"tableowner", kOnlyName},
            {"hasindexes", table.has_index}};
}

Cells pg_views(const pg::Relation& view) {
    return {{"schemaname", view.name.schema},
            {"viewname", view.name.name},
            {"viewowner", kOnlyName},
            {"definition", view.definition}};
}

Cells pg_matviews(const pg::Relation& view) {
    return {{"schemaname", view.name.schema},
            {"matviewname", view.name.name},
            {"matviewowner", kOnlyName},
            {"definition", view.definition}};
}

Cells pg_indexes(const pg::Relation& index) {
    return {{"schemaname", index.name.schema},
            {"tablename", index.index.table_name},
            {"indexname", index.name.name},
            {"indexdef", index.definition}};
}

}  // namespace

std::vector<BuiltinRelation> pg_object_relations() {
    const std::string schema = "pg_catalog";
    return {
        relation_of({schema, "pg_namespace"}, all_schemas, pg_namespace),
        relation_of({schema, "pg_class"}, all_relations, pg_class),
        relation_of({schema, "pg_attribute"}, all_attributes<true>, pg_attribute),
        relation_of({schema, "pg_attrdef"}, all_attributes<false>, pg_attrdef,
                    [](const pg::Attribute& attribute) { return attribute.default_value.has_value(); }),
        relation_of({schema, "pg_index"}, all_relations, pg_index, has_kind<'i'>),
        relation_of({schema, "pg_constraint"}, all_constraints, pg_constraint),
        relation_of({schema, "pg_tables"}, all_relations, pg_tables, has_kind<'r'>),
        relation_of({schema, "pg_views"}, all_relations, pg_views, has_kind<'v'>),
        relation_of({schema, "pg_matviews"}, all_relations, pg_matviews, has_kind<'m'>),
        relation_of({schema, "pg_indexes"}, all_relations, pg_indexes, has_kind<'i'>),
    };
}

}  // namespace tideline::adapter
