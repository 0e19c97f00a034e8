// Function calls, including those that are really syntax or that read the session.

#include "core/values/times/datetime.h"
#include "core/values/times/local_zone.h"
#include "expr/scalars/quoting.h"
#include "sql/binder/binder.h"
#include "sql/pg_catalog/lookups.h"
#include "sql/temporal.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;
using expr::Exprs;

ExprPtr text_literal(std::string text) {
    return expr::literal(Value(std::move(text)), TypeId::Text);
}

void reject_aggregate_syntax(const ast::Call& call) {
    const char* used = nullptr;
    if (call.star) used = "(*)";
    if (call.distinct) used = "DISTINCT";
    if (!call.order_by.empty()) used = "ORDER BY";
    if (call.filter) used = "FILTER";
    if (used == nullptr) return;
    throw Error(sqlstate::kWrongObjectType, "{} specified, but {} is not an aggregate function", used,
                call.name);
}

/// Flink once had windows as functions in GROUP BY, with others such as TUMBLE_START for their bounds.
void refuse_grouped_window(const std::string& name) {
    const std::string_view stem = std::string_view(name).substr(0, name.find('_'));
    if (std::ranges::count(ast::WindowTable::kNames, stem) == 0 ||
        (stem != name && !name.ends_with("_start") && !name.ends_with("_end")))
        return;
    throw Error(sqlstate::kUndefinedFunction, "function {} does not exist", name)
        .with_hint(
            "Windows go in FROM, as in: SELECT window_start, window_end, count(*) FROM TUMBLE(events, at, "
            "INTERVAL '1 minute') GROUP BY 1, 2.");
}

}  // namespace

ExprPtr Binder::bind(const ast::Call& call, Level& level) {
    if (call.over) return bind_window_call(call, level);
    if (const catalog::Object* routine = choose_routine(call, level)) {
        if (routine->kind() == catalog::Kind::Aggregate) return bind_aggregate(call, level, routine);
        reject_aggregate_syntax(call);
        return call_function(bind_routine_call(*routine, call, level), level);
    }
    if (!call.argument_names.empty())
        throw Error(sqlstate::kUndefinedFunction, "function {} with these named arguments does not exist",
                    call.name);
    if (call.is_variadic) return expr::call_variadic(call.name, bind_all(call.arguments, level));
    const auto kind = expr::function_kind(call.name);
    if (kind == expr::FunctionKind::Aggregate) return bind_aggregate(call, level, nullptr);
    if (plan::window_function_named(call.name)) {
        if (call.within_group) return bind_hypothetical(call, level);
        throw Error(sqlstate::kWrongObjectType, "window function {} requires an OVER clause", call.name);
    }
    if (call.name.starts_with('$'))
        throw Error(sqlstate::kUndefinedFunction, "function {} does not exist", call.name);
    if (kind) reject_aggregate_syntax(call);
    if (kind == expr::FunctionKind::Table)
        return bind_set_function(call.name, bind_all(call.arguments, level), level);
    if (ExprPtr special = bind_special(call, level)) return special;
    if (!kind && call.arguments.size() == 1 &&
        (expr::is_type_name(call.name) || (call.schema.empty() && find_type({call.name}) != nullptr)))
        return bind(ast::Cast{call.arguments.front(), {call.name}}, level);
    if (pg::Lookups::set_column(call.name))
        return bind_set_function("unnest", bind_set_lookup(call, level), level);
    if (pg::Lookups::has(call.name))
        return lookups(call.name).call(call.name, bind_all(call.arguments, level));
    ExprPtr value = bind_effect(call, level);
    if (!value) value = expr::call(call.name, bind_all(call.arguments, level));
    check_deterministic(*value, call.name);
    if (expr::is_random(*value)) ++draws_;
    return value;
}

Exprs Binder::bind_set_lookup(const ast::Call& call, Level& level) {
    return {lookups(call.name).call(call.name, bind_all(call.arguments, level))};
}

const pg::Lookups& Binder::lookups(std::string_view use) {
    if (environment_.maintained) throw unsupported(fmt::format("{} in a maintained query", use));
    if (!lookups_) lookups_.emplace(environment_.catalog, environment_.search_path);
    return *lookups_;
}

void Binder::check_deterministic(const expr::Expr& value, const std::string& name) const {
    if (!environment_.maintained || !expr::is_random(value)) return;
    throw Error(sqlstate::kFeatureNotSupported, "{}() cannot be used in a maintained query", name)
        .with_detail("A row that leaves must give the same value that it gave on arriving.")
        .with_hint("Store the value in a table, or derive one from the row, as with md5(id::text).");
}

ExprPtr Binder::bind_special(const ast::Call& call, Level& level) {
    const std::string& name = call.name;
    const std::size_t count = call.arguments.size();
    if (name == "grouping") return bind_grouping(call, level);
    if (name == "current_watermark") return bind_watermark(call, level);
    refuse_grouped_window(name);
    if (name == "coalesce" && count > 0) {
        const Override restore(level.guards, level.guards);
        Exprs values;
        for (const ast::ExprPtr& argument : call.arguments) {
            values.push_back(bind(*argument, level));
            if (!values.back()->type.is(TypeId::Unknown))
                level.guards.push_back(expr::call("$is_null", {values.back()}));
        }
        values = unified(std::move(values), "COALESCE");
        return expr::combine(expr::Kind::Coalesce, values, values.front()->type);
    }
    if ((name == "greatest" || name == "least") && count > 0) {
        return as_key(expr::call(
            "$" + name, unified(bind_all(call.arguments, level), name == "least" ? "LEAST" : "GREATEST")));
    }
    if (name == "nullif" && count == 2) {
        const Exprs values = drawn_once(bind_all(call.arguments, level), level);
        const ExprPtr equality = compare_rows("=", {values[0]}, {values[1]});
        // PostgreSQL compares these without converting the first, and so returns its type.
        const bool is_mixed = (values[0]->type.is_integer() && values[1]->type.is_integer()) ||
                              values[0]->type.is_float() || values[0]->type.is(TypeId::Date) ||
                              values[0]->type.is(TypeId::Timestamp);
        ExprPtr value = is_mixed ? values[0] : equality->arguments.front();
        if (value->type.is(TypeId::Varchar))
            value = expr::coerce(value, TypeId::Text, expr::CastContext::Implicit);
        return expr::combine(expr::Kind::Case, {equality, expr::null(value->type), value}, value->type);
    }
    if (name == "age" && count == 1) {
        const ExprPtr moment = bind(*call.arguments.front(), level);
        return expr::call(name, {bind_clock({"current_date"}, level), moment});
    }
    if (count == 0) {
        if (name == "current_user" || name == "current_role" || name == "session_user" || name == "user" ||
            name == "current_catalog" || name == "current_database") {
            return text_literal(expr::kOnlyName);
        }
    }
    return bind_clock(call, level);
}

ExprPtr Binder::bind_clock(const ast::Call& call, Level& level) {
    if (call.name == "mz_now" && call.arguments.empty()) {
        if (environment_.maintained && !level.clause.time) throw misplaced_time();
        return expr::now();
    }
    if (call.name == "current_time") throw unsupported("current_time").with_hint("Use localtime or now().");
    static const std::map<std::string, TypeId> clocks{
        {"now", TypeId::TimestampTz},          {"current_timestamp", TypeId::TimestampTz},
        {"current_date", TypeId::Date},        {"transaction_timestamp", TypeId::TimestampTz},
        {"localtime", TypeId::TimeOfDay},      {"statement_timestamp", TypeId::TimestampTz},
        {"localtimestamp", TypeId::Timestamp}, {"clock_timestamp", TypeId::TimestampTz}};
    const auto clock = clocks.find(call.name);
    if (clock == clocks.end() || call.arguments.size() > 1) return nullptr;
    if (environment_.maintained && !level.clause.time && !environment_.runs_at_writes &&
        !environment_.is_generic) {
        throw Error(sqlstate::kFeatureNotSupported, "{}() cannot be used here in a maintained query",
                    call.name)
            .with_detail("It would have to be worked out afresh at every moment.")
            .with_hint(
                "It can be compared in WHERE or HAVING, as in: WHERE created_at > now() - interval '1 "
                "hour'.");
    }
    Type type = clock->second;
    for (const ExprPtr& precision : bind_all(call.arguments, level)) {
        type.precision = static_cast<std::int32_t>(std::clamp<Word>(precision->literal.word(), 0, 6));
    }
    if (environment_.runs_at_writes) {
        const auto moment = [](const Row&) { return Value(LocalMoment::current().value()); };
        return expr::coerce(expr::apply({"now", moment, true, true}, {}, TypeId::TimestampTz), type,
                            expr::CastContext::Explicit);
    }
    const bool is_fresh = call.name == "statement_timestamp" || call.name == "clock_timestamp";
    if (environment_.is_generic) {
        const expr::Expr moment{
            .kind = expr::Kind::Parameter,
            .type = TypeId::TimestampTz,
            .column = is_fresh ? Parameters::kStatementStart : Parameters::kTransactionStart};
        return expr::coerce(std::make_shared<const expr::Expr>(moment), type, expr::CastContext::Explicit);
    }
    // A view that is looked into must have the rows that it had at the time of the read.
    if (environment_.maintained || (traced_ && view_ != nullptr)) {
        if (environment_.maintained) wall_clock_ = call.name;
        return expr::coerce(expr::call("$from_time", {expr::now()}), type, expr::CastContext::Explicit);
    }
    const Value moment(is_fresh ? environment_.statement_start : environment_.transaction_start);
    return expr::coerce(expr::literal(moment, TypeId::TimestampTz), type, expr::CastContext::Explicit);
}

void Binder::check_wall_clock_applies() const {
    if (!wall_clock_ || timeline_witness_ == nullptr ||
        catalog::is_present_tense(timeline_witness_->timeline))
        return;
    throw Error(sqlstate::kFeatureNotSupported,
                "{}() cannot be used in a maintained query on timeline \"{}\"", *wall_clock_,
                timeline_witness_->timeline)
        .with_detail(fmt::format("The times of {} are its own, and not the clock's.",
                                 timeline_witness_->name.to_string()))
        .with_hint("Compare with mz_now() instead, as in: WHERE mz_now() < created_at + interval '1 hour'.");
}

ExprPtr Binder::bind_set_function(const std::string& name, Exprs arguments, Level& level) {
    if (!level.clause.set_functions) {
        throw Error(sqlstate::kFeatureNotSupported, "set-returning functions are not allowed here")
            .with_hint("You might be able to move the set-returning function into a LATERAL FROM item.");
    }
    expr::TableOverload overload = expr::resolve_table_function(name, std::move(arguments));
    const auto is_same = [&](const PendingSetFunction& other) {
        return other.call.function == overload.function &&
               expr::equal(other.call.arguments, overload.arguments);
    };
    auto& known = std::ranges::any_of(level.applied_set_functions, is_same) ? level.applied_set_functions
                                                                            : level.set_functions;
    auto pending = std::ranges::find_if(known, is_same);
    if (pending == known.end()) {
        ColumnIds results;
        for (const Field& field : overload.columns) results.push_back(builder_.add_column(name, field.type));
        pending = known.insert(pending, {std::move(overload), std::move(results)});
    }
    if (pending->results.size() == 1) return builder_.ref(pending->results.front());
    std::vector<std::string> names;
    for (const Field& field : pending->call.columns) names.push_back(field.name);
    return record_of(builder_.refs(pending->results), names);
}

}  // namespace tideline::sql
