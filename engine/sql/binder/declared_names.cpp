// The names of types, domains and routines, and the search path by which all names are found.
#include "sql/binder/binder.h"

namespace tideline::sql {

using catalog::NameSet;
using expr::ExprPtr;

/// A stored text goes by its bindings. As in PostgreSQL, a function's body goes by its caller's path, unless
/// it has one of its own. Failing that it finds what is beside the function, which a dump's empty path would
/// hide.
catalog::SearchPath Binder::search_path() const {
    if (body_ != nullptr && body_->function.search_path) return {*body_->function.search_path};
    catalog::SearchPath path = owner_ != nullptr ? catalog::SearchPath() : environment_.search_path;
    if (body_ != nullptr)
        path.schemas.insert(path.schemas.end(),
                            {body_->call.routine->name.schema, std::string(catalog::kDefaultSchema)});
    return path;
}

std::string Binder::schema_for(NameSet set, const std::string& schema, const std::string& name) const {
    if (body_ != nullptr && body_->function.search_path) return schema;
    return catalog::bound_schema(owner_ != nullptr ? owner_->bindings : environment_.bindings, schema, name,
                                 set);
}

bool Binder::is_in_own_text() const {
    return owner_ == nullptr &&
           (body_ == nullptr || (environment_.is_about_body && body_->caller == nullptr));
}

void Binder::note_name(const catalog::Object& holder, const catalog::Name& found, const std::string& schema,
                       ast::Position position) {
    if (owner_ != nullptr) return;
    if (schema.empty() && (body_ == nullptr || !body_->function.search_path))
        bindings_[catalog::binding_key(name_set_of(holder.kind()), found.name)] = found.schema;
    if (is_declaration(holder.kind()) && std::ranges::count(uses_, holder.id) == 0)
        uses_.push_back(holder.id);
    if (is_in_own_text() && position && environment_.on_name) environment_.on_name(holder, found, *position);
}

const catalog::Object* Binder::find_type(const ast::TypeName& name) {
    const std::string schema = schema_for(NameSet::Types, name.schema, name.name);
    if (schema == catalog::kSystemSchema || (schema.empty() && expr::is_type_name(name.name))) return nullptr;
    const catalog::Object* type =
        environment_.catalog.search(schema, name.name, search_path(), NameSet::Types);
    if (type == nullptr && schema.empty()) return nullptr;
    if (type == nullptr)
        throw Error(sqlstate::kUndefinedObject, "type \"{}.{}\" does not exist", schema, name.name)
            .at(name.position);
    type->check_usable();
    note_name(*type, type->name, name.schema, name.position);
    return type;
}

const catalog::Object* Binder::find_domain(const ast::TypeName& name) {
    const catalog::Object* type = find_type(name);
    return type != nullptr && type->is<catalog::Domain>() ? type : nullptr;
}

Type Binder::bind_type(const ast::TypeName& name) {
    return at_position(name.position, [&] {
        Type type;
        if (const catalog::Object* declared = find_type(name)) {
            type = declared->is<catalog::Domain>() ? declared->columns.front().type
                                                   : declared->as<catalog::DeclaredType>()->type;
            if (!name.modifiers.empty() && type.id != TypeId::Opaque)
                throw Error(sqlstate::kSyntaxError, "type modifier is not allowed for type \"{}\"",
                            name.name);
            const catalog::Constraints& rules = declared->constraints();
            if (name.array && declared->is<catalog::Domain>() &&
                (type.array || rules.not_null.front() || !rules.checks.empty() ||
                 rules.domains.front().guard))
                throw unsupported("an array of a domain that has constraints");
        } else {
            type = pg::is_identifier_type(name) ? lookups(name.name).identifier_type(name.name)
                                                : expr::named_type(name.name, name.modifiers);
        }
        return name.array ? Type::array_of(type) : type;
    });
}

ExprPtr Binder::within_domain(const ExprPtr& value, const catalog::Object& domain) {
    const catalog::Constraints& rules = domain.constraints();
    const auto about_value = [&](const ExprPtr& rule) {
        return expr::rewrite(
            rule, [&](const ExprPtr& node) { return node->is(expr::Kind::Column) ? value : nullptr; });
    };
    expr::Exprs arms;
    const auto refuse_if = [&](ExprPtr is_refused, const Error& error) {
        arms.push_back(std::move(is_refused));
        arms.push_back(
            expr::apply({error.message, [error](const Row&) -> Value { throw Error(error); }, false}, {value},
                        value->type));
    };
    if (rules.not_null.front())
        refuse_if(
            expr::call("$is_null", {value}),
            {sqlstate::kNotNullViolation, "domain {} does not allow null values", domain.name.to_string()});
    for (const catalog::Check& check : rules.checks) {
        refuse_if(expr::call("$is_false", {about_value(check.condition)}),
                  {sqlstate::kCheckViolation, "value for domain {} violates check constraint \"{}\"",
                   domain.name.to_string(), check.name});
    }
    arms.push_back(rules.domains.front().guard ? about_value(rules.domains.front().guard) : value);
    return arms.size() == 1 ? arms.front() : expr::combine(expr::Kind::Case, std::move(arms), value->type);
}

catalog::Name Binder::bind_link(const ast::Name& name) {
    const std::string schema = search_path().expand(schema_for(NameSet::Relations, name.schema, name.name));
    const catalog::Object* table = environment_.catalog.search(schema, name.name, search_path());
    if (table != nullptr) note_name(*table, table->name, name.schema, name.position);
    if (table != nullptr) return table->name;
    if (schema.empty())
        throw Error(sqlstate::kUndefinedTable, "relation \"{}\" does not exist", name.name).at(name.position);
    if (name.schema.empty()) bindings_[name.name] = schema;
    return {schema, name.name};
}

/// A stored text sees only those that it saw when it was made, so that no later one can take their place.
std::vector<const catalog::Object*> Binder::find_routines(const ast::Call& call) const {
    if (call.schema == catalog::kSystemSchema) return {};
    const std::string name = call.schema.empty() ? call.name : call.name.substr(call.schema.size() + 1);
    const std::string schema = schema_for(NameSet::Routines, call.schema, name);
    std::vector<const catalog::Object*> found;
    for (const std::string& each :
         schema.empty() ? search_path().searched(NameSet::Routines) : std::vector{schema}) {
        for (const catalog::Object* routine :
             environment_.catalog.all_named(NameSet::Routines, {each, name})) {
            const auto hides_it = [&](const catalog::Object* earlier) {
                return key_of(*earlier).overload == key_of(*routine).overload;
            };
            const bool is_known =
                owner_ == nullptr || body_ != nullptr || std::ranges::count(owner_->uses, routine->id) > 0;
            if (is_known && std::ranges::none_of(found, hides_it)) found.push_back(routine);
        }
    }
    return found;
}

}  // namespace tideline::sql
