// Binds expressions that see just one row of a table, or a few side by side, with columns by position.
#pragma once

#include "sql/binder/binder.h"

namespace tideline::sql {

class RowBinder {
public:
    /// A row for each name. A column needs no qualifier if there is only one.
    RowBinder(Binder& binder, const Schema& columns, const std::vector<std::string>& names)
        : binder_(binder) {
        for (const std::string& name : names) {
            Range range{name};
            for (const Field& field : columns) {
                range.columns.push_back({field.name, binder.builder().add_column(field.name, field.type)});
                positions_.emplace(range.columns.back().id, expr::column(positions_.size(), field.type));
            }
            level_.scope.add(Scope::of(std::move(range)));
        }
    }

    expr::ExprPtr bind(std::string_view clause, const ast::Expr& source) {
        return placed(binder_.bind_in({.name = clause, .subqueries = false}, source, level_), clause);
    }

    expr::ExprPtr bind_condition(std::string_view clause, const ast::Expr& source) {
        level_.clause = {.name = clause, .subqueries = false};
        return placed(binder_.bind_condition(source, level_, clause), clause);
    }

    const catalog::Object* routine_called_by(const ast::Call& call) {
        return binder_.choose_routine(call, level_);
    }

    std::vector<Output> bind_outputs(std::string_view clause, const std::vector<ast::SelectItem>& items) {
        level_.clause = {.name = clause, .subqueries = false};
        std::vector<Output> outputs = binder_.expand_outputs(items, level_);
        for (Output& output : outputs) {
            output.value =
                output.value ? placed(output.value, clause) : Binder::with_type(bind(clause, *output.source));
        }
        return outputs;
    }

private:
    expr::ExprPtr placed(const expr::ExprPtr& value, std::string_view clause) const {
        if (expr::reads_now(*value)) throw unsupported(fmt::format("mz_now() in {}", clause));
        return substitute(value, positions_);
    }

    Binder& binder_;
    Level level_;
    std::map<ColumnId, expr::ExprPtr> positions_;
};

/// Coerces a value for storing in a column, or throws.
inline expr::ExprPtr assigned_to(const Field& column, expr::ExprPtr value) {
    if (!expr::can_coerce(value->type, column.type, expr::CastContext::Assignment)) {
        throw Error(sqlstate::kDatatypeMismatch, "column \"{}\" is of type {} but expression is of type {}",
                    column.name, column.type.without_modifiers().name(),
                    value->type.without_modifiers().name())
            .with_hint("You will need to rewrite or cast the expression.");
    }
    return expr::coerce(std::move(value), column.type, expr::CastContext::Assignment);
}

}  // namespace tideline::sql
