// The relations of pg_catalog that never change. Most are empty: they list features that Tideline
// does not have, and that psql asks about for every table.

#include "adapter/introspection/cells.h"
#include "core/values/type_oids.h"

namespace tideline::adapter {
namespace {

struct ListedType {
    PgType base{};
    bool array = false;
};

std::vector<ListedType> all_types(const catalog::Catalog& /*catalog*/) {
    std::vector<ListedType> types;
    for (const PgType& type : pg_types()) types.insert(types.end(), {{type, false}, {type, true}});
    return types;
}

Cells pg_type(const ListedType& type) {
    const auto& [base, array] = type;
    return {{"oid", Word{array ? base.array_oid : base.oid}},
            {"typname", fmt::format("{}{}", array ? "_" : "", base.name)},
            {"typnamespace", sql::pg::schema_oid("pg_catalog")},
            {"typowner", kUserOid},
            {"typlen", array ? std::int16_t{-1} : base.length},
            {"typtype", base.category == 'P' ? 'p' : 'b'},
            {"typcategory", array ? 'A' : base.category},
            {"typdelim", ','},
            {"typrelid", kNoOid},
            {"typelem", array ? Word{base.oid} : kNoOid},
            {"typarray", array ? kNoOid : Word{base.array_oid}},
            {"typinput", array ? "array_in" : fmt::format("{}in", base.name)},
            {"typnotnull", false},
            {"typbasetype", kNoOid},
            {"typtypmod", -1},
            {"typcollation", kNoOid}};
}

BuiltinRelation with_rows(const char* name, const std::vector<Cells>& listed) {
    Schema columns;
    for (const Cell& cell : listed.front()) columns.push_back(cell.field);
    std::vector<Row> rows(listed.size());
    for (std::size_t i = 0; i < listed.size(); ++i) {
        for (const Cell& cell : listed[i]) rows[i].push_back(cell.value);
    }
    return {{"pg_catalog", name}, std::move(columns), [rows](const Coordinator&, const catalog::Catalog&) {
                return rows;
            }};
}

BuiltinRelation without_rows(const char* name, Schema columns) {
    return {{"pg_catalog", name}, std::move(columns), [](const Coordinator&, const catalog::Catalog&) {
                return std::vector<Row>();
            }};
}

}  // namespace

std::vector<BuiltinRelation> pg_fixed_relations() {
    const Type oid = TypeId::BigInt;
    const Type text = TypeId::Text;
    const Type flag = TypeId::Boolean;
    const Type number = TypeId::Integer;
    constexpr int kUtf8Code = 6;
    return {
        relation_of({"pg_catalog", "pg_type"}, all_types, pg_type),
        with_rows("pg_am", {{{"oid", kHeapMethodOid}, {"amname", "heap"}, {"amtype", 't'}},
                            {{"oid", kHashMethodOid}, {"amname", "hash"}, {"amtype", 'i'}}}),
        with_rows("pg_roles", {{{"oid", kUserOid}, {"rolname", kOnlyName}, {"rolsuper", true}}}),
        with_rows("pg_database", {{{"oid", Word{1}},
                                   {"datname", kOnlyName},
                                   {"datdba", kUserOid},
                                   {"encoding", kUtf8Code},
                                   {"datlocprovider", 'c'},
                                   {"datistemplate", false},
                                   {"datallowconn", true},
                                   {"datcollate", "C"},
                                   {"datctype", "C.UTF-8"},
                                   {"daticulocale", text},
                                   {"datacl", Type::array_of(text)}}}),
        without_rows("pg_collation", {{"oid", oid}, {"collname", text}}),
        without_rows("pg_description",
                     {{"objoid", oid}, {"classoid", oid}, {"objsubid", number}, {"description", text}}),
        without_rows(
            "pg_inherits",
            {{"inhrelid", oid}, {"inhparent", oid}, {"inhseqno", number}, {"inhdetachpending", flag}}),
        without_rows("pg_policy", {{"polname", text},
                                   {"polrelid", oid},
                                   {"polcmd", text},
                                   {"polpermissive", flag},
                                   {"polroles", Type::array_of(oid)},
                                   {"polqual", text},
                                   {"polwithcheck", text}}),
        without_rows("pg_publication", {{"oid", oid}, {"pubname", text}, {"puballtables", flag}}),
        without_rows("pg_publication_namespace", {{"pnpubid", oid}, {"pnnspid", oid}}),
        without_rows("pg_publication_rel", {{"prpubid", oid},
                                            {"prrelid", oid},
                                            {"prqual", text},
                                            {"prattrs", Type::array_of(TypeId::SmallInt)}}),
        without_rows("pg_rewrite", {{"oid", oid}, {"rulename", text}, {"ev_class", oid}}),
        without_rows("pg_statistic_ext", {{"oid", oid},
                                          {"stxrelid", oid},
                                          {"stxname", text},
                                          {"stxnamespace", oid},
                                          {"stxstattarget", number},
                                          {"stxkind", Type::array_of(text)}}),
    };
}

}  // namespace tideline::adapter
