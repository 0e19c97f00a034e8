// The relations of pg_catalog that describe schemas, relations and constraints.

#include "adapter/introspection/pg/cells.h"
#include "core/values/type_oids.h"

namespace tideline::adapter {
namespace {

namespace pg = sql::pg;

std::vector<Word> numbers_of(const std::vector<pg::Attribute>& columns) {
    std::vector<Word> numbers;
    numbers.reserve(columns.size());
    for (const pg::Attribute& column : columns) numbers.push_back(column.number);
    return numbers;
}

Cells pg_namespace(const std::string& schema) {
    return {{"oid", pg::schema_oid(schema)},
            {"nspname", schema},
            {"nspowner", schema == catalog::kDefaultSchema ? pg::kDatabaseOwnerOid : kUserOid},
            {"nspacl", text_array()}};
}

Word access_method(const pg::Relation& relation) {
    if (relation.is_index()) return kBtreeMethodOid;
    return relation.kind == 'r' || relation.kind == 'm' ? kHeapMethodOid : kNoOid;
}

std::optional<std::string> partition_bound(const pg::Relation& relation) {
    if (!relation.is_table() || relation.parent == kNoOid) return std::nullopt;
    return relation.object->as<catalog::Table>()->partition->bound_to_sql(false);
}

Cells pg_class(const pg::Relation& relation) {
    return {{"oid", relation.oid},
            {"relname", relation.name.name},
            {"relnamespace", pg::schema_oid(relation.name.schema)},
            {"reltype", kNoOid},
            {"reloftype", kNoOid},
            {"relowner", kUserOid},
            {"relam", access_method(relation)},
            {"relfilenode", kNoOid},
            {"reltablespace", kNoOid},
            {"relpages", 0},
            {"reltuples", -1.0},
            {"relallvisible", 0},
            {"reltoastrelid", kNoOid},
            {"relhasindex", relation.has_index},
            {"relisshared", false},
            {"relpersistence", catalog::is_temporary_schema(relation.name.schema) ? 't' : 'p'},
            {"relkind", relation.kind},
            {"relnatts", static_cast<std::int16_t>(relation.attributes.size())},
            {"relchecks", relation.checks},
            {"relhasrules", relation.is_view()},
            {"relhastriggers", relation.has_foreign_keys},
            {"relhassubclass", relation.kind == 'p'},
            {"relrowsecurity", false},
            {"relforcerowsecurity", false},
            {"relispopulated", true},
            {"relreplident", relation.is_index() || relation.kind == 'v' ? 'n' : 'd'},
            {"relispartition", relation.parent != kNoOid},
            {"relfrozenxid", kNoOid},
            {"relminmxid", kNoOid},
            {"relacl", text_array()},
            {"reloptions", text_array()},
            {"relpartbound", partition_bound(relation)}};
}

Cells pg_attribute(const pg::Attribute& attribute) {
    const Type& type = attribute.field.type;
    return {{"attrelid", attribute.relation},
            {"attname", attribute.field.name},
            {"atttypid", attribute.type},
            {"attstattarget", -1},
            {"attlen", type.array ? std::int16_t{-1} : pg_type_of(type).length},
            {"attnum", attribute.number},
            {"attndims", type.array ? 1 : 0},
            {"atttypmod", attribute.is_of_domain ? -1 : packed_modifiers(type)},
            {"attalign", 'i'},
            {"attstorage", 'p'},
            {"attcompression", '\0'},
            {"attnotnull", attribute.not_null},
            {"atthasdef", attribute.default_value.has_value()},
            {"atthasmissing", false},
            {"attidentity", attribute.identity.empty() ? '\0' : attribute.identity.front()},
            {"attgenerated", attribute.is_generated ? 's' : '\0'},
            {"attisdropped", false},
            {"attislocal", !attribute.is_inherited},
            {"attinhcount", attribute.is_inherited ? 1 : 0},
            {"attcollation", pg::collation_oid(type)},
            {"attacl", text_array()},
            {"attoptions", text_array()},
            {"attfdwoptions", text_array()},
            {"attmissingval", text_array()}};
}

Cells pg_attrdef(const pg::Attribute& attribute) {
    return {{"oid", attribute.default_oid},
            {"adrelid", attribute.relation},
            {"adnum", attribute.number},
            {"adbin", attribute.default_value}};
}

struct ListedIndex {
    pg::Relation relation;
    std::optional<std::string> expressions, condition;
};

std::vector<ListedIndex> all_indexes(const catalog::Catalog& catalog) {
    const pg::Definitions definitions(catalog);
    std::vector<ListedIndex> indexes;
    for (const pg::Relation& relation : kRelations(catalog)) {
        if (!relation.is_index()) continue;
        ListedIndex& index =
            indexes.emplace_back(ListedIndex{relation, {}, definitions.index_condition(relation)});
        const std::vector<std::string> key = definitions.index_key(relation);
        for (std::size_t i = 0; i < std::min(key.size(), relation.index.key.size()); ++i) {
            if (relation.index.key[i] == 0)
                index.expressions = (index.expressions ? *index.expressions + ", " : "") + key[i];
        }
    }
    return indexes;
}

Cells pg_index(const ListedIndex& listed) {
    const pg::Index& index = listed.relation.index;
    const auto width = static_cast<std::int16_t>(index.key.size());
    const std::vector<Word> zeros(index.key.size());
    return {{"indexrelid", listed.relation.oid},
            {"indrelid", index.table},
            {"indnatts", width},
            {"indnkeyatts", width},
            {"indisunique", index.unique},
            {"indnullsnotdistinct", index.nulls_are_equal},
            {"indisprimary", index.primary},
            {"indisexclusion", false},
            {"indimmediate", true},
            {"indisclustered", false},
            {"indisvalid", true},
            {"indisready", true},
            {"indislive", true},
            {"indisreplident", false},
            {"indkey", vector_of(TypeId::SmallInt), index.key},
            {"indcollation", vector_of(TypeId::BigInt), zeros},
            {"indclass", vector_of(TypeId::BigInt), zeros},
            {"indoption", vector_of(TypeId::SmallInt), zeros},
            {"indexprs", listed.expressions},
            {"indpred", listed.condition}};
}

Cells pg_constraint(const pg::Constraint& constraint) {
    const catalog::ForeignKey& key = constraint.reference;
    const auto code = [&](char of_foreign_key) { return constraint.kind == 'f' ? of_foreign_key : ' '; };
    const auto action = [&](catalog::ForeignKey::Action each) {
        return code(std::string_view("arcnd").at(static_cast<std::size_t>(each)));
    };
    return {{"oid", constraint.oid},
            {"conname", constraint.name},
            {"connamespace", pg::schema_oid(constraint.table_name.schema)},
            {"contype", constraint.kind},
            {"condeferrable", key.is_deferrable},
            {"condeferred", key.is_initially_deferred},
            {"convalidated", constraint.is_valid},
            {"conrelid", constraint.table},
            {"contypid", constraint.domain},
            {"conindid", constraint.index},
            {"conparentid", kNoOid},
            {"confrelid", constraint.parent},
            {"confupdtype", action(key.on_update)},
            {"confdeltype", action(key.on_delete)},
            {"confmatchtype", code(key.matches_fully ? 'f' : 's')},
            {"conislocal", !constraint.is_inherited},
            {"coninhcount", constraint.is_inherited ? 1 : 0},
            {"connoinherit", false},
            {"conkey", Type::array_of(TypeId::SmallInt), numbers_of(constraint.key)},
            {"confkey", Type::array_of(TypeId::SmallInt), numbers_of(constraint.parent_columns)},
            {"conbin", constraint.check}};
}

Cells pg_inherits(const pg::Relation& child) {
    return {
        {"inhrelid", child.oid}, {"inhparent", child.parent}, {"inhseqno", 1}, {"inhdetachpending", false}};
}

Cells pg_partitioned_table(const pg::Relation& table) {
    const catalog::Partitioning none;
    const catalog::Partitioning& how =
        table.object != nullptr ? *table.object->as<catalog::Table>()->partitioning : none;
    const std::vector<Word> zeros(how.key.size());
    return {{"partrelid", table.oid},
            {"partstrat", std::string_view("rlh").at(static_cast<std::size_t>(how.strategy))},
            {"partnatts", static_cast<std::int16_t>(how.key.size())},
            {"partclass", vector_of(TypeId::BigInt), zeros}};
}

Cells pg_rewrite(const pg::Relation& view) {
    return {{"oid", view.rule}, {"rulename", "_RETURN"}, {"ev_class", view.oid},
            {"ev_type", '1'},   {"ev_enabled", 'O'},     {"is_instead", true}};
}

Cells pg_sequence(const pg::Relation& sequence) {
    const catalog::SequenceTerms& terms = sequence.terms;
    return {{"seqrelid", sequence.oid},
            {"seqtypid", Word{oid_of(Type(terms.type))}},
            {"seqstart", TypeId::BigInt, Value(terms.start)},
            {"seqincrement", TypeId::BigInt, Value(terms.increment)},
            {"seqmax", TypeId::BigInt, Value(terms.greatest)},
            {"seqmin", TypeId::BigInt, Value(terms.least)},
            {"seqcache", TypeId::BigInt, Value(terms.cache)},
            {"seqcycle", terms.cycles}};
}

Cells pg_depend(const pg::Dependency& dependency) {
    const auto& [dependent, needed, kind] = dependency;
    return {{"classid", dependent.catalog},
            {"objid", dependent.oid},
            {"objsubid", dependent.column},
            {"refclassid", needed.catalog},
            {"refobjid", needed.oid},
            {"refobjsubid", needed.column},
            {"deptype", kind}};
}

Cells pg_description(const pg::Description& description) {
    const auto& [subject, text] = description;
    return {{"objoid", subject.oid},
            {"classoid", subject.catalog},
            {"objsubid", subject.column},
            {"description", text}};
}

Cells pg_tables(const pg::Relation& table) {
    return {
        {"schemaname", table.name.schema},       {"tablename", table.name.name}, {"tableowner", kOnlyName},
        {"hasindexes", table.has_index},         {"tablespace", TypeId::Text},   {"hasrules", false},
        {"hastriggers", table.has_foreign_keys}, {"rowsecurity", false}};
}

Cells pg_views(const Defined& view) {
    return {{"schemaname", view.relation.name.schema},
            {"viewname", view.relation.name.name},
            {"viewowner", kOnlyName},
            {"definition", view.definition}};
}

Cells pg_matviews(const Defined& view) {
    return {{"schemaname", view.relation.name.schema},
            {"matviewname", view.relation.name.name},
            {"matviewowner", kOnlyName},
            {"definition", view.definition},
            {"hasindexes", view.relation.has_index},
            {"ispopulated", true}};
}

Cells pg_indexes(const Defined& index) {
    return {{"schemaname", index.relation.name.schema},
            {"tablename", index.relation.index.table_name.name},
            {"indexname", index.relation.name.name},
            {"indexdef", index.definition}};
}

Cells pg_sequences(const pg::Relation& sequence) {
    const catalog::SequenceTerms& terms = sequence.terms;
    return {{"schemaname", sequence.name.schema},
            {"sequencename", sequence.name.name},
            {"sequenceowner", kOnlyName},
            {"data_type", Type(terms.type).name()},
            {"start_value", TypeId::BigInt, Value(terms.start)},
            {"min_value", TypeId::BigInt, Value(terms.least)},
            {"max_value", TypeId::BigInt, Value(terms.greatest)},
            {"increment_by", TypeId::BigInt, Value(terms.increment)},
            {"cycle", terms.cycles},
            {"cache_size", TypeId::BigInt, Value(terms.cache)}};
}

}  // namespace

std::vector<BuiltinRelation> pg_object_relations() {
    const std::string schema = "pg_catalog";
    return {
        relation_of({schema, "pg_namespace"}, all_schemas, pg_namespace),
        relation_of({schema, "pg_class"}, kRelations, pg_class),
        relation_of({schema, "pg_attribute"}, all_attributes<true>, pg_attribute),
        relation_of({schema, "pg_attrdef"}, all_attributes<false>, pg_attrdef,
                    [](const pg::Attribute& attribute) { return attribute.default_value.has_value(); }),
        relation_of({schema, "pg_index"}, all_indexes, pg_index),
        relation_of({schema, "pg_constraint"}, kConstraints, pg_constraint),
        relation_of({schema, "pg_inherits"}, kRelations, pg_inherits,
                    [](const pg::Relation& relation) { return relation.parent != kNoOid; }),
        relation_of({schema, "pg_partitioned_table"}, kRelations, pg_partitioned_table, has_kind<'p'>),
        relation_of({schema, "pg_rewrite"}, kRelations, pg_rewrite, has_kind<'v', 'm'>),
        relation_of({schema, "pg_sequence"}, kRelations, pg_sequence, has_kind<'S'>),
        relation_of({schema, "pg_depend"}, all_of<&pg::Model::dependencies>, pg_depend),
        relation_of({schema, "pg_description"}, all_of<&pg::Model::descriptions>, pg_description),
        relation_of({schema, "pg_tables"}, kRelations, pg_tables, has_kind<'r', 'p'>),
        relation_of({schema, "pg_views"}, all_defined<'v'>, pg_views),
        relation_of({schema, "pg_matviews"}, all_defined<'m'>, pg_matviews),
        relation_of({schema, "pg_indexes"}, all_defined<'i', 'I'>, pg_indexes),
        relation_of({schema, "pg_sequences"}, kRelations, pg_sequences, has_kind<'S'>),
    };
}

}  // namespace tideline::adapter
