#include "sql/ddl/event_time.h"

#include "sql/binder/row_binder.h"
#include "sql/optimizer/passes.h"
#include "sql/planner.h"

namespace tideline::sql {
namespace {

expr::ExprPtr as_time(const expr::ExprPtr& value, std::string_view clause) {
    if (const std::optional<Type> type = catalog::event_time_type(value->type))
        return expr::coerce(value, *type, expr::CastContext::Implicit);
    throw Error(sqlstate::kDatatypeMismatch, "{} needs a timestamp, a date or an integer, not {}", clause,
                value->type.name())
        .with_hint("Declare the column's type. An integer counts Unix milliseconds.");
}

void add_timestamp(catalog::EventTime& defined, const expr::ExprPtr& value) {
    const bool is_column = value->is(expr::Kind::Column);
    const bool is_constant =
        value->is(expr::Kind::Literal) && !value->literal.is_null() && !defined.watermark;
    if (defined.column ? !is_column || value->column != defined.column : !is_column && !is_constant) {
        throw Error(sqlstate::kInvalidParameterValue, "TIMESTAMP BY takes {}",
                    defined.column ? "the column that has the watermark" : "a column or a constant");
    }
    defined.is_timeline = true;
    defined.time = as_time(value, "TIMESTAMP BY");
    if (is_column) defined.column = value->column;
}

}  // namespace

catalog::EventTime define_event_time(const std::string& relation, const Schema& columns,
                                     const std::optional<ast::Watermark>& watermark,
                                     const ast::ExprPtr& timestamp_by, Environment environment) {
    // These are bound once, so they must mean the same at every time.
    environment.maintained = true;
    Binder binder(environment);
    RowBinder row(binder, columns, {relation});
    catalog::EventTime defined;
    if (watermark) {
        const std::uint32_t column =
            defined.column.emplace(resolve_columns(columns, {watermark->column}).front());
        defined.time = at_position(watermark->column.position, [&] {
            return as_time(expr::column(column, columns[column].type), "a watermark");
        });
        defined.watermark = at_position(watermark->value->position, [&] {
            const expr::ExprPtr value = row.bind("a watermark", *watermark->value);
            if (expr::is_constant(*value)) {
                throw Error(sqlstate::kInvalidParameterValue, "a watermark must be worked out from its row")
                    .with_hint(fmt::format("Write {} less how late a row may be.", columns[column].name));
            }
            return fold_constants(assigned_to({columns[column].name, defined.time->type}, value));
        });
        defined.watermark_clause = watermark->text;
    }
    if (timestamp_by) {
        at_position(timestamp_by->position,
                    [&] { add_timestamp(defined, fold_constants(row.bind("TIMESTAMP BY", *timestamp_by))); });
    }
    return defined;
}

}  // namespace tideline::sql
