#include "sql/pg_catalog/oids.h"

#include "core/values/collation.h"
#include "core/values/type_oids.h"

namespace tideline::sql::pg {
namespace {

// Objects come first, then what is hashed, and then arrays. All fit a signed 32-bit integer.
constexpr ObjectNumber kFirstHashedOid = ObjectNumber{1} << 29;
constexpr ObjectNumber kFirstArrayOid = ObjectNumber{1} << 30;

ObjectNumber oid_of_id(ObjectId id) {
    return kFirstUserOid + static_cast<ObjectNumber>(id) % (kFirstHashedOid - kFirstUserOid);
}

}  // namespace

ObjectNumber catalog_oid(std::string_view name) {
    static const std::map<std::string_view, ObjectNumber> known{
        {"pg_am", 2601},        {"pg_attrdef", 2604},    {"pg_attribute", 1249}, {"pg_class", 1259},
        {"pg_collation", 3456}, {"pg_constraint", 2606}, {"pg_database", 1262},  {"pg_extension", 3079},
        {"pg_language", 2612},  {"pg_namespace", 2615},  {"pg_proc", 1255},      {"pg_rewrite", 2618},
        {"pg_type", 1247}};
    const auto found = known.find(name);
    return found != known.end() ? found->second : kNoOid;
}

ObjectNumber oid_of(const catalog::Object& object) {
    const ObjectNumber fixed =
        object.name.schema == catalog::kSystemSchema ? catalog_oid(object.name.name) : kNoOid;
    return fixed != kNoOid ? fixed : oid_of_id(object.id);
}

ObjectNumber schema_oid(const std::string& schema) {
    if (schema == catalog::kSystemSchema) return 11;
    return schema == catalog::kDefaultSchema ? 2200 : hashed_oid(schema);
}

ObjectNumber collation_oid(const Type& type) {
    constexpr ObjectNumber kDefaultCollationOid = 100;
    if (!type.is_collatable() || type.named) return kNoOid;
    return type.collation == nullptr ? kDefaultCollationOid : hashed_oid(type.collation->name());
}

ObjectNumber array_oid(ObjectNumber element) {
    return kFirstArrayOid + element;
}

ObjectNumber hashed_oid(std::string_view name) {
    return kFirstHashedOid + static_cast<ObjectNumber>(std::hash<std::string_view>()(name) % kFirstHashedOid);
}

NamedType named_type(ObjectId id, const catalog::Name& name) {
    const ObjectNumber oid = oid_of_id(id);
    return {static_cast<Oid>(oid), static_cast<Oid>(array_oid(oid)), name.to_sql(), name.to_qualified_sql()};
}

}  // namespace tideline::sql::pg
