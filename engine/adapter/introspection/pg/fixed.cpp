// The relations of pg_catalog that never change. Most are empty: they list features that Tideline
// does not have, and that psql and pg_dump ask about.

#include <absl/strings/str_split.h>

#include "adapter/introspection/pg/cells.h"

namespace tideline::adapter {
namespace {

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

/// A column is an oid unless its name is followed by a colon and a letter for its type.
BuiltinRelation without_rows(const char* name, std::string_view listed) {
    static const std::map<char, Type> types{{'b', TypeId::Boolean},
                                            {'c', code_type()},
                                            {'i', TypeId::Integer},
                                            {'t', TypeId::Text},
                                            {'I', Type::array_of(TypeId::SmallInt)},
                                            {'O', Type::array_of(TypeId::BigInt)},
                                            {'T', text_array()}};
    Schema columns;
    for (const std::string& column : std::vector<std::string>(absl::StrSplit(std::string(listed), ' '))) {
        const std::size_t colon = column.find(':');
        columns.push_back(
            {column.substr(0, colon), colon == std::string::npos ? oid_type() : types.at(column.back())});
    }
    return {{"pg_catalog", name}, std::move(columns), [](const Coordinator&, const catalog::Catalog&) {
                return std::vector<Row>();
            }};
}

constexpr auto kEmptyRelations = std::to_array<std::pair<const char*, const char*>>({
    {"pg_amop", "oid amopfamily"},
    {"pg_amproc", "oid amprocfamily"},
    {"pg_auth_members", "roleid member grantor admin_option:b"},
    {"pg_cast", "oid castsource casttarget castfunc castcontext:c castmethod:c"},
    {"pg_conversion", "oid conname:t connamespace conowner"},
    {"pg_db_role_setting", "setdatabase setrole setconfig:T"},
    {"pg_default_acl", "oid defaclrole defaclnamespace defaclobjtype:c defaclacl:T"},
    {"pg_event_trigger", "oid evtname:t evtevent:t evtowner evtfoid evtenabled:c evttags:T"},
    {"pg_foreign_data_wrapper", "oid fdwname:t fdwowner fdwhandler fdwvalidator fdwacl:T fdwoptions:T"},
    {"pg_foreign_server", "oid srvname:t srvowner srvfdw srvtype:t srvversion:t srvacl:T srvoptions:T"},
    {"pg_foreign_table", "ftrelid ftserver ftoptions:T"},
    {"pg_init_privs", "objoid classoid objsubid:i privtype:c initprivs:T"},
    {"pg_largeobject_metadata", "oid lomowner lomacl:T"},
    {"pg_opclass", "oid opcmethod opcname:t opcnamespace opcowner opcfamily opcintype opcdefault:b"},
    {"pg_operator", "oid oprname:t oprnamespace oprowner oprkind:c oprleft oprright oprresult oprcode"},
    {"pg_opfamily", "oid opfmethod opfname:t opfnamespace opfowner"},
    {"pg_policy", "oid polname:t polrelid polcmd:t polpermissive:b polroles:O polqual:t polwithcheck:t"},
    {"pg_publication",
     "oid pubname:t pubowner puballtables:b pubinsert:b pubupdate:b pubdelete:b pubtruncate:b pubviaroot:b"},
    {"pg_publication_namespace", "oid pnpubid pnnspid"},
    {"pg_publication_rel", "oid prpubid prrelid prqual:t prattrs:I"},
    {"pg_range", "rngtypid rngsubtype rngmultitypid rngcollation"},
    {"pg_seclabel", "objoid classoid objsubid:i provider:t label:t"},
    {"pg_seclabels", "objoid classoid objsubid:i provider:t label:t"},
    {"pg_shdescription", "objoid classoid description:t"},
    {"pg_shseclabel", "objoid classoid provider:t label:t"},
    {"pg_statistic_ext", "oid stxrelid stxname:t stxnamespace stxowner stxstattarget:i stxkind:T"},
    {"pg_subscription",
     "oid subdbid subname:t subowner subenabled:b subbinary:b substream:b subtwophasestate:c "
     "subdisableonerr:b subconninfo:t subslotname:t subsynccommit:t subpublications:T"},
    {"pg_tablespace", "oid spcname:t spcowner spcacl:T spcoptions:T"},
    {"pg_transform", "oid trftype trflang trffromsql trftosql"},
    {"pg_trigger", "oid tgrelid tgparentid tgname:t tgfoid tgtype:i tgenabled:c tgisinternal:b tgconstraint"},
    {"pg_ts_config", "oid cfgname:t cfgnamespace cfgowner cfgparser"},
    {"pg_ts_dict", "oid dictname:t dictnamespace dictowner dicttemplate dictinitoption:t"},
    {"pg_ts_parser", "oid prsname:t prsnamespace prsstart prstoken prsend prsheadline prslextype"},
    {"pg_ts_template", "oid tmplname:t tmplnamespace tmplinit tmpllexize"},
});

Cells role(Word oid, const char* name) {
    const bool is_user = oid == kUserOid;
    return {{"oid", oid},
            {"rolname", name},
            {"rolsuper", is_user},
            {"rolinherit", true},
            {"rolcreaterole", false},
            {"rolcreatedb", false},
            {"rolcanlogin", is_user},
            {"rolreplication", false},
            {"rolconnlimit", -1},
            {"rolvaliduntil", TypeId::TimestampTz},
            {"rolbypassrls", false}};
}

Cells method(Word oid, const char* name, char kind) {
    return {{"oid", oid}, {"amname", name}, {"amtype", kind}, {"amhandler", "-"}};
}

}  // namespace

std::vector<BuiltinRelation> pg_fixed_relations() {
    constexpr int kUtf8Code = 6;
    std::vector<BuiltinRelation> relations{
        with_rows("pg_am", {method(kHeapMethodOid, "heap", 't'), method(kBtreeMethodOid, "btree", 'i')}),
        with_rows("pg_roles",
                  {role(kUserOid, kOnlyName), role(sql::pg::kDatabaseOwnerOid, "pg_database_owner")}),
        with_rows("pg_user", {{{"usename", kOnlyName}, {"usesysid", kUserOid}, {"usesuper", true}}}),
        with_rows("pg_database", {{{"oid", Word{1}},
                                   {"datname", kOnlyName},
                                   {"datdba", kUserOid},
                                   {"encoding", kUtf8Code},
                                   {"datlocprovider", 'c'},
                                   {"datistemplate", false},
                                   {"datallowconn", true},
                                   {"datconnlimit", -1},
                                   {"datfrozenxid", kNoOid},
                                   {"datminmxid", kNoOid},
                                   {"dattablespace", kNoOid},
                                   {"datcollate", "C"},
                                   {"datctype", "C.UTF-8"},
                                   {"daticulocale", TypeId::Text},
                                   {"datcollversion", TypeId::Text},
                                   {"datacl", text_array()}}}),
        with_rows("pg_extension", {{{"oid", sql::pg::kExtensionOid},
                                    {"extname", "tideline"},
                                    {"extowner", kUserOid},
                                    {"extnamespace", sql::pg::schema_oid("pg_catalog")},
                                    {"extrelocatable", false},
                                    {"extversion", "1"},
                                    {"extconfig", Type::array_of(TypeId::BigInt)},
                                    {"extcondition", text_array()}}}),
        with_rows("pg_language", {{{"oid", kSqlLanguageOid},
                                   {"lanname", "sql"},
                                   {"lanowner", kUserOid},
                                   {"lanispl", false},
                                   {"lanpltrusted", true},
                                   {"lanplcallfoid", kNoOid},
                                   {"laninline", kNoOid},
                                   {"lanvalidator", kNoOid},
                                   {"lanacl", text_array()}}}),
    };
    for (const auto& [name, columns] : kEmptyRelations) relations.push_back(without_rows(name, columns));
    relations.push_back(without_rows("pg_available_extensions", "name:t default_version:t comment:t"));
    relations.back().function = "pg_available_extensions";
    return relations;
}

}  // namespace tideline::adapter
