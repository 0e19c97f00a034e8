#include "sql/pg_catalog/lookups.h"

#include "core/values/json/json.h"
#include "core/values/type_oids.h"
#include "expr/calls.h"
#include "expr/coercion.h"
#include "expr/scalars/quoting.h"
#include "sql/parser/parser.h"
#include "sql/pg_catalog/model.h"

namespace tideline::sql::pg {
namespace {

using expr::ExprPtr;
using expr::quote_name_if_needed;

class Answers {
public:
    template <class Key>
    void add(const Key& key, std::string_view answer) {
        members_.set(fmt::to_string(key), json_string(answer));
    }
    /// NULL for a key with no answer.
    ExprPtr look_up(ExprPtr key) {
        return expr::call("->>", {expr::literal(Value(members_.finish()), TypeId::Jsonb), std::move(key)});
    }

private:
    JsonObjectBuilder members_;
};

ExprPtr number_as_key(const ExprPtr& number) {
    return expr::coerce(expr::coerce(number, TypeId::BigInt, expr::CastContext::Implicit), TypeId::Text,
                        expr::CastContext::Explicit);
}

const catalog::Catalog& catalog_for(std::string_view use, const Environment& environment) {
    if (environment.maintained) throw unsupported(fmt::format("{} in a maintained query", use));
    return environment.catalog;
}

/// Reads a name as SQL would, by parsing it as the end of `SELECT prefix…`.
template <class Node>
Node parse_name(std::string_view prefix, const std::string& name) {
    try {
        const ast::StatementPtr statement = parse_statement(fmt::format("SELECT {}{}", prefix, name));
        const auto* query = statement->as<ast::SelectStatement>();
        const auto* select = query == nullptr ? nullptr : std::get_if<ast::Select>(&query->query->body);
        if (select != nullptr && select->items.size() == 1 && select->items[0].alias.empty() &&
            select->from.empty()) {
            if (const auto* node = select->items[0].value->as<Node>()) return *node;
        }
    } catch (Error& error) {
        error.position.reset();
        throw;
    }
    throw Error(sqlstate::kSyntaxError, "invalid name syntax: \"{}\"", name);
}

/// Nothing if there is no such object.
std::optional<ObjectNumber> number_named(std::string_view type, const std::string& written,
                                         const catalog::Catalog& catalog) {
    if (type == "regtype") {
        const ast::TypeName name = parse_name<ast::Cast>("NULL::", written).type;
        const auto known = std::ranges::find(pg_types(), name.name, &PgType::name);
        if (known == pg_types().end()) return std::nullopt;
        return name.array ? known->array_oid : known->oid;
    }
    const std::vector<std::string> names = parse_name<ast::ColumnRef>("qualified.", written).names;
    if (type == "regnamespace") {
        if (names.size() == 2 && catalog.find<catalog::Namespace>(names[1]) != nullptr)
            return schema_oid(names[1]);
        return std::nullopt;
    }
    for (const Relation& relation : Model(catalog).relations) {
        const bool in_schema = names.size() == 2 ? is_visible(relation.name, catalog)
                                                 : names.size() == 3 && relation.name.schema == names[1];
        if (in_schema && relation.name.name == names.back()) return relation.oid;
    }
    return std::nullopt;
}

ExprPtr name_to_number(std::string_view type, const ExprPtr& operand, bool must_exist,
                       const catalog::Catalog& catalog) {
    const ExprPtr name = expr::coerce(operand, TypeId::Text, expr::CastContext::Implicit);
    const ExprPtr& given = operand->is(expr::Kind::Literal) ? operand : name;
    if (operand->is(expr::Kind::Parameter) || (given->is(expr::Kind::Literal) && given->literal.is_null()))
        return expr::null(TypeId::BigInt);
    if (!given->is(expr::Kind::Literal))
        throw unsupported(fmt::format("{} of a name that is not a constant", type));
    const std::string& written = given->literal.bytes();
    if (!written.empty() && written.find_first_not_of("0123456789") == std::string::npos)
        return expr::coerce(name, TypeId::BigInt, expr::CastContext::Explicit);
    if (const auto number = number_named(type, written, catalog)) return expr::bigint(*number);
    if (!must_exist) return expr::null(TypeId::BigInt);
    if (type == "regclass") throw Error(sqlstate::kUndefinedTable, "relation \"{}\" does not exist", written);
    if (type == "regtype") throw Error(sqlstate::kUndefinedObject, "type \"{}\" does not exist", written);
    throw Error(sqlstate::kInvalidSchemaName, "schema \"{}\" does not exist", written);
}

ExprPtr number_to_name(std::string_view type, const ExprPtr& number, const catalog::Catalog& catalog) {
    if (type == "regtype") return expr::call("format_type", {number, expr::null(TypeId::Integer)});
    Answers names;
    if (type == "regnamespace") {
        for (const auto* schema : catalog.all<catalog::Namespace>())
            names.add(schema_oid(schema->name), quote_name_if_needed(schema->name));
    } else {
        for (const Relation& relation : Model(catalog).relations) {
            const std::string schema =
                is_visible(relation.name, catalog) ? "" : quote_name_if_needed(relation.name.schema) + ".";
            names.add(relation.oid, schema + quote_name_if_needed(relation.name.name));
        }
    }
    const ExprPtr key = number_as_key(number);
    return expr::combine(expr::Kind::Coalesce, {names.look_up(key), key}, TypeId::Text);
}

/// Of the whole index for column zero.
ExprPtr index_definition(const Model& model, const ExprPtr& index, const ExprPtr& column) {
    Answers definitions;
    for (const Relation& relation : model.relations) {
        if (relation.kind != 'i') continue;
        definitions.add(fmt::format("{} 0", relation.oid), *relation.definition);
        for (const Attribute& part : relation.attributes)
            definitions.add(fmt::format("{} {}", relation.oid, part.number), part.indexed_value);
    }
    const ExprPtr prefix =
        expr::call("||", {number_as_key(index), expr::literal(Value(std::string(" ")), TypeId::Text)});
    return definitions.look_up(expr::call("||", {prefix, number_as_key(column)}));
}

/// With the most arguments that each takes. A last one asks for pretty printing, which changes nothing.
const std::map<std::string_view, std::size_t>& lookup_functions() {
    static const std::map<std::string_view, std::size_t> functions{{"pg_get_constraintdef", 2},
                                                                   {"pg_get_indexdef", 3},
                                                                   {"pg_get_viewdef", 2},
                                                                   {"pg_table_is_visible", 1},
                                                                   {"to_regclass", 1},
                                                                   {"to_regnamespace", 1},
                                                                   {"to_regtype", 1}};
    return functions;
}

}  // namespace

bool is_lookup(std::string_view function) {
    return lookup_functions().contains(function);
}

ExprPtr bind_lookup(std::string_view function, const expr::Exprs& arguments, const Environment& environment) {
    if (arguments.empty() || arguments.size() > lookup_functions().at(function))
        throw Error(sqlstate::kUndefinedFunction, "function {} does not take {} arguments", function,
                    arguments.size());
    const catalog::Catalog& catalog = catalog_for(function, environment);
    if (function.starts_with("to_")) return name_to_number(function.substr(3), arguments[0], false, catalog);

    const Model model(catalog);
    if (function == "pg_get_indexdef")
        return index_definition(model, arguments[0], arguments.size() > 1 ? arguments[1] : expr::bigint(0));
    Answers answers;
    if (function == "pg_table_is_visible") {
        for (const Relation& relation : model.relations)
            answers.add(relation.oid, is_visible(relation.name, catalog) ? "t" : "f");
        return expr::coerce(answers.look_up(number_as_key(arguments[0])), TypeId::Boolean,
                            expr::CastContext::Explicit);
    }
    if (function == "pg_get_constraintdef") {
        for (const Constraint& constraint : model.constraints)
            answers.add(constraint.oid, constraint.definition);
        return answers.look_up(number_as_key(arguments[0]));
    }
    for (const Relation& relation : model.relations) {
        if (relation.kind == 'v' || relation.kind == 'm') answers.add(relation.oid, *relation.definition);
    }
    const ExprPtr& view = arguments[0];
    return answers.look_up(
        number_as_key(view->type.is_integer() ? view : name_to_number("regclass", view, true, catalog)));
}

bool is_identifier_type(const ast::TypeName& type) {
    return !type.array && (type.name == "regclass" || type.name == "regtype" || type.name == "regnamespace" ||
                           type.name == "regproc");
}

ExprPtr bind_identifier_cast(const ast::TypeName& type, const ExprPtr& operand, bool as_text,
                             const Environment& environment) {
    if (type.name == "regproc") {
        // Functions have no numbers. Where PostgreSQL's catalogs refer to one, these hold its bare name.
        return expr::call("replace", {operand, expr::literal(Value(std::string("pg_catalog.")), TypeId::Text),
                                      expr::literal(Value(std::string()), TypeId::Text)});
    }
    const catalog::Catalog& catalog = catalog_for(type.name, environment);
    if (operand->type.is_integer()) return number_to_name(type.name, operand, catalog);
    const ExprPtr number = name_to_number(type.name, operand, true, catalog);
    return as_text ? number_to_name(type.name, number, catalog) : number;
}

}  // namespace tideline::sql::pg
