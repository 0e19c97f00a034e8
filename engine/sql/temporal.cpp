#include "sql/temporal.h"

#include "core/overloaded.h"
#include "core/values/ascii.h"
#include "core/values/times/datetime.h"
#include "expr/calls.h"
#include "expr/coercion.h"
#include "expr/time_windows.h"
#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;
using expr::Exprs;

Error misplaced_time_in(const expr::Expr& value) {
    if (expr::contains(value, [](const expr::Expr& node) { return node.is(expr::Kind::Watermark); }))
        return misplaced_time("current_watermark()");
    const bool is_wall_clock =
        expr::contains(value, [](const expr::Expr& node) { return node.calls("$from_time"); });
    return is_wall_clock ? misplaced_time("now()") : misplaced_time();
}

bool is_time_itself(const expr::Expr& value) {
    return value.is_clock() || (value.calls("$cast") && value.type.is_number() && value.type.precision < 0 &&
                                !value.type.is(TypeId::Real) && value.arguments.front()->is_clock());
}

ExprPtr converted(const ExprPtr& value, const Type& type) {
    return expr::coerce(value, type.without_modifiers(), expr::CastContext::Explicit);
}

ExprPtr shifted_by(const ExprPtr& time, const std::string& interval) {
    return expr::call("+", {time, converted(expr::literal(Value(interval), TypeId::Text), TypeId::Interval)});
}

std::optional<Interval> constant_interval(const ExprPtr& value) {
    const ExprPtr folded = fold_constants(value);
    if (!folded->is(expr::Kind::Literal) || folded->literal.is_null() || !folded->type.is(TypeId::Interval))
        return {};
    return Interval::decode(folded->literal.bytes());
}

/// Where `time + amount`, or `time - amount`, reaches a value. Months are not all as long, so the last few
/// days of one may all come to the same day of another. Nor are local days, by up to an hour.
Exprs before_shifting(const ExprPtr& value, const ExprPtr& amount, bool was_added) {
    constexpr int kMostDaysAstray = 4;
    const ExprPtr usual = expr::call(was_added ? "-" : "+", {value, amount});
    const std::optional<Interval> known = constant_interval(amount);
    Exprs times{usual};
    if (!amount->type.is(TypeId::Interval)) return times;
    for (int days = -kMostDaysAstray; (!known || known->months != 0) && days <= kMostDaysAstray; ++days) {
        times.push_back(shifted_by(usual, fmt::format("{} days", days)));
        times.push_back(
            expr::call("date_trunc", {expr::literal(Value(std::string("day")), TypeId::Text), times.back()}));
    }
    if (LocalZone::current() != nullptr && (!known || known->days != 0)) {
        for (const char* hour : {"-1 hour", "1 hour"}) times.push_back(shifted_by(usual, hour));
    }
    return times;
}

/// Where a time that is cut down to a whole `unit` reaches a value, and where it passes it.
Exprs before_truncating(const ExprPtr& value, const std::string& unit) {
    const ExprPtr start = expr::call("date_trunc", {expr::literal(Value(unit), TypeId::Text), value});
    return {start, shifted_by(start, unit == "quarter" ? "3 months" : "1 " + unit)};
}

/// Adds the readings of the clock at which `time`, which is worked out from it, reaches `value`. It undoes
/// one call at a time, and is false if it meets one that it cannot.
bool add_readings(const expr::Expr& time, const ExprPtr& value, Exprs& readings) {
    if (is_time_itself(time) || time.calls("$from_time")) {
        const bool is_timestamp = time.is(expr::Kind::Watermark) && time.type.has_date();
        readings.push_back(is_timestamp ? converted(value, time.type) : expr::call("$to_time", {value}));
        return true;
    }
    const auto reads_clock = [](const ExprPtr& argument) { return expr::reads_now(*argument); };
    if (!time.is(expr::Kind::Call) || std::ranges::count_if(time.arguments, reads_clock) != 1) return false;
    const std::size_t place = std::ranges::find_if(time.arguments, reads_clock) - time.arguments.begin();
    const expr::Expr& inner = *time.arguments[place];
    const ExprPtr other = time.arguments.size() == 2 ? fold_constants(time.arguments[1 - place]) : nullptr;
    if (!inner.type.has_date() && !inner.is(expr::Kind::Watermark)) return false;

    const LocalZone zone(time.function->zone);
    Exprs values;
    if (time.calls("$cast") && time.type.has_date() && time.type.precision < 0) {
        values = {converted(value, inner.type)};
        if (time.type.is(TypeId::Date)) values = before_truncating(values.front(), "day");
    } else if (other && place == 1 && time.calls("date_trunc") && other->is(expr::Kind::Literal) &&
               !other->literal.is_null()) {
        values = before_truncating(converted(value, inner.type), ascii::lowered(other->literal.bytes()));
    } else if (other && time.calls("-") && other->type.has_date()) {
        // This is an age, such as `now() - created_at`.
        const std::optional<Interval> age = constant_interval(value);
        if (age && inner.type.id == other->type.id && !inner.type.is(TypeId::Date))
            values = {expr::later_by(other, static_cast<Word>(place == 0 ? age->span() : -age->span()))};
        if (value->type.is_integer())
            values = {expr::call(place == 0 ? "+" : "-", {other, converted(value, TypeId::Integer)})};
    } else if (other && (time.calls("+") || (time.calls("-") && place == 0)) &&
               !other->type.is(TypeId::TimeOfDay)) {
        values = before_shifting(converted(value, time.type), other, time.calls("+"));
    }
    return !values.empty() && std::ranges::all_of(values, [&](const ExprPtr& each) {
        return add_readings(inner, each, readings);
    });
}

void collect_boundaries(const ExprPtr& condition, Exprs& boundaries) {
    if (!expr::reads_now(*condition)) return;
    if (condition->is(expr::Kind::And) || condition->is(expr::Kind::Or) || condition->calls("$not")) {
        for (const ExprPtr& part : condition->arguments) collect_boundaries(part, boundaries);
        return;
    }
    if (condition->is(expr::Kind::Call) && expr::is_comparison(condition->function->name)) {
        for (std::size_t side = 0; side < 2; ++side) {
            const ExprPtr& other = condition->arguments[1 - side];
            if (!expr::reads_now(*other) && add_readings(*condition->arguments[side], other, boundaries))
                return;
        }
    }
    throw misplaced_time_in(*condition);
}

}  // namespace

Error misplaced_time(std::string_view clock) {
    return Error(sqlstate::kFeatureNotSupported,
                 "a maintained query can only compare {} with another value, in WHERE or HAVING", clock)
        .with_hint(
            fmt::format("Keep {0} alone on one side, as in: WHERE {0} < created_at + interval '1 hour'.",
                        clock == "current_watermark()" ? "current_watermark(created_at)" : clock));
}

ExprPtr clock_in(const ExprPtr& condition) {
    ExprPtr clock;
    expr::rewrite(condition, [&](const ExprPtr& node) -> ExprPtr {
        if (!node->is_clock()) return nullptr;
        if (clock && !expr::equal(*clock, *node)) {
            throw unsupported("one condition on two clocks, in a maintained query,")
                .with_hint(
                    "Give each watermark, and mz_now(), a condition of its own, and join those with AND.");
        }
        return clock = node;
    });
    return clock;
}

Exprs time_boundaries(const ExprPtr& condition) {
    Exprs boundaries;
    collect_boundaries(condition, boundaries);
    return boundaries;
}

void check_time_is_only_filtered(const plan::Plan& plan) {
    const auto check = [](const expr::Exprs& values) {
        for (const expr::ExprPtr& value : values) {
            if (expr::reads_now(*value)) throw misplaced_time_in(*value);
        }
    };
    for (const plan::Node& node : plan.nodes) {
        std::visit(
            Overloaded{
                [&](const plan::Map& map) {
                    check(map.filters);
                    check(map.outputs);
                },
                [&](const plan::Join& join) { check(join.filters); },
                [&](const plan::FlatMap& flat_map) {
                    for (const plan::TableCall& call : flat_map.calls) check(call.arguments);
                },
                [](const OneOf<plan::Constant, plan::Scan, plan::TemporalFilter, plan::Reduce, plan::TopK,
                               plan::Window, plan::Union, plan::Repeat, plan::Iterate, plan::Feedback,
                               plan::Exchange, plan::Sessions, plan::AsOfJoin, plan::EmitOnClose> auto&) {},
            },
            node.op);
    }
}

}  // namespace tideline::sql
