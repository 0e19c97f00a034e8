// The relations of pg_catalog that describe types, collations and functions.

#include "adapter/introspection/pg/cells.h"
#include "core/values/collation.h"
#include "core/values/type_oids.h"

namespace tideline::adapter {
namespace {

namespace pg = sql::pg;

struct ListedType {
    Word oid = 0;
    catalog::Name name{};
    char kind = 'b';
    char category = 'U';
    std::int16_t length = -1;
    Word element = 0, array = 0, collation = 0;
    pg::Attribute value{};  ///< Of a domain.
};

std::vector<ListedType> all_types(const catalog::Catalog& catalog) {
    const std::string system(catalog::kSystemSchema);
    std::vector<ListedType> types;
    const auto add_with_array = [&](const ListedType& type) {
        types.push_back(type);
        types.push_back({.oid = type.array,
                         .name = {type.name.schema, "_" + type.name.name},
                         .category = 'A',
                         .element = type.oid,
                         .collation = type.collation});
    };
    for (const PgType& type : pg_types()) {
        add_with_array({type.oid,
                        {system, std::string(type.name)},
                        type.category == 'P' ? 'p' : 'b',
                        type.category,
                        type.length,
                        kNoOid,
                        type.array_oid,
                        pg::collation_oid(type_of(type, type.oid))});
    }
    for (const auto& [name, oid] : pg::pseudo_types())
        types.push_back({oid, {system, std::string(name)}, 'p', 'P'});
    types.push_back({kInt2VectorOid, {system, "int2vector"}, 'b', 'A', -1, oid_of(Type(TypeId::SmallInt))});
    types.push_back({kOidVectorOid, {system, "oidvector"}, 'b', 'A', -1, oid_of(Type(TypeId::BigInt))});
    for (const pg::DataType& type : pg::Model(catalog).types) {
        const Type base = type.value ? type.value->field.type : Type();
        add_with_array({type.oid, type.name, type.value ? 'd' : 'e',
                        type.value ? pg_type_of(base).category : 'E', -1, kNoOid, pg::array_oid(type.oid),
                        pg::collation_oid(base), type.value.value_or(pg::Attribute())});
    }
    return types;
}

Cells pg_type(const ListedType& type) {
    const pg::Attribute& value = type.value;
    const auto function = [&](std::string_view suffix) {
        return (type.category == 'A' ? "array_" : type.name.name) + std::string(suffix);
    };
    return {{"oid", type.oid},
            {"typname", Type::of(TypeId::Text, {19, 1003, "name", "name"}), Value(type.name.name)},
            {"typnamespace", pg::schema_oid(type.name.schema)},
            {"typowner", kUserOid},
            {"typlen", type.length},
            {"typbyval", type.length > 0 && type.length <= 8},
            {"typtype", type.kind},
            {"typcategory", type.category},
            {"typispreferred", false},
            {"typisdefined", true},
            {"typdelim", ','},
            {"typrelid", kNoOid},
            {"typelem", type.element},
            {"typarray", type.array},
            {"typinput", function("in")},
            {"typoutput", function("out")},
            {"typreceive", function("recv")},
            {"typsend", function("send")},
            {"typalign", 'i'},
            {"typstorage", 'p'},
            {"typnotnull", value.not_null},
            {"typbasetype", value.type},
            {"typtypmod", value.is_of_domain ? -1 : packed_modifiers(value.field.type)},
            {"typndims", value.field.type.array ? 1 : 0},
            {"typcollation", type.collation},
            {"typdefaultbin", value.default_value},
            {"typdefault", value.default_value},
            {"typacl", text_array()}};
}

struct Label {
    Word type = 0;
    double place = 0;
    std::string text;
};

std::vector<Label> all_labels(const catalog::Catalog& catalog) {
    std::vector<Label> labels;
    for (const pg::DataType& type : pg::Model(catalog).types) {
        double place = 0;
        for (const NamedType::Label& label : type.labels) labels.push_back({type.oid, ++place, label.text});
    }
    return labels;
}

/// Some clients take the order of the numbers for that of the labels.
Cells pg_enum(const Label& label) {
    return {{"oid", pg::hashed_oid(std::to_string(label.type)) + static_cast<Word>(label.place)},
            {"enumtypid", label.type},
            {"enumsortorder", label.place},
            {"enumlabel", label.text}};
}

/// The default one, and those that some column has.
std::vector<const Collation*> all_collations(const catalog::Catalog& catalog) {
    std::vector<const Collation*> collations{nullptr};
    for (const catalog::Object* object : catalog.objects()) {
        for (const Field& column : object->columns) {
            if (std::ranges::count(collations, column.type.collation) == 0)
                collations.push_back(column.type.collation);
        }
    }
    return collations;
}

Cells pg_collation(const Collation* const& collation) {
    Type text = TypeId::Text;
    text.collation = collation;
    const std::string& name = Collation::or_default(collation).name();
    const char provider = name.ends_with("-x-icu") ? 'i' : 'c';
    return {{"oid", pg::collation_oid(text)},
            {"collname", name},
            {"collnamespace", pg::schema_oid("pg_catalog")},
            {"collowner", kUserOid},
            {"collprovider", collation == nullptr ? 'd' : provider},
            {"collisdeterministic", true},
            {"collencoding", -1},
            {"collcollate", name},
            {"collctype", name},
            {"colliculocale", TypeId::Text}};
}

Cells pg_proc(const pg::Routine& routine) {
    std::vector<Word> inputs;
    std::vector<Word> all;
    std::vector<std::string> modes;
    std::vector<std::string> names;
    std::vector<std::string> defaults;
    for (const auto& [name, type, mode, default_value] : routine.parameters) {
        if (mode != 'o' && mode != 't') inputs.push_back(type);
        if (!default_value.empty()) defaults.push_back(default_value);
        all.push_back(type);
        modes.emplace_back(1, mode);
        names.push_back(name);
    }
    if (std::ranges::count(modes, "i") == std::ssize(modes)) all.clear();
    if (all.empty()) modes.clear();
    if (std::ranges::count(names, "") == std::ssize(names)) names.clear();
    std::vector<std::string> settings;
    if (routine.search_path) settings.push_back("search_path=" + *routine.search_path);
    return {{"oid", routine.oid},
            {"proname", routine.name.name},
            {"pronamespace", pg::schema_oid(routine.name.schema)},
            {"proowner", kUserOid},
            {"prolang", kSqlLanguageOid},
            {"procost", 100.0},
            {"prorows", routine.returns_set ? 1000.0 : 0.0},
            {"provariadic", kNoOid},
            {"prosupport", "-"},
            {"prokind", routine.is_aggregate ? 'a' : 'f'},
            {"prosecdef", false},
            {"proleakproof", false},
            {"proisstrict", routine.is_strict},
            {"proretset", routine.returns_set},
            {"provolatile", routine.volatility},
            {"proparallel", 'u'},
            {"pronargs", static_cast<std::int16_t>(inputs.size())},
            {"pronargdefaults", static_cast<std::int16_t>(defaults.size())},
            {"prorettype", routine.result},
            {"proargtypes", vector_of(TypeId::BigInt), inputs},
            {"proallargtypes", Type::array_of(oid_type()), all},
            {"proargmodes", Type::array_of(code_type()), modes},
            {"proargnames", text_array(), names},
            {"proargdefaults", TypeId::Text, text_or_null(fmt::to_string(fmt::join(defaults, ", ")))},
            {"protrftypes", Type::array_of(TypeId::BigInt)},
            {"prosrc", routine.body},
            {"probin", TypeId::Text},
            {"prosqlbody", TypeId::Text},
            {"proconfig", text_array(), settings},
            {"proacl", text_array()}};
}

Cells pg_aggregate(const pg::Routine& aggregate) {
    return {{"aggfnoid", aggregate.oid},
            {"aggkind", 'n'},
            {"aggnumdirectargs", std::int16_t{0}},
            {"aggtransfn", aggregate.step},
            {"aggfinalfn", aggregate.finish},
            {"aggcombinefn", "-"},
            {"aggserialfn", "-"},
            {"aggdeserialfn", "-"},
            {"aggmtransfn", "-"},
            {"aggminvtransfn", "-"},
            {"aggmfinalfn", "-"},
            {"aggfinalextra", false},
            {"aggmfinalextra", false},
            {"aggfinalmodify", 'r'},
            {"aggmfinalmodify", 'r'},
            {"aggsortop", kNoOid},
            {"aggtranstype", aggregate.state},
            {"aggtransspace", 0},
            {"aggmtranstype", kNoOid},
            {"aggmtransspace", 0},
            {"agginitval", aggregate.initial},
            {"aggminitval", TypeId::Text}};
}

}  // namespace

std::vector<BuiltinRelation> pg_declaration_relations() {
    const std::string schema = "pg_catalog";
    return {
        relation_of({schema, "pg_type"}, all_types, pg_type),
        relation_of({schema, "pg_enum"}, all_labels, pg_enum),
        relation_of({schema, "pg_collation"}, all_collations, pg_collation),
        relation_of({schema, "pg_proc"}, all_of<&pg::Model::routines>, pg_proc),
        relation_of({schema, "pg_aggregate"}, all_of<&pg::Model::routines>, pg_aggregate,
                    [](const pg::Routine& routine) { return routine.is_aggregate; }),
    };
}

}  // namespace tideline::adapter
