// CALL, and the procedures of schema `tideline`.

#include "adapter/epsio/procedures.h"
#include "adapter/sinks/flush.h"
#include "adapter/sources/ingestion.h"
#include "adapter/statements/defining.h"
#include "adapter/statements/export.h"
#include "adapter/statements/inspect_postgres.h"
#include "adapter/statements/object_kinds.h"
#include "adapter/statements/system.h"
#include "adapter/workspace/workspace.h"
#include "sql/parser/parser.h"

namespace tideline::adapter {
namespace {

Async call_step(Execution& execution, Row arguments) {
    const auto span = parse_duration(std::string(arguments[0].bytes()));
    co_await execution.coordinator.workspace->check_room();
    co_await step_clock(execution.coordinator, span.count());
    execution.coordinator.advance();
    execution.session.note_definition();
}

Async call_save(Execution& execution, Row arguments) {
    Workspace& workspace = *execution.coordinator.workspace;
    co_await workspace.give_up_lost_file();
    const Async saving = execution.session.await_saving(
        [&workspace, path = std::string(arguments[0].bytes())](Workspace::Done done) {
            workspace.save_as(path, std::move(done));
        });
    co_await saving;
}

Async call_trust(Execution& execution, Row /*arguments*/) {
    execution.coordinator.workspace->trust_all();
    execution.coordinator.advance();
    execution.session.note_definition();
    co_return;
}

Time time_argument(const Value& value) {
    if (value.word() < 0) throw Error(sqlstate::kInvalidParameterValue, "a time must not be negative");
    return static_cast<Time>(value.word());
}

Async drive_source(Execution& execution, std::string name, connectors::ManualCommand command) {
    Coordinator& coordinator = execution.coordinator;
    co_await coordinator.workspace->check_room();
    Ingestion& source = source_named(coordinator, sql::parse_name(name));
    execution.session.check_visible(resolve_object(coordinator.catalog, sql::parse_name(name)));
    if (!source.runner().prepared().is_manual) {
        throw Error(sqlstate::kWrongObjectType, "source \"{}\" is not driven by hand", name)
            .with_hint("Create one with CREATE SOURCE s (id int) FROM MANUAL.");
    }
    const auto outcome = std::make_shared<std::optional<std::optional<Error>>>();
    source.runner().drive(std::move(command), [&coordinator, outcome](const Error* error) {
        coordinator.executor().post(
            [&coordinator, outcome, failure = error != nullptr ? std::optional(*error) : std::nullopt] {
                outcome->emplace(failure);
                coordinator.advance();
            });
    });
    const std::function<bool()> is_over = [outcome, weak = source.weak_from_this()] {
        return outcome->has_value() || weak.expired();
    };
    co_await coordinator.wait_until(is_over);
    if (!outcome->has_value()) throw Error(sqlstate::kUndefinedTable, "source \"{}\" was dropped", name);
    if (const std::optional<Error>& failure = **outcome) throw Error(*failure);
}

Async call_emit(Execution& execution, Row arguments) {
    const MemoryBudget& budget = execution.coordinator.memory_budget;
    if (!budget.has_room_for_sources(arguments[1].bytes().size())) throw budget.exhausted("the call");
    return drive_source(execution, std::string(arguments[0].bytes()),
                        connectors::Emit{std::string(arguments[1].bytes()), time_argument(arguments[2]),
                                         arguments[3].word()});
}

Async call_advance(Execution& execution, Row arguments) {
    return drive_source(execution, std::string(arguments[0].bytes()),
                        connectors::AdvanceTo{time_argument(arguments[1])});
}

struct Parameter {
    std::string name;
    Type type = TypeId::Text;
    std::optional<std::string> otherwise{};
};

struct Procedure {
    std::string name;
    std::vector<Parameter> parameters;
    Async (*run)(Execution&, Row);
    const Schema* result = nullptr;
};

const Procedure& find_procedure(const ast::Name& written) {
    using enum TypeId;
    static const std::vector<Procedure> procedures{
        {"epsio.alter_view", {{"view_name"}, {"query"}}, epsio::call},
        {"epsio.attach", {{"conninfo"}}, epsio::attach},
        {"epsio.create_view",
         {{"view_name"},
          {"query"},
          {"block_until_running", Boolean, "true"},
          {"use_existing_table", Boolean, "false"}},
         epsio::call},
        {"epsio.detach", {{"drop_views", Boolean, "false"}}, epsio::detach},
        {"epsio.drop_view", {{"view_name"}}, epsio::call},
        {"epsio.rename_view", {{"view_name"}, {"new_name"}}, epsio::call},
        {"tideline.advance", {{"source"}, {"time", BigInt}}, call_advance},
        {"tideline.emit", {{"source"}, {"data"}, {"time", BigInt}, {"diff", BigInt}}, call_emit},
        {"tideline.export", {{"dialect"}, {"objects", Text, "{}"}}, call_export, &export_columns},
        {"tideline.flush", {}, flush_sinks},
        {"tideline.inspect_postgres", {{"conninfo"}}, inspect_postgres, &inspection_columns},
        {"tideline.save", {{"path"}}, call_save},
        {"tideline.step", {{"duration"}}, call_step},
        {"tideline.trust", {}, call_trust},
    };
    const std::string name = written.schema.empty() ? written.name : written.schema + "." + written.name;
    std::vector<std::string> known;
    for (const Procedure& procedure : procedures) {
        if (procedure.name == name) return procedure;
        known.push_back(procedure.name);
    }
    throw Error(sqlstate::kUndefinedFunction, "procedure {} does not exist", name)
        .with_hint(fmt::format("The procedures are {}.", fmt::join(known, ", ")))
        .at(written.position);
}

/// The parameter that each argument is for.
std::vector<std::size_t> match_arguments(const Procedure& procedure, const ast::CallProcedure& call) {
    const std::vector<Parameter>& parameters = procedure.parameters;
    std::vector<std::size_t> places;
    places.reserve(call.argument_names.size());
    for (const ast::Name& name : call.argument_names)
        places.push_back(name.name.empty() ? places.size()
                                           : std::ranges::find(parameters, name.name, &Parameter::name) -
                                                 parameters.begin());
    bool fits = std::ranges::all_of(places, [&](std::size_t place) { return place < parameters.size(); });
    std::vector<std::string> usage;
    for (const Parameter& parameter : parameters) {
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
    const Procedure& procedure = find_procedure(statement.name);
    const std::vector<std::size_t> places = match_arguments(procedure, statement);
    std::vector<Type> types;
    types.reserve(places.size());
    for (const std::size_t place : places) types.push_back(procedure.parameters[place].type);
    sql::Environment environment = execution.environment();
    const sql::Arguments given = sql::evaluate_arguments(statement.arguments, types, environment);
    if (execution.only_describes()) {
        execution.announce(
            procedure.result != nullptr ? std::optional(Started{*procedure.result}) : std::nullopt,
            given.parameters);
        co_return;
    }
    // A flag is passed on as text, as it comes from an upstream caller.
    Row arguments;
    for (const Parameter& parameter : procedure.parameters)
        arguments.emplace_back(parameter.otherwise.value_or(""));
    for (std::size_t i = 0; i < places.size(); ++i) {
        const Value& value = given.values[i];
        arguments[places[i]] =
            types[i].is(TypeId::Boolean) ? Value(std::string(value.word() != 0 ? "true" : "false")) : value;
    }
    execution.tag = "CALL";
    check_outside_block(execution, procedure.name);
    co_await execution.session.commit();
    co_await procedure.run(execution, arguments);
    co_await execution.session.commit();
}

}  // namespace tideline::adapter
