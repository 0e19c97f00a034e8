// Functions that are written in SQL. For a target that cannot declare one, each call becomes its body.
#include "export/query/query_writer.h"
#include "sql/binder/binder.h"
#include "sql/binder/level.h"
#include "sql/binder/routines.h"
#include "sql/ddl/rewriting.h"

namespace tideline::exporting {

namespace {

const ast::CreateFunction& statement_of(const Object& function) {
    return *function.as<catalog::Routine>()->statement->as<ast::CreateFunction>();
}

/// Empty if it is called whatever its arguments are.
std::string strictness_of(const ast::CreateFunction& function, const std::vector<Written>& arguments) {
    std::vector<std::string> tests;
    for (const Written& argument : arguments) {
        if (function.is_strict && !argument.constant)
            tests.push_back(argument.at_least(Binding::Atom) + " IS NOT NULL");
    }
    return joined(tests, " AND ");
}

template <class Columns>
std::vector<Written> values_in(const Columns& columns) {
    std::vector<Written> values;
    values.reserve(columns.size());
    for (const auto& column : columns) values.push_back(column.value);
    return values;
}

}  // namespace

bool QueryWriter::must_inline(const Object* routine) const {
    return routine != nullptr && routine->kind() == Kind::Function && must_rewrite(Feature::Everything) &&
           !job_.is_declared(*routine);
}

QueryWriter::Columns QueryWriter::placed_arguments(const Object& function, const ast::Call& call,
                                                   Level& level) {
    const expr::Signature& signature = function.as<catalog::Routine>()->overload.signature;
    if (signature.variadic || !std::ranges::all_of(signature.parameters, &expr::TypePattern::is_exact))
        throw target().lacks("the variadic or polymorphic " + function.title());
    const std::size_t unnamed = call.arguments.size() - call.argument_names.size();
    Columns placed;
    for (const ast::RoutineParameter& parameter : statement_of(function).parameters) {
        if (!parameter.is_input()) continue;
        const auto named = std::ranges::find(call.argument_names, parameter.name);
        ast::ExprPtr source =
            placed.size() < unnamed ? call.arguments[placed.size()] : parameter.default_value;
        if (named != call.argument_names.end())
            source = call.arguments[unnamed + (named - call.argument_names.begin())];
        const Type& type = signature.parameters.at(placed.size()).type;
        const Written value = expression_as_literal(*source, type, level);
        placed.push_back(
            {parameter.name, value.type.without_modifiers() == type ? value : cast(value, type)});
    }
    return placed;
}

std::string QueryWriter::in_body(const Object& function, Columns arguments,
                                 const std::function<std::string()>& write) {
    BodyNames names = names_in_body(function, job_.catalog());
    const sql::Override own_bindings(bindings_, std::move(names.bindings));
    const sql::Override own_uses(uses_, std::move(names.objects));
    const sql::Override own_arguments(arguments_, std::move(arguments));
    const sql::Override copying(is_copying_, true);
    return write();
}

std::string QueryWriter::body_query(const ast::CreateFunction& function, const Schema& results,
                                    const std::string& guard) {
    const ast::Query& body = *function.body;
    const auto* select = std::get_if<ast::Select>(&body.body);
    const bool has_one_row = select != nullptr && is_total(*select);
    Schema columns = results_of(body);
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].type = results.at(i).type;
    // Within a subquery of FROM, what it reads of the caller's row could not be joined.
    const bool guards_itself = !guard.empty() && select != nullptr && !has_one_row;
    Level level{.casts_outputs = true};
    if (guards_itself) level.conditions = {guard};
    std::string rows = query(body, columns, level);
    if (!function.returns_set && !body.limit && !has_one_row) rows += "\nLIMIT 1";
    return guard.empty() || guards_itself
               ? rows
               : fmt::format("SELECT *\nFROM {} AS body\nWHERE {}", enclosed(rows), guard);
}

std::string QueryWriter::inlined_query(const Object& function, const ast::Call& call, const Schema& results,
                                       Level& level) {
    const ast::CreateFunction& statement = statement_of(function);
    const Columns arguments = placed_arguments(function, call, level);
    const std::string guard = strictness_of(statement, values_in(arguments));
    return rewritten(in_body(function, arguments, [&] { return body_query(statement, results, guard); }));
}

Written QueryWriter::inlined_value(const Object& function, const ast::Call& call, const Type& result,
                                   Level& level) {
    const ast::CreateFunction& statement = statement_of(function);
    if (statement.returns_set || result.id == TypeId::Record)
        throw target_->lacks(function.title() + ", other than in FROM");
    const Columns arguments = placed_arguments(function, call, level);
    const std::string guard = strictness_of(statement, values_in(arguments));
    const std::string text = in_body(function, arguments, [&] {
        const ast::Expr* only = sql::only_value_of(statement);
        if (only == nullptr) return enclosed(body_query(statement, {{"", result}}, ""));
        Level inner;
        const Written value = expression_as_literal(*only, result, inner);
        return value.type == result && !value.constant ? value.at_least(Binding::Atom)
                                                       : cast(value, result).text;
    });
    return {rewritten(guard.empty() ? text : fmt::format("CASE WHEN {} THEN {} END", guard, text))};
}

std::optional<std::string> QueryWriter::function_value(const Object& function, const Schema& parameters) {
    const ast::CreateFunction& statement = statement_of(function);
    const ast::Expr* only = sql::only_value_of(statement);
    if (only == nullptr || !find_within(*only, is_subquery).empty()) return {};
    sql::Environment environment = sql::stored_environment(function, job_.catalog());
    sql::Binder(environment, &facts_).check_body(function);
    Columns arguments;
    for (const ast::RoutineParameter& parameter : statement.parameters) {
        if (!parameter.is_input()) continue;
        const auto& [name, type] = parameters.at(arguments.size());
        arguments.push_back({parameter.name, {grammar_.name(name), type}});
    }
    const Type& result = function.as<catalog::Routine>()->overload.signature.results.front().pattern.type;
    const std::string guard = strictness_of(statement, values_in(arguments));
    const std::string text = in_body(function, arguments, [&] {
        Level level;
        const Written value = expression_as_literal(*only, result, level);
        return value.type == result && !value.constant ? value.text : cast(value, result).text;
    });
    return guard.empty() ? text : fmt::format("CASE WHEN {} THEN {} END", guard, text);
}

}  // namespace tideline::exporting
