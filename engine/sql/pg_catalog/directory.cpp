#include "sql/pg_catalog/directory.h"

#include "core/values/type_oids.h"
#include "expr/scalars/quoting.h"
#include "sql/parser/parser.h"

namespace tideline::sql::pg {
namespace {

using catalog::NameSet;

ast::TypeName parse_type(std::string_view written) {
    try {
        const ast::StatementPtr statement = parse_statement(fmt::format("SELECT NULL::{}", written));
        const auto* query = statement->as<ast::SelectStatement>();
        const auto* select = query == nullptr ? nullptr : std::get_if<ast::Select>(&query->query->body);
        if (select != nullptr && select->items.size() == 1 && select->items[0].alias.empty() &&
            select->from.empty()) {
            if (const auto* cast = select->items[0].value->as<ast::Cast>()) return cast->type;
        }
    } catch (Error& error) {
        error.position.reset();
        throw;
    }
    throw Error(sqlstate::kSyntaxError, "invalid type name \"{}\"", written);
}

}  // namespace

Directory::Index::Index(const catalog::Catalog& catalog) : model(catalog) {
    for (const Relation& each : model.relations) relations[each.oid] = &each;
    for (const Constraint& each : model.constraints) constraints[each.oid] = &each;
    for (const DataType& each : model.types) types[each.oid] = types[array_oid(each.oid)] = &each;
    for (const Routine& each : model.routines) routines[each.oid] = &each;
}

const Directory::Index& Directory::index() const {
    std::call_once(is_indexed_, [this] { index_.emplace(catalog_); });
    return *index_;
}

std::vector<std::string> Directory::schemas(bool with_implicit) const {
    std::vector<std::string> names = with_implicit ? path_.searched(NameSet::Relations) : path_.schemas;
    for (std::string& name : names) name = path_.expand(name);
    std::erase_if(
        names, [&](const std::string& name) { return catalog_.find<catalog::Namespace>(name) == nullptr; });
    return names;
}

std::optional<ObjectNumber> Directory::relation_number(std::string_view written) const {
    const ast::Name name = parse_name(written);
    if (const catalog::Object* object = catalog_.search(name.schema, name.name, path_))
        return oid_of(*object);
    for (const Relation& relation : model().relations) {
        if (relation.name.name == name.name &&
            (name.schema.empty() ? definitions().is_visible(relation.name)
                                 : relation.name.schema == path_.expand(name.schema)))
            return relation.oid;
    }
    return std::nullopt;
}

std::optional<ObjectNumber> Directory::type_number(std::string_view written) const {
    const ast::TypeName name = parse_type(written);
    if (name.schema.empty() || name.schema == catalog::kSystemSchema) {
        const auto known = std::ranges::find(pg_types(), name.name, &PgType::name);
        if (known != pg_types().end()) return name.array ? known->array_oid : known->oid;
        if (pseudo_types().contains(name.name)) return pseudo_types().at(name.name);
    }
    const catalog::Object* declared = catalog_.search(name.schema, name.name, path_, NameSet::Types);
    if (declared == nullptr) return std::nullopt;
    return name.array ? array_oid(oid_of(*declared)) : oid_of(*declared);
}

std::optional<ObjectNumber> Directory::number_of(std::string_view kind, std::string_view name) const {
    if (kind == "regclass") return relation_number(name);
    if (kind == "regtype") return type_number(name);
    const ast::Name parsed = parse_name(name);
    if (kind == "regnamespace" && parsed.schema.empty() &&
        catalog_.find<catalog::Namespace>(parsed.name) != nullptr)
        return schema_oid(parsed.name);
    if (kind == "regrole" && parsed.name == expr::kOnlyName) return kUserOid;
    const catalog::Object* routine =
        kind == "regproc" ? catalog_.search(parsed.schema, parsed.name, path_, NameSet::Routines) : nullptr;
    return routine != nullptr ? std::optional(oid_of(*routine)) : std::nullopt;
}

std::optional<std::string> Directory::name_of(std::string_view kind, ObjectNumber oid) const {
    if (oid == kNoOid) return "-";
    if (kind == "regtype") return type_name(oid);
    if (kind == "regrole" && oid == kUserOid) return expr::kOnlyName;
    if (kind == "regclass" && relation(oid) != nullptr) return definitions().name(relation(oid)->name);
    if (kind == "regnamespace") {
        for (const auto* schema : catalog_.all<catalog::Namespace>()) {
            if (schema_oid(schema->name) == oid) return expr::quote_name_if_needed(schema->name);
        }
    }
    if (!kind.starts_with("regproc") || routine(oid) == nullptr) return std::nullopt;
    const std::string name = definitions().name(routine(oid)->name, NameSet::Routines);
    std::vector<std::string> types;
    for (const Routine::Parameter& parameter : routine(oid)->parameters) {
        if (parameter.mode != 'o' && parameter.mode != 't')
            types.push_back(type_name(parameter.type).value_or(""));
    }
    return kind == "regproc" ? name : fmt::format("{}({})", name, fmt::join(types, ","));
}

std::optional<std::string> Directory::type_name(ObjectNumber oid, std::int32_t modifiers) const {
    if (oid == kInt2VectorOid || oid == kOidVectorOid)
        return oid == kOidVectorOid ? "oidvector" : "int2vector";
    if (const PgType* known = std::in_range<Oid>(oid) ? find_pg_type(static_cast<Oid>(oid)) : nullptr) {
        const Type held = with_packed_modifiers(type_of(*known, known->oid), modifiers);
        const std::string name = pg_type_of(held).oid == known->oid ? held.name() : std::string(known->name);
        return oid == known->oid ? name : name + "[]";
    }
    for (const auto& [name, number] : pseudo_types()) {
        if (number == oid) return std::string(name);
    }
    const DataType* declared = type(oid);
    if (declared == nullptr) return std::nullopt;
    return definitions().name(declared->name, NameSet::Types) + (oid == declared->oid ? "" : "[]");
}

}  // namespace tideline::sql::pg
