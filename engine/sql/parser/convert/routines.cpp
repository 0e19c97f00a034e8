// CREATE FUNCTION and CREATE AGGREGATE.
#include "core/values/ascii.h"
#include "sql/parser/converter.h"

namespace tideline::sql::parser {

std::vector<ast::RoutineParameter> Converter::routine_parameters(PgNodes nodes) {
    using enum ast::RoutineParameter::Mode;
    // In the order of PostgreSQL's modes, whose last is that of a parameter that names none.
    constexpr std::array kModes{In, Out, InOut, Variadic, Table, In};
    std::vector<ast::RoutineParameter> parameters;
    for (const PgNode* each : nodes) {
        const PgQuery__FunctionParameter& node = *each->function_parameter;
        ast::RoutineParameter& parameter = parameters.emplace_back(
            ast::RoutineParameter{node.name, type_name(*node.arg_type),
                                  kModes.at(node.mode - PG_QUERY__FUNCTION_PARAMETER_MODE__FUNC_PARAM_IN),
                                  expression(node.defexpr)});
        if (!parameter.default_value) continue;
        Lexer lexer(std::string_view(excerpt_.text()).substr(node.arg_type->location));
        while (!lexer.next()->is_any({"default", "="})) continue;
        parameter.default_text =
            lexer.take_phrase([](const Token& token) { return token.is_any({",", ")"}); });
    }
    return parameters;
}

void Converter::function(const PgQuery__CreateFunctionStmt& node, ast::CreateFunction& function) {
    const std::span options(node.options, node.n_options);
    for (const PgNode* each : options) {
        const PgQuery__DefElem& option = *each->def_elem;
        if (option.defname != std::string_view("language")) continue;
        if (const std::string language = ascii::lowered(setting_text(option.arg)); language != "sql") {
            throw unsupported(fmt::format("a function in {}", language == "plpgsql" ? "PL/pgSQL" : language))
                .with_hint("Write it as one query, with LANGUAGE sql.")
                .at(locate(option.location));
        }
    }
    function.parameters = routine_parameters({node.parameters, node.n_parameters});
    if (node.return_type != nullptr) {
        function.result = type_name(*node.return_type);
        function.returns_set = node.return_type->setof != 0;
    }
    for (const PgNode* each : options) {
        const PgQuery__DefElem& option = *each->def_elem;
        const std::string_view name = option.defname;
        if (name == "as") function.body_text = setting_text(option.arg);
        if (name == "volatility") function.volatility = setting_text(option.arg);
        if (name == "strict") function.is_strict = setting_text(option.arg) == "true";
        if (name == "window" || name == "transform")
            refuse(ascii::uppered(name) + " in a function", option.location);
        if (name != "set") continue;
        const PgQuery__VariableSetStmt& set = *option.arg->variable_set_stmt;
        if (set.name != std::string_view("search_path") || set.n_args == 0)
            refuse("a function's setting other than its search_path", option.location);
        function.search_path.emplace();
        for (const PgNode* schema : PgNodes(set.args, set.n_args))
            function.search_path->push_back(setting_text(schema));
    }
}

void Converter::aggregate(const PgQuery__DefineStmt& node, ast::CreateAggregate& aggregate) {
    if (node.oldstyle || node.args[1]->integer->ival >= 0) refuse("this form of CREATE AGGREGATE");
    if (!is_absent(node.args[0])) aggregate.parameters = routine_parameters(items_of(node.args[0]));
    // The grammar reads a function's name as that of a type.
    const auto named = [&](const PgQuery__DefElem& option) {
        if (is_absent(option.arg) || option.arg->node_case != PG_QUERY__NODE__NODE_TYPE_NAME)
            throw Error(sqlstate::kSyntaxError, "{} must be a name", option.defname)
                .at(locate(option.location));
        return type_name(*option.arg->type_name);
    };
    const auto function_named = [&](const PgQuery__DefElem& option) {
        const ast::TypeName name = named(option);
        return ast::Name{name.schema, name.name, name.position};
    };
    // These only offer PostgreSQL quicker ways to the same result.
    constexpr std::array kHints{"parallel",          "sspace",   "combinefunc",      "serialfunc",
                                "deserialfunc",      "sortop",   "finalfunc_modify", "msfunc",
                                "minvfunc",          "mstype",   "msspace",          "mfinalfunc",
                                "mfinalfunc_modify", "minitcond"};
    for (const PgNode* each : PgNodes(node.definition, node.n_definition)) {
        const PgQuery__DefElem& option = *each->def_elem;
        const std::string name = option.defname;
        if (name == "sfunc") {
            aggregate.step = function_named(option);
        } else if (name == "finalfunc") {
            aggregate.finish = function_named(option);
        } else if (name == "stype") {
            aggregate.state = named(option);
        } else if (name == "initcond") {
            aggregate.initial = setting_text(option.arg);
        } else if (std::ranges::count(kHints, name) == 0) {
            refuse(ascii::uppered(name) + " in an aggregate", option.location);
        }
    }
    if (aggregate.step.name.empty() || aggregate.state.name.empty())
        throw Error(sqlstate::kInvalidFunctionDefinition, "an aggregate needs an SFUNC and an STYPE");
}

}  // namespace tideline::sql::parser
