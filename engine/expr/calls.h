// Builds calls by name, choosing overloads and coercing arguments by PostgreSQL's rules.
// Errors are thrown without a position; the binder knows where it is.
#pragma once

#include <optional>

#include "expr/expr.h"
#include "expr/function.h"

namespace tideline::expr {

enum class FunctionKind : std::uint8_t { Scalar, Aggregate, Table };

/// Nothing if no function has that name.
std::optional<FunctionKind> function_kind(std::string_view name);

/// A scalar function, or an operator given by its symbol; a prefix operator has one argument.
///
/// SQL's own syntax calls these as well, which users cannot name and the reference leaves out:
///
///   $not(b)  $is_null(x)  $is_not_null(x)       on a record, these test every field
///   $is_true(b)  $is_false(b)                   never NULL
///   $not_distinct(a, b)                         IS NOT DISTINCT FROM, for arguments of one type
///   $greatest(x…)  $least(x…)  $array(x…)       for arguments of one type
///   $subscript(array or jsonb, i)  $slice(array, from, to)
///   $canonical(x)                               canonical_value()
///   $only_value(bigint count, x)                x, or error 21000 if count > 1
///   $to_time(x)                                 Unix milliseconds of a date or timestamp, or a number
///                                               itself: rounded down to a bigint, saturating
///   $from_time(bigint)                          the timestamptz at those Unix milliseconds, saturating
///   $float_rank(float8)                         a bigint that is in the same order
ExprPtr call(std::string_view name, Exprs arguments);
/// The same, with the elements of the last argument in its place.
ExprPtr call_variadic(std::string_view name, Exprs arguments);

/// `ROW(fields…)`, whose type is the record `type`.
ExprPtr make_record(Exprs fields, Type type);
ExprPtr record_field(ExprPtr record, std::size_t index);

/// `needle op ANY (array)`, or ALL.
ExprPtr compare_with_array(std::string_view op, bool all, ExprPtr needle, ExprPtr array);

struct AggregateOverload {
    const AggregateFunction* function;
    Exprs arguments;
    Type result;
};

/// `count(*)` is "count" with no arguments. `$any_value(x)` gives the least spelling of the least value.
AggregateOverload resolve_aggregate(std::string_view name, Exprs arguments);

struct TableOverload {
    const TableFunction* function;
    Exprs arguments;
    Schema columns;  ///< A lone column has an empty name, unless PostgreSQL gives it one of its own.
};

TableOverload resolve_table_function(std::string_view name, Exprs arguments);

/// Whether it is one of the six operators that compare.
bool is_comparison(std::string_view name);

}  // namespace tideline::expr
