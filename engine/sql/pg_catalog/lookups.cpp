#include "sql/pg_catalog/lookups.h"

#include <absl/strings/numbers.h>

#include "core/spelling.h"
#include "core/values/list.h"
#include "core/values/type_oids.h"
#include "expr/calls.h"
#include "expr/coercion.h"
#include "expr/scalars/quoting.h"
#include "sql/pg_catalog/directory.h"

namespace tideline::sql::pg {
namespace {

using catalog::NameSet;

Value format_type(const Directory& directory, const Row& given) {
    if (given[0].is_null()) return {};
    const auto modifiers = static_cast<std::int32_t>(given[1].is_null() ? -1 : given[1].word());
    return Value(
        directory.type_name(given[0].word(), modifiers).value_or(given[0].word() == kNoOid ? "-" : "???"));
}

Value expression(const Directory& directory, const Row& given) {
    const std::string& written = given[0].bytes();
    const Relation* relation = directory.relation(given[1].word());
    if (relation != nullptr && relation->object != nullptr && relation->object->is<catalog::Table>())
        return Value(directory.definitions().expression(*relation->object, written));
    // A domain's default comes with no number.
    for (const DataType& type : directory.model().types) {
        if (relation == nullptr && type.value && type.value->default_value == written)
            return Value(directory.definitions().expression(*type.object, written));
    }
    return given[0];
}

Value view_definition(const Directory& directory, const Row& given) {
    const Relation* view = directory.relation(given[0].word());
    return view != nullptr && view->is_view() ? Value(directory.definitions().view(*view->object)) : Value();
}

Value index_definition(const Directory& directory, const Row& given) {
    const Relation* index = directory.relation(given[0].word());
    if (index == nullptr || !index->is_index()) return {};
    const Word column = given.size() > 1 ? given[1].word() : 0;
    if (column == 0) return Value(directory.definitions().index(*index));
    const std::vector<std::string> key = directory.definitions().index_key(*index);
    return Value(column > 0 && column <= std::ssize(key) ? key[column - 1] : "");
}

Value constraint_definition(const Directory& directory, const Row& given) {
    const Constraint* constraint = directory.constraint(given[0].word());
    return constraint != nullptr ? Value(directory.definitions().constraint(*constraint)) : Value();
}

Value partition_key(const Directory& directory, const Row& given) {
    const Relation* table = directory.relation(given[0].word());
    return table != nullptr && table->kind == 'p'
               ? Value(table->object->as<catalog::Table>()->partitioning->text)
               : Value();
}

Value ancestors(const Directory& directory, const Row& given) {
    ListBuilder list;
    const Relation* table = directory.relation(given[0].word());
    if (table != nullptr && table->kind != 'p' && table->parent == kNoOid) table = nullptr;
    for (; table != nullptr; table = directory.relation(table->parent))
        list.push(Datum::of(table->oid), Physical::Word);
    return Value(list.finish());
}

Value serial_sequence(const Directory& directory, const Row& given) {
    const Relation* table = directory.relation(given[0].word());
    for (const Relation& sequence : directory.model().relations) {
        if (table != nullptr && sequence.owner && sequence.owner->first == table->oid &&
            table->attributes.at(sequence.owner->second - 1).field.name == given[1].bytes())
            return Value(sequence.name.to_qualified_sql());
    }
    return {};
}

std::string parameter_list(const Directory& directory, const Routine& routine, std::string_view modes,
                           bool with_defaults) {
    static const std::map<char, std::string> leads{
        {'i', ""}, {'v', "VARIADIC "}, {'b', "INOUT "}, {'o', "OUT "}, {'t', ""}};
    std::vector<std::string> listed;
    for (const auto& [name, type, mode, default_value] : routine.parameters) {
        if (modes.find(mode) == std::string_view::npos) continue;
        listed.push_back(leads.at(mode) + (name.empty() ? "" : expr::quote_name_if_needed(name) + " ") +
                         directory.type_name(type).value_or(""));
        if (with_defaults && !default_value.empty()) listed.back() += " DEFAULT " + default_value;
    }
    return fmt::to_string(fmt::join(listed, ", "));
}

template <bool WithDefaults>
Value function_arguments(const Directory& directory, const Row& given) {
    const Routine* routine = directory.routine(given[0].word());
    return routine != nullptr ? Value(parameter_list(directory, *routine, "ivbo", WithDefaults)) : Value();
}

Value function_result(const Directory& directory, const Row& given) {
    const Routine* routine = directory.routine(given[0].word());
    if (routine == nullptr) return {};
    if (const std::string columns = parameter_list(directory, *routine, "t", false); !columns.empty())
        return Value("TABLE(" + columns + ")");
    return Value((routine->returns_set ? "SETOF " : "") + directory.type_name(routine->result).value_or(""));
}

Value function_definition(const Directory& directory, const Row& given) {
    const Routine* routine = directory.routine(given[0].word());
    if (routine == nullptr || routine->is_aggregate) return {};
    static const std::map<char, std::string> volatilities{
        {'i', "IMMUTABLE"}, {'s', "STABLE"}, {'v', "VOLATILE"}};
    return Value(
        fmt::format("CREATE OR REPLACE FUNCTION {}({})\n RETURNS {}\n LANGUAGE sql\n {}{}{}\nAS {}\n",
                    routine->name.to_qualified_sql(), function_arguments<true>(directory, given).bytes(),
                    function_result(directory, given).bytes(), volatilities.at(routine->volatility),
                    routine->is_strict ? " STRICT" : "",
                    routine->search_path ? "\n SET search_path TO " + *routine->search_path : "",
                    quote_literal(routine->body)));
}

template <auto Find, NameSet Set>
Value is_visible(const Directory& directory, const Row& given) {
    if (const auto* item = (directory.*Find)(given[0].word()))
        return Value(Word{directory.definitions().is_visible(item->name, Set)});
    return Set == NameSet::Types && directory.type_name(given[0].word()) ? Value(Word{1}) : Value();
}

Value description(const Directory& directory, Address wanted) {
    for (const auto& [subject, text] : directory.model().descriptions) {
        if (subject.oid == wanted.oid && subject.column == wanted.column &&
            (wanted.catalog == kNoOid || subject.catalog == wanted.catalog))
            return Value(text);
    }
    return {};
}

Value object_description(const Directory& directory, const Row& given) {
    return description(directory,
                       {given.size() > 1 ? catalog_oid(given[1].bytes()) : kNoOid, given[0].word()});
}

Value column_description(const Directory& directory, const Row& given) {
    return description(
        directory, {catalog_oid("pg_class"), given[0].word(), static_cast<std::int32_t>(given[1].word())});
}

Value current_schema(const Directory& directory, const Row& /*given*/) {
    const std::vector<std::string> schemas = directory.schemas(false);
    return schemas.empty() ? Value() : Value(schemas.front());
}

Value current_schemas(const Directory& directory, const Row& given) {
    ListBuilder list;
    for (const std::string& schema : directory.schemas(given[0].word() != 0))
        list.push(Datum::of(schema), Physical::Bytes);
    return Value(list.finish());
}

Value own_temporary_schema(const Directory& directory, const Row& /*given*/) {
    const std::vector<std::string> schemas = directory.schemas(true);
    const auto found = std::ranges::find_if(schemas, catalog::is_temporary_schema);
    return Value(found == schemas.end() ? kNoOid : schema_oid(*found));
}

Value is_others_schema(const Directory& directory, const Row& given) {
    const std::optional<std::string> name = directory.name_of("regnamespace", given[0].word());
    return Value(Word{name && catalog::is_temporary_schema(*name) &&
                      own_temporary_schema(directory, {}).word() != given[0].word()});
}

struct Lookup {
    /// A Reference stands for a relation's number or its name.
    std::vector<TypeId> parameters;
    std::size_t optional =
        0;  ///< How many of the last may be left out. A flag for pretty printing changes nothing.
    Type result;
    Value (*answer)(const Directory&, const Row&) = nullptr;
};

const std::map<std::string_view, Lookup>& lookups() {
    using enum TypeId;
    static const std::map<std::string_view, Lookup> all{
        {"col_description", {{BigInt, Integer}, 0, Text, column_description}},
        {"current_schema", {{}, 0, Text, current_schema}},
        {"current_schemas", {{Boolean}, 0, Type::array_of(Text), current_schemas}},
        {"format_type", {{BigInt, Integer}, 0, Text, format_type}},
        {"obj_description", {{BigInt, Text}, 1, Text, object_description}},
        {"pg_function_is_visible",
         {{BigInt}, 0, Boolean, is_visible<&Directory::routine, NameSet::Routines>}},
        {"pg_get_constraintdef", {{BigInt, Boolean}, 1, Text, constraint_definition}},
        {"pg_get_expr", {{Text, BigInt, Boolean}, 1, Text, expression}},
        {"pg_get_function_arguments", {{BigInt}, 0, Text, function_arguments<true>}},
        {"pg_get_function_identity_arguments", {{BigInt}, 0, Text, function_arguments<false>}},
        {"pg_get_function_result", {{BigInt}, 0, Text, function_result}},
        {"pg_get_functiondef", {{BigInt}, 0, Text, function_definition}},
        {"pg_get_indexdef", {{BigInt, Integer, Boolean}, 2, Text, index_definition}},
        {"pg_get_partkeydef", {{BigInt}, 0, Text, partition_key}},
        {"pg_get_serial_sequence", {{Reference, Text}, 0, Text, serial_sequence}},
        {"pg_get_viewdef", {{Reference, Boolean}, 1, Text, view_definition}},
        {"pg_is_other_temp_schema", {{BigInt}, 0, Boolean, is_others_schema}},
        {"pg_my_temp_schema", {{}, 0, BigInt, own_temporary_schema}},
        {"pg_partition_ancestors", {{Reference}, 0, Type::array_of(Reference), ancestors}},
        {"pg_table_is_visible", {{BigInt}, 0, Boolean, is_visible<&Directory::relation, NameSet::Relations>}},
        {"pg_type_is_visible", {{BigInt}, 0, Boolean, is_visible<&Directory::type, NameSet::Types>}},
        {"to_regclass", {{Text}, 0, Reference}},
        {"to_regnamespace", {{Text}, 0, Reference}},
        {"to_regproc", {{Text}, 0, Reference}},
        {"to_regtype", {{Text}, 0, Reference}},
    };
    return all;
}

Error undefined(std::string_view kind, std::string_view name) {
    if (kind == "regclass") return Error(sqlstate::kUndefinedTable, "relation \"{}\" does not exist", name);
    if (kind == "regnamespace")
        return Error(sqlstate::kInvalidSchemaName, "schema \"{}\" does not exist", name);
    return Error(sqlstate::kUndefinedObject, "{} \"{}\" does not exist", kind.substr(3), name);
}

}  // namespace

Lookups::Lookups(const catalog::Catalog& catalog, const catalog::SearchPath& path)
    : directory_(std::make_shared<Directory>(catalog, path)) {}

bool Lookups::has(std::string_view function) {
    return lookups().contains(function);
}

std::optional<std::string> Lookups::set_column(std::string_view function) {
    return function == "pg_partition_ancestors" ? std::optional("relid") : std::nullopt;
}

std::vector<std::string> Lookups::function_names() {
    std::vector<std::string> names;
    for (const auto& [name, lookup] : lookups()) names.emplace_back(name);
    return names;
}

expr::ExprPtr Lookups::call(const std::string& function, expr::Exprs arguments) const {
    const Lookup& lookup = lookups().at(function);
    if (arguments.size() > lookup.parameters.size() ||
        arguments.size() + lookup.optional < lookup.parameters.size())
        throw Error(sqlstate::kUndefinedFunction, "function {} does not take {} arguments", function,
                    arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const TypeId wanted = lookup.parameters[i];
        arguments[i] =
            expr::coerce(arguments[i], wanted == TypeId::Reference ? identifier_type("regclass") : wanted,
                         expr::CastContext::Implicit);
    }
    if (lookup.answer == nullptr) {
        const auto number = [directory = directory_, kind = function.substr(3)](const Row& given) {
            const std::optional<ObjectNumber> found = directory->number_of(kind, given[0].bytes());
            return found ? Value(*found) : Value();
        };
        return expr::apply({function, number}, std::move(arguments), identifier_type(function.substr(3)));
    }
    return expr::apply(
        {function,
         [directory = directory_, answer = lookup.answer](const Row& given) {
             return answer(*directory, given);
         },
         lookup.answer != format_type},
        std::move(arguments),
        lookup.result.id == TypeId::Reference ? Type::array_of(identifier_type("regclass")) : lookup.result);
}

Type Lookups::identifier_type(const std::string& name) const {
    const PgType& type = *std::ranges::find(pg_types(), name, &PgType::name);
    NamedType named{type.oid, type.array_oid, name, name};
    named.name_of = [directory = directory_, name](Word oid) {
        return directory->name_of(name, oid).value_or(std::to_string(oid));
    };
    named.number_of = [directory = directory_, name](std::string_view written) {
        if (Word oid = 0; written == "-" || absl::SimpleAtoi(std::string(written), &oid)) return oid;
        if (const auto oid = directory->number_of(name, written)) return *oid;
        throw undefined(name, written);
    };
    return Type::of(TypeId::Reference, std::move(named));
}

bool is_identifier_type(const ast::TypeName& type) {
    const auto known = std::ranges::find(pg_types(), type.name, &PgType::name);
    return known != pg_types().end() && known->held_as == TypeId::Reference;
}

}  // namespace tideline::sql::pg
