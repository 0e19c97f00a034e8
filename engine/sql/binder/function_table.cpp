// Functions in FROM.

#include "expr/json_column.h"
#include "sql/binder/binder.h"

namespace tideline::sql {
namespace {

bool makes_records(std::string_view name) {
    return name == "json_to_record" || name == "jsonb_to_record" || name == "json_to_recordset" ||
           name == "jsonb_to_recordset";
}

}  // namespace

/// The functions whose columns the query defines: each is a member of a JSON object, or of each in an array.
Binder::From Binder::bind_records(const ast::FunctionTable& functions, Level& level) {
    const ast::Call& call = *functions.calls.front()->as<ast::Call>();
    if (functions.calls.size() > 1 || functions.with_ordinality || !makes_records(call.name))
        throw Error(sqlstate::kSyntaxError, "a column definition list is not allowed here");
    if (functions.columns.empty())
        throw Error(sqlstate::kSyntaxError, "a column definition list is required for {}", call.name);
    const std::string family = call.name.substr(0, call.name.find('_'));
    const Type json = expr::named_type(family, {});
    const expr::Exprs arguments = bind_all(call.arguments, level);
    if (arguments.size() != 1 || !expr::can_coerce(arguments[0]->type, json, expr::CastContext::Implicit))
        throw Error(sqlstate::kUndefinedFunction, "function {} takes one argument of type {}", call.name,
                    family);

    From from{attach_pending(Builder::unit(), level)};
    expr::ExprPtr object = expr::coerce(arguments[0], json, expr::CastContext::Implicit);
    if (call.name.ends_with("set")) {
        const expr::TableOverload elements =
            expr::resolve_table_function(family + "_array_elements", {object});
        const ColumnIds made{builder_.add_column("value", json),
                             builder_.add_column("ordinality", TypeId::BigInt)};
        from.relation =
            make(rel::FlatMap{{{elements.function, elements.arguments}}, true}, {from.relation}, made);
        from.order = ImpliedOrder::of({{made.back()}}, builder_);
        object = builder_.ref(made.front());
    }
    Range range{call.name};
    Bindings members;
    for (const auto& [name, type_name] : functions.columns) {
        if (find_column(range.columns, name) != nullptr)
            throw Error(sqlstate::kDuplicateColumn, "column name \"{}\" specified more than once", name);
        const Field column{name, bind_type(type_name)};
        range.columns.push_back({name, builder_.add_column(name, column.type)});
        const expr::ExprPtr value = expr::json_column(object, column);
        const catalog::Object* domain = type_name.array ? nullptr : find_domain(type_name);
        members.emplace_back(range.columns.back().id,
                             domain != nullptr ? within_domain(value, *domain) : value);
    }
    from.relation = builder_.extend(from.relation, members);
    from.scope = Scope::of(std::move(range));
    return from;
}

Binder::From Binder::bind_functions(const ast::FunctionTable& functions, const ast::Alias& alias,
                                    Level& level) {
    const auto* first = functions.calls.front()->as<ast::Call>();
    if (first != nullptr && first->arguments.empty() && functions.calls.size() == 1 &&
        !functions.with_ordinality) {
        if (const catalog::Object* builtin = environment_.catalog.find_function(first->name))
            return bind_object(*builtin);
    }
    if (first != nullptr && is_inspection(*first)) {
        if (functions.calls.size() > 1 || functions.with_ordinality || !functions.columns.empty())
            throw unsupported(
                fmt::format("{}() in ROWS FROM, WITH ORDINALITY or with a list of types", first->name));
        return bind_inspection(*first);
    }
    if (const catalog::Object* routine = first != nullptr ? choose_routine(*first, level) : nullptr;
        routine != nullptr && routine->kind() == catalog::Kind::Function) {
        if (functions.calls.size() > 1 || functions.with_ordinality)
            throw unsupported("a function written in SQL in ROWS FROM or WITH ORDINALITY");
        RoutineCall call = bind_routine_call(*routine, *first, level);
        if (!call.results.empty() && !functions.columns.empty())
            throw Error(sqlstate::kSyntaxError, "a column definition list is not allowed here");
        for (const auto& [name, type] : functions.columns) call.results.push_back({name, bind_type(type)});
        return bind_routine_table(std::move(call), alias, level);
    }
    if (!functions.columns.empty() || (first != nullptr && makes_records(first->name)))
        return bind_records(functions, level);
    std::vector<std::pair<std::string, expr::Exprs>> calls;
    for (const ast::ExprPtr& source : functions.calls) {
        const auto* call = source->as<ast::Call>();
        if (call != nullptr && pg::Lookups::set_column(call->name)) {
            calls.emplace_back("unnest", bind_set_lookup(*call, level));
            continue;
        }
        if (call == nullptr || expr::function_kind(call->name) != expr::FunctionKind::Table) {
            if (functions.calls.size() > 1 || functions.with_ordinality)
                throw unsupported("a scalar function in ROWS FROM or WITH ORDINALITY");
            const expr::ExprPtr value = with_type(bind(*source, level));
            const std::string name = alias.name.empty() ? column_name(*source) : alias.name;
            const ColumnId column = builder_.add_column(name, value->type);
            return {Builder::project(attach_pending(Builder::unit(), level), {{column, value}}),
                    Scope::of({.name = name, .columns = {{name, column}}, .is_scalar = true})};
        }
        const expr::Exprs arguments = bind_all(call->arguments, level);
        if (call->name != "unnest" || arguments.empty()) {
            calls.emplace_back(call->name, arguments);
            continue;
        }
        for (const expr::ExprPtr& array : arguments) calls.emplace_back(call->name, expr::Exprs{array});
    }

    rel::FlatMap flat_map{.ordinality = true};
    Range range{calls.front().first};
    const auto add_column = [&](const std::string& name, const Type& type) {
        range.columns.push_back({name, builder_.add_column(name, type)});
    };
    for (auto& [name, arguments] : calls) {
        expr::TableOverload overload = expr::resolve_table_function(name, std::move(arguments));
        const std::string& lone_name = calls.size() == 1 && !alias.name.empty() ? alias.name : name;
        for (const Field& field : overload.columns)
            add_column(field.name.empty() ? lone_name : field.name, field.type);
        flat_map.calls.push_back({overload.function, std::move(overload.arguments), overload.columns.size()});
    }
    if (const auto column = first != nullptr ? pg::Lookups::set_column(first->name) : std::nullopt)
        range.columns.front().name = *column;
    add_column("ordinality", TypeId::BigInt);
    const ColumnIds columns = ids_of(range.columns);
    if (!functions.with_ordinality) range.columns.pop_back();
    range.is_scalar = range.columns.size() == 1;
    return {make(std::move(flat_map), {attach_pending(Builder::unit(), level)}, columns),
            Scope::of(std::move(range)), ImpliedOrder::of({{columns.back()}}, builder_)};
}

}  // namespace tideline::sql
