// TUMBLE, HOP and SESSION; current_watermark(); and ASOF JOIN.

#include "core/values/ascii.h"
#include "core/values/times/datetime.h"
#include "expr/evaluator.h"
#include "expr/time_windows.h"
#include "sql/binder/binder.h"
#include "sql/optimizer/passes.h"
#include "sql/temporal.h"

namespace tideline::sql {
namespace {

using catalog::TimeColumn;
using expr::ExprPtr;
using WindowKind = ast::WindowTable::Kind;

/// A row that is in more windows than this is nearly always a mistake in the order of the arguments or a
/// unit.
constexpr Word kMostHopsPerRow = 100'000;

ExprPtr as_event_time(const ExprPtr& value) {
    if (const std::optional<Type> type = catalog::event_time_type(value->type))
        return expr::coerce(value, *type, expr::CastContext::Implicit);
    throw Error(sqlstate::kDatatypeMismatch, "a window needs a timestamp, a date or an integer, not {}",
                value->type.name())
        .with_hint("Convert it in a subquery, or declare the column as a timestamp.");
}

Error bad_as_of_condition(const ast::Join& join) {
    return Error(sqlstate::kFeatureNotSupported,
                 "an ASOF JOIN needs ON with one inequality between its sides, and otherwise only equalities")
        .with_hint(
            "Write ON a.k = b.k AND a.at >= b.at. Put other conditions in WHERE, or in a subquery of one "
            "side.")
        .at(join.on ? join.on->position : start_of(*join.right));
}

}  // namespace

Word Binder::bind_length(const ast::Expr& source, const Type& time, std::string_view what, Level& level) {
    return at_position(source.position, [&] {
        ExprPtr value = bind_in({.name = "a window's size", .subqueries = false}, source, level);
        if (!expr::is_constant(*value))
            throw Error(sqlstate::kInvalidParameterValue, "a window's {} must be a constant", what);
        if (time.has_date() && value->type.is_number()) {
            throw Error(sqlstate::kDatatypeMismatch,
                        "the {} of a window over a timestamp must be an interval", what)
                .with_hint("Write it as in INTERVAL '1 minute'.");
        }
        const bool is_number = value->type.is_integer();
        const Value length = expr::evaluate_row(expr::coerce(
            value, is_number ? TypeId::BigInt : TypeId::Interval, expr::CastContext::Assignment));
        if (length.is_null())
            throw Error(sqlstate::kNullValueNotAllowed, "a window's {} must not be null", what);
        Int128 ticks = is_number ? length.word() : Interval::decode(length.bytes()).span();
        if (!is_number && Interval::decode(length.bytes()).months != 0) {
            throw unsupported(fmt::format("a window's {} in months or years", what))
                .with_hint("Months differ in length. Group by date_trunc('month', …) instead.");
        }
        if (!is_number && !time.has_date()) ticks /= 1000;
        if ((ticks <= 0 && what != "offset") || ticks <= kInfinitePast / 4 || ticks >= kInfiniteFuture / 4)
            throw Error(sqlstate::kInvalidParameterValue, "a window's {} is {}", what,
                        ticks <= 0 ? "not positive" : "too large");
        return static_cast<Word>(ticks);
    });
}

Binder::From Binder::bind_windows(const ast::WindowTable& table, const ast::Alias& alias, Level& level) {
    // The input takes the alias, so that renaming its relation need not add one.
    ast::FromItem input = *table.input;
    if (input.alias.name.empty()) input.alias.name = alias.name;
    From from = bind_item(input.alias.name.empty() ? *table.input : input, level, {});
    Level within(&level, from.scope);
    const Clause clause{.name = "a window's arguments", .subqueries = false};
    const ExprPtr written = with_type(bind_in(clause, *table.time, within));
    const ExprPtr time = at_position(table.time->position, [&] { return as_event_time(written); });
    const auto length = [&](std::size_t argument, std::string_view what) {
        return argument < table.arguments.size()
                   ? bind_length(*table.arguments[argument], time->type, what, within)
                   : 0;
    };

    const TimeColumn* event = written->is(expr::Kind::Column) ? builder_.time_of(id_in(*written)) : nullptr;
    TimeColumn window = event != nullptr && !event->is_window() ? *event : TimeColumn();
    const ColumnIds bounds{builder_.add_column("window_start", time->type),
                           builder_.add_column("window_end", time->type)};
    if (table.kind == WindowKind::Session) {
        Bindings computed;
        rel::Sessions sessions{{}, builder_.name(time, computed), length(0, "gap")};
        for (const ast::ExprPtr& key : std::span(table.arguments).subspan(1))
            sessions.key.push_back(builder_.name(with_type(bind_in(clause, *key, within)), computed));
        from.relation = builder_.extend(from.relation, std::exchange(computed, {}));
        sessions.key = builder_.canonical(sessions.key, computed);
        from.relation = make(std::move(sessions), {builder_.extend(from.relation, computed)}, bounds);
    } else if (table.kind == WindowKind::Tumble) {
        window.window_size = length(0, "size");
        from.relation = builder_.extend(
            from.relation, {{bounds[0], expr::window_start(time, window.window_size, length(1, "offset"))}});
    } else {
        const Word slide = length(0, "slide");
        window.window_size = length(1, "size");
        if (window.window_size / slide > kMostHopsPerRow) {
            throw Error(sqlstate::kProgramLimitExceeded, "HOP would put each row in more than {} windows",
                        kMostHopsPerRow)
                .at(table.position);
        }
        const expr::TableOverload starts =
            expr::hop_starts(time, slide, window.window_size, length(2, "offset"));
        from.relation =
            make(rel::FlatMap{{{starts.function, starts.arguments}}}, {from.relation}, {bounds[0]});
    }
    if (table.kind != WindowKind::Session)
        from.relation = builder_.extend(
            from.relation, {{bounds[1], expr::later_by(builder_.ref(bounds[0]), window.window_size)}});

    Range range{from.scope.ranges.front().name, from.scope.columns};
    for (const ColumnId bound : bounds) {
        const std::string& name = builder_.field(bound).name;
        if (find_column(range.columns, name) != nullptr) {
            throw Error(sqlstate::kDuplicateColumn, "the input of {} already has a column \"{}\"",
                        ascii::uppered(ast::WindowTable::kNames.at(static_cast<std::size_t>(table.kind))),
                        name)
                .with_hint("Rename that column in a subquery.")
                .at(table.position);
        }
        window.role = bound == bounds[0] ? TimeColumn::Role::WindowStart : TimeColumn::Role::WindowEnd;
        builder_.set_time(bound, &window);
        range.columns.push_back({name, bound});
    }
    return {from.relation, Scope::of(std::move(range))};
}

ExprPtr Binder::bind_watermark(const ast::Call& call, Level& level) {
    const ExprPtr column = call.arguments.size() == 1 ? bind(*call.arguments.front(), level) : nullptr;
    const TimeColumn* time =
        column && column->is(expr::Kind::Column) ? builder_.time_of(id_in(*column)) : nullptr;
    if (time == nullptr || !time->has_progress()) {
        throw Error(sqlstate::kInvalidParameterValue,
                    "current_watermark() takes one column, which must have a watermark")
            .with_hint(
                "Declare one after the columns of its table or source: WATERMARK FOR at AS at - INTERVAL '5 "
                "seconds'.");
    }
    const Type type = catalog::event_time_type(column->type).value();
    if (environment_.maintained || (traced_ && level.clause.time)) {
        if (!level.clause.time) throw misplaced_time("current_watermark()");
        return expr::watermark(time->watermarks, time->is_timeline ? catalog::ticks_per_ms(type) : 0, type);
    }
    if (!level.clause.subqueries)
        throw unsupported(fmt::format("current_watermark() in {}", level.clause.name));
    expr::Exprs watermarks;
    for (const ObjectId id : time->watermarks) {
        ColumnIds columns;
        for (const Field& field : environment_.catalog.get(id).columns)
            columns.push_back(builder_.add_column(field.name, field.type));
        const ExprPtr stored = defer_totals(make(rel::Get{id}, {}, columns),
                                            {aggregate_of("max", {builder_.ref(columns.front())})}, level)
                                   .front();
        watermarks.push_back(
            expr::combine(expr::Kind::Coalesce, {stored, expr::literal(Value(kInfinitePast), type)}, type));
    }
    ExprPtr least = expr::call("$least", std::move(watermarks));
    if (!time->is_timeline) return least;
    const ExprPtr now =
        type.has_date() ? expr::apply(*expr::call("$from_time", {expr::now()})->function, {expr::now()}, type)
                        : expr::now();
    return expr::call("$greatest", {least, now});
}

RelationPtr Binder::bind_as_of(const ast::Join& join, const From& left, const From& right, Level& on) {
    if (join.kind != ast::Join::Kind::Inner && join.kind != ast::Join::Kind::Left)
        throw unsupported("an ASOF RIGHT or FULL JOIN")
            .with_hint("Swap the sides, and write ASOF LEFT JOIN.")
            .at(start_of(*join.right));
    if (std::ranges::any_of(right.relation->free,
                            [&](ColumnId column) { return left.relation->has(column); }))
        throw unsupported("an ASOF JOIN with a LATERAL subquery").at(start_of(*join.right));
    if (!join.on) throw bad_as_of_condition(join);
    on.clause = {.name = "an ASOF JOIN's condition", .subqueries = false};

    rel::AsOfJoin op{.keeps_unmatched = join.kind == ast::Join::Kind::Left};
    std::array<Bindings, 2> computed;
    const auto name_sides = [&](ExprPtr first, ExprPtr second) {
        if (!reads_only(first, *left.relation)) std::swap(first, second);
        if (!reads_only(first, *left.relation) || !reads_only(second, *right.relation))
            throw bad_as_of_condition(join);
        return std::pair{builder_.name(first, computed[0]), builder_.name(second, computed[1])};
    };
    std::size_t inequalities = 0;
    for (const ExprPtr& condition : expr::conjuncts(bind_condition(*join.on, on, "JOIN/ON"))) {
        if (const std::optional<Inequality> order = Inequality::from(condition)) {
            const expr::Exprs times = unified({order->lesser, order->greater}, "ASOF JOIN");
            std::tie(op.left.time, op.right.time) = name_sides(times[0], times[1]);
            op.looks_ahead = reads_only(order->lesser, *left.relation);
            op.is_strict = order->is_strict;
            ++inequalities;
            continue;
        }
        const std::optional<Equality> equality = Equality::from(condition);
        if (!equality || equality->nulls_match) throw bad_as_of_condition(join);
        std::tie(op.left.key.emplace_back(), op.right.key.emplace_back()) =
            name_sides(equality->left, equality->right);
    }
    if (inequalities != 1) throw bad_as_of_condition(join);
    return make(std::move(op),
                {builder_.extend(left.relation, computed[0]), builder_.extend(right.relation, computed[1])});
}

}  // namespace tideline::sql
