// CALL.

#include "adapter/session/statements.h"

namespace tideline::adapter {
namespace {

const Procedure& find_procedure(const std::vector<Procedure>& procedures, const ast::Name& written) {
    const std::string name = written.schema.empty() ? written.name : written.schema + "." + written.name;
    std::set<std::string> known;
    for (const Procedure& procedure : procedures) {
        if (procedure.name == name) return procedure;
        known.insert(procedure.name);
    }
    throw Error(sqlstate::kUndefinedFunction, "procedure {} does not exist", name)
        .with_hint(fmt::format("The procedures are {}.", fmt::join(known, ", ")))
        .at(written.position);
}

/// The parameter that each argument is for.
std::vector<std::size_t> match_arguments(const Procedure& procedure, const ast::CallProcedure& call) {
    const std::vector<Procedure::Parameter>& parameters = procedure.parameters;
    std::vector<std::size_t> places;
    places.reserve(call.argument_names.size());
    for (const ast::Name& name : call.argument_names)
        places.push_back(name.name.empty()
                             ? places.size()
                             : std::ranges::find(parameters, name.name, &Procedure::Parameter::name) -
                                   parameters.begin());
    bool fits = std::ranges::all_of(places, [&](std::size_t place) { return place < parameters.size(); });
    std::vector<std::string> usage;
    for (const Procedure::Parameter& parameter : parameters) {
        const auto given = std::ranges::count(places, usage.size());
        fits &= given == 1 || (given == 0 && parameter.otherwise);
        usage.push_back(parameter.name + (parameter.otherwise ? " = " + *parameter.otherwise : ""));
    }
    if (fits) return places;
    throw Error(sqlstate::kUndefinedFunction, "the arguments of {} are ({})", procedure.name,
                fmt::join(usage, ", "))
        .at(call.name.position);
}

}  // namespace

Async call_procedure(Execution& execution, const ast::CallProcedure& statement) {
    const Procedure& procedure = find_procedure(execution.session.services().procedures, statement.name);
    const std::vector<std::size_t> places = match_arguments(procedure, statement);
    std::vector<Type> types;
    types.reserve(places.size());
    for (const std::size_t place : places) types.push_back(procedure.parameters[place].type);
    sql::Environment environment = execution.environment();
    const sql::Arguments given = sql::evaluate_arguments(statement.arguments, types, environment);
    if (execution.only_describes()) {
        execution.announce(procedure.result ? std::optional(Started{*procedure.result}) : std::nullopt,
                           given.parameters);
        co_return;
    }
    // A flag is passed on as text, as it comes from an upstream caller.
    Row arguments;
    for (const Procedure::Parameter& parameter : procedure.parameters)
        arguments.emplace_back(parameter.otherwise.value_or(""));
    for (std::size_t i = 0; i < places.size(); ++i) {
        const Value& value = given.values[i];
        if (value.is_null())
            throw Error(sqlstate::kNullValueNotAllowed, "this argument must not be null")
                .at(statement.arguments[i]->position);
        arguments[places[i]] =
            types[i].is(TypeId::Boolean) ? Value(std::string(value.word() != 0 ? "true" : "false")) : value;
    }
    execution.tag = "CALL";
    execution.session.check_outside_block(procedure.name);
    if (!procedure.only_reads) execution.session.check_writable(procedure.name);
    co_await execution.session.commit();
    co_await procedure.run(execution, arguments);
    co_await execution.session.commit();
}

}  // namespace tideline::adapter
