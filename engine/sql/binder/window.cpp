// Calls with OVER.

#include "core/values/order.h"
#include "core/values/text_form.h"
#include "core/values/times/datetime.h"
#include "expr/evaluator.h"
#include "sql/binder/binder.h"

namespace tideline::sql {
namespace {

using expr::CastContext;
using expr::ExprPtr;
using expr::Exprs;
using plan::WindowFunction;
using BoundKind = ast::FrameBound::Kind;

/// The window with what it inherits from the WINDOW clause filled in.
ast::Window resolve_window(const ast::Window& window, std::span<const ast::Window> named) {
    if (window.base.empty()) return window;
    const auto found = std::ranges::find(named, window.base, &ast::Window::name);
    if (found == named.end())
        throw Error(sqlstate::kUndefinedObject, "window \"{}\" does not exist", window.base);
    ast::Window resolved = resolve_window(*found, {named.begin(), found});
    const auto refuse = [&](std::string_view clause) {
        return Error(sqlstate::kWindowingError, "cannot override {} clause of window \"{}\"", clause,
                     window.base);
    };
    if (!window.partition_by.empty()) throw refuse("PARTITION BY");
    if (!window.order_by.empty() && !resolved.order_by.empty()) throw refuse("ORDER BY");
    if ((window.frame || !window.order_by.empty()) && resolved.frame) throw refuse("the frame");
    if (!window.order_by.empty()) resolved.order_by = window.order_by;
    if (window.frame) resolved.frame = window.frame;
    return resolved;
}

/// The types in which a RANGE frame's key and offset can be added without overflow.
std::pair<Type, Type> range_types(const Type& key) {
    if (key.is(TypeId::BigInt) || key.is(TypeId::Numeric)) return {TypeId::Numeric, TypeId::Numeric};
    if (key.is_integer()) return {TypeId::BigInt, TypeId::BigInt};
    if (key.is_float()) return {TypeId::Double, TypeId::Double};
    if (key.is(TypeId::Date) || key.is(TypeId::Timestamp)) return {TypeId::Timestamp, TypeId::Interval};
    if (key.is(TypeId::TimestampTz)) return {TypeId::TimestampTz, TypeId::Interval};
    if (key.is(TypeId::Interval) || key.is(TypeId::TimeOfDay)) return {TypeId::Interval, TypeId::Interval};
    throw unsupported(fmt::format("RANGE with offset PRECEDING/FOLLOWING for column type {}", key.name()));
}

bool is_same_window(const PendingWindow& a, const PendingWindow& b) {
    const auto values_of = [](const PendingWindow& window) {
        Exprs values = window.call.arguments;
        values.push_back(window.call.filter ? window.call.filter : expr::null());
        values.insert(values.end(), window.partition.begin(), window.partition.end());
        for (const OrderedValue& key : window.order)
            values.insert(values.end(),
                          {key.value, expr::boolean(key.descending), expr::boolean(key.nulls_first)});
        for (const ExprPtr& edge : window.edge_values) values.push_back(edge ? edge : expr::null());
        return values;
    };
    const Exprs values = values_of(a);
    return a.shape.function == b.shape.function && a.shape.frame == b.shape.frame &&
           a.call.function == b.call.function && a.partition.size() == b.partition.size() &&
           expr::equal(values, values_of(b)) && !expr::is_any_random(values);
}

/// Months differ in length, and so do days where the clocks change.
Word disorder_of(const Type& key, const Value& offset) {
    if (!key.is(TypeId::Timestamp) && !key.is(TypeId::TimestampTz)) return 0;
    const Interval length = Interval::decode(offset.bytes());
    const bool has_uneven_days = key.is(TypeId::TimestampTz) && LocalZone::current() != nullptr;
    return length.months != 0 || (length.days != 0 && has_uneven_days) ? 3 * kMicrosPerDay : 0;
}

ExprPtr frame_offset(const ExprPtr& written, const Type& type) {
    if (!columns_in(*written).empty())
        throw Error(sqlstate::kInvalidColumnReference, "a frame's offset must not contain variables");
    if (!expr::can_coerce(written->type, type, CastContext::Assignment)) {
        throw unsupported(fmt::format("a frame offset of type {} here", written->type.name()));
    }
    const ExprPtr offset = expr::coerce(written, type, CastContext::Assignment);
    const auto is_parameter = [](const expr::Expr& node) { return node.is(expr::Kind::Parameter); };
    if (!expr::is_constant(*offset) && !expr::contains(*offset, is_parameter))
        throw unsupported("a frame offset that is not constant");
    // A parameter has no value while its statement is only being described.
    const Value zero = parse_value(type, "0");
    const Value value = expr::is_constant(*offset) ? expr::evaluate_row(offset) : zero;
    if (value.is_null()) throw Error(sqlstate::kNullValueNotAllowed, "frame offset must not be null");
    if (tideline::compare_values(type, value, zero) < 0)
        throw Error(sqlstate::kInvalidFrameOffset, "frame offset must not be negative");
    return expr::literal(value, type);
}

}  // namespace

ExprPtr Binder::bind_window_call(const ast::Call& call, Level& level) {
    if (!level.clause.windows)
        throw Error(sqlstate::kWindowingError, "window functions are not allowed in {}", level.clause.name);
    const Override within(level.clause, Clause{.name = "window function calls", .aggregates = true});
    const Override guards(level.guards, Exprs{});
    const ast::Window over = resolve_window(*call.over, *level.named_windows);

    PendingWindow window;
    RoutineCall routine{choose_routine(call, level), {}, {}};
    bind_window_function(call, window, level, routine);
    for (const ExprPtr& part : bind_all(over.partition_by, level)) window.partition.push_back(as_key(part));
    window.order = bind_order(over.order_by, level);
    bind_frame(over.frame.value_or(ast::Frame{}), window, level);
    // One that is written twice is one value, as DISTINCT ON needs of its ORDER BY.
    auto same = std::ranges::find_if(
        level.windows, [&](const PendingWindow& other) { return is_same_window(other, window); });
    if (same == level.windows.end()) same = level.windows.insert(same, std::move(window));
    const ExprPtr result = builder_.ref(same->call.result);
    return routine.routine != nullptr ? fold(routine, result) : result;
}

void Binder::bind_window_function(const ast::Call& call, PendingWindow& window, Level& level,
                                  RoutineCall& routine) {
    if (call.distinct || !call.order_by.empty())
        throw unsupported("DISTINCT or ORDER BY in a window function's arguments");
    const auto function = plan::window_function_named(call.name);
    if (!function) {
        const auto kind = expr::function_kind(call.name);
        if (routine.routine != nullptr ? routine.routine->kind() != catalog::Kind::Aggregate
                                       : kind && kind != expr::FunctionKind::Aggregate) {
            throw Error(sqlstate::kWrongObjectType,
                        "OVER specified, but {} is not a window function nor an aggregate function",
                        call.name);
        }
        window.call = bind_aggregate_call(call, level, routine);
        return;
    }
    if (call.filter) throw unsupported("FILTER on a window function that is not an aggregate");
    window.shape.function = *function;
    Exprs arguments = bind_all(call.arguments, level);
    const auto takes = [&](std::size_t least, std::size_t most, std::optional<std::size_t> count_at = {}) {
        const bool has_count = count_at && *count_at < arguments.size();
        if (arguments.size() < least || arguments.size() > most ||
            (has_count &&
             !expr::can_coerce(arguments[*count_at]->type, TypeId::Integer, CastContext::Implicit))) {
            throw Error(sqlstate::kUndefinedFunction, "window function {} does not take these arguments",
                        call.name);
        }
        if (has_count)
            arguments[*count_at] = expr::coerce(arguments[*count_at], TypeId::Integer, CastContext::Implicit);
    };
    Type result = TypeId::BigInt;
    switch (*function) {
        case WindowFunction::PercentRank:
        case WindowFunction::CumeDist: result = TypeId::Double; [[fallthrough]];
        case WindowFunction::RowNumber:
        case WindowFunction::Rank:
        case WindowFunction::DenseRank: takes(0, 0); break;
        case WindowFunction::Ntile:
            takes(1, 1, 0);
            result = TypeId::Integer;
            break;
        case WindowFunction::Lag:
        case WindowFunction::Lead: {
            takes(1, 3, 1);
            const ExprPtr offset =
                arguments.size() > 1 ? arguments[1] : expr::literal(Value(1), TypeId::Integer);
            const Exprs values =
                unified({arguments[0], arguments.size() > 2 ? arguments[2] : expr::null()}, call.name);
            arguments = {values[0], offset, values[1]};
            if (offset->is(expr::Kind::Literal)) window.shape.fixed_offset = offset->literal.word();
            result = values[0]->type;
            break;
        }
        default:
            takes(*function == WindowFunction::NthValue ? 2 : 1,
                  *function == WindowFunction::NthValue ? 2 : 1, 1);
            arguments[0] = with_type(arguments[0]);
            result = arguments[0]->type;
    }
    window.call = {.arguments = std::move(arguments), .result = builder_.add_column(call.name, result)};
}

void Binder::bind_frame(const ast::Frame& frame, PendingWindow& window, Level& level) {
    using Unit = ast::Frame::Unit;
    using EdgeKind = plan::FrameEdge::Kind;
    if (frame.unit == Unit::Groups && window.order.empty())
        throw Error(sqlstate::kWindowingError, "GROUPS mode requires an ORDER BY clause");
    window.shape.frame.exclusion = static_cast<plan::Frame::Exclusion>(frame.exclusion);
    for (const bool is_end : {false, true}) {
        const ast::FrameBound& bound = is_end ? frame.end : frame.start;
        plan::FrameEdge& edge = is_end ? window.shape.frame.end : window.shape.frame.start;
        if (bound.kind == BoundKind::UnboundedPreceding || bound.kind == BoundKind::UnboundedFollowing)
            continue;
        edge.kind = frame.unit == Unit::Rows ? EdgeKind::Rows : EdgeKind::Groups;
        if (bound.kind == BoundKind::CurrentRow) continue;

        const bool precedes = bound.kind == BoundKind::Preceding;
        const ExprPtr written =
            bind_in({.name = "a window frame", .subqueries = false}, *bound.offset, level);
        if (frame.unit != Unit::Range) {
            edge.offset = frame_offset(written, TypeId::BigInt)->literal.word() * (precedes ? -1 : 1);
            continue;
        }
        if (window.order.size() != 1) {
            throw Error(sqlstate::kWindowingError,
                        "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column");
        }
        const OrderedValue& order = window.order.front();
        const auto [key_type, offset_type] = range_types(order.value->type);
        const ExprPtr key = expr::coerce(order.value, key_type, CastContext::Explicit);
        edge.kind = EdgeKind::Value;
        window.edge_values[is_end ? 2 : 0] = key;
        const ExprPtr offset = frame_offset(written, offset_type);
        if (format_value(offset->type, offset->literal) == "Infinity")
            throw unsupported("an infinite frame offset").with_hint("Use UNBOUNDED.");
        window.edge_values[is_end ? 3 : 1] =
            expr::call(precedes != order.descending ? "-" : "+", {key, offset});
        edge.disorder = disorder_of(key_type, offset->literal);
    }
}

RelationPtr Binder::apply_windows(RelationPtr input, const std::vector<PendingWindow>& windows) {
    Bindings bindings;
    std::vector<std::pair<rel::Window, ColumnIds>> nodes;
    for (const PendingWindow& window : windows) {
        ColumnIds partition;
        for (const ExprPtr& part : window.partition) {
            partition.push_back(
                builder_.name(has_many_spellings(part->type) ? equality_key(part) : part, bindings));
        }
        const std::vector<rel::SortKey> order = name_order(window.order, bindings);
        rel::WindowCall call = window.shape;
        call.call = name_call(window.call, bindings);
        const auto name_edge = [&](std::size_t first) -> std::optional<rel::WindowCall::RangeEdge> {
            if (!window.edge_values[first]) return {};
            return {{builder_.name(window.edge_values[first], bindings),
                     builder_.name(window.edge_values[first + 1], bindings)}};
        };
        call.range_start = name_edge(0);
        call.range_end = name_edge(2);
        auto node = std::ranges::find_if(nodes, [&](const auto& each) {
            return each.first.key == partition && each.first.order == order;
        });
        if (node == nodes.end()) node = nodes.insert(node, {{partition, order}, {}});
        node->first.calls.push_back(std::move(call));
        node->second.push_back(window.call.result);
    }
    input = builder_.extend(std::move(input), bindings);
    for (auto& [op, results] : nodes) input = make(std::move(op), {input}, std::move(results));
    return input;
}

}  // namespace tideline::sql
