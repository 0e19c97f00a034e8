// A function or an aggregate as `pg_proc` describes it.

#include "core/values/type_oids.h"
#include "expr/scalars/quoting.h"
#include "sql/ast/statement.h"
#include "sql/ddl/rewriting.h"
#include "sql/pg_catalog/model.h"
#include "sql/planner.h"

namespace tideline::sql::pg {
namespace {

class RoutineNames {
public:
    RoutineNames(const catalog::Object& routine, const catalog::Catalog& catalog)
        : routine_(routine), catalog_(catalog) {}

    ObjectNumber type(const ast::TypeName& name) const {
        if (const catalog::Object* declared = find(catalog::NameSet::Types, name.schema, name.name))
            return name.array ? array_oid(oid_of(*declared)) : oid_of(*declared);
        if (pseudo_types().contains(name.name)) return pseudo_types().at(name.name);
        // A table's name stands for its rows.
        if (find(catalog::NameSet::Relations, name.schema, name.name) != nullptr)
            return oid_of(Type(TypeId::Record));
        Environment environment = stored_environment(routine_, catalog_);
        return oid_of(resolve_type(name, environment));
    }

    std::string function(const ast::Name& name) const {
        const catalog::Object* own = find(catalog::NameSet::Routines, name.schema, name.name);
        return own != nullptr ? own->name.to_qualified_sql() : name.name;
    }

    std::vector<Routine::Parameter> parameters(const std::vector<ast::RoutineParameter>& written) const {
        constexpr std::string_view kModes = "ivbot";
        std::vector<Routine::Parameter> listed;
        listed.reserve(written.size());
        for (const ast::RoutineParameter& each : written)
            listed.push_back({each.name, type(each.type), kModes.at(static_cast<std::size_t>(each.mode)),
                              each.default_text});
        return listed;
    }

private:
    const catalog::Object* find(catalog::NameSet set, const std::string& schema,
                                const std::string& name) const {
        const std::string bound = catalog::bound_schema(routine_.bindings, schema, name, set);
        return bound.empty() ? nullptr : catalog_.search(bound, name, {}, set);
    }

    const catalog::Object& routine_;
    const catalog::Catalog& catalog_;
};

}  // namespace

const std::map<std::string_view, ObjectNumber>& pseudo_types() {
    static const std::map<std::string_view, ObjectNumber> types{
        {"anyarray", 2277},   {"anycompatible", 5077}, {"anycompatiblearray", 5078},
        {"anyelement", 2283}, {"anyenum", 3500},       {"anynonarray", 2776},
        {"trigger", 2279},    {"void", 2278}};
    return types;
}

Routine describe_routine(const catalog::Object& routine, const catalog::Catalog& catalog) {
    const RoutineNames names(routine, catalog);
    const ast::Statement& statement = *routine.as<catalog::Routine>()->statement;
    Routine described{oid_of(routine), routine.name};
    if (const auto* aggregate = statement.as<ast::CreateAggregate>()) {
        described.is_aggregate = true;
        described.parameters = names.parameters(aggregate->parameters);
        described.state = names.type(aggregate->state);
        described.result = aggregate->finish ? oid_of(routine.columns.front().type) : described.state;
        described.step = names.function(aggregate->step);
        if (aggregate->finish) described.finish = names.function(*aggregate->finish);
        described.initial = aggregate->initial;
        return described;
    }
    const ast::CreateFunction& function = *statement.as<ast::CreateFunction>();
    described.parameters = names.parameters(function.parameters);
    const auto outputs = std::ranges::count_if(function.parameters, &ast::RoutineParameter::is_output);
    if (outputs == 1)
        described.result =
            names.type(std::ranges::find_if(function.parameters, &ast::RoutineParameter::is_output)->type);
    if (outputs != 1)
        described.result =
            outputs == 0 && function.result ? names.type(*function.result) : oid_of(Type(TypeId::Record));
    described.returns_set = function.returns_set;
    described.is_strict = function.is_strict;
    described.volatility = function.volatility.front();
    described.body = function.body_text;
    if (function.search_path) {
        std::vector<std::string> schemas = *function.search_path;
        std::ranges::transform(schemas, schemas.begin(), expr::quote_name_if_needed);
        described.search_path = schemas.empty() ? "\"\"" : fmt::to_string(fmt::join(schemas, ", "));
    }
    return described;
}

}  // namespace tideline::sql::pg
