#include "sql/ddl/table_definition.h"

#include "core/values/utf8.h"
#include "sql/binder/row_binder.h"
#include "sql/ddl/event_time.h"
#include "sql/parser/parser.h"
#include "sql/planner.h"

namespace tideline::sql {
namespace {

using ConstraintKind = ast::Constraint::Kind;

class TableBinder {
public:
    TableBinder(const ast::CreateTable& statement, Environment& environment)
        : table_name_(statement.name.name), environment_(environment) {
        for (const ast::Constraint& constraint : statement.constraints) taken_names_.insert(constraint.name);
        for (const ast::ColumnDefinition& column : statement.columns) add_column(column);
        for (const ast::Constraint& constraint : statement.constraints)
            constraint.kind == ConstraintKind::Check ? add_check(constraint) : add_key(constraint);
    }

    Schema columns;
    catalog::Constraints constraints;

private:
    void add_column(const ast::ColumnDefinition& column) {
        if (std::ranges::count(columns, column.name.name, &Field::name) > 0) {
            throw Error(sqlstate::kDuplicateColumn, "column \"{}\" specified more than once",
                        column.name.name)
                .at(column.name.position);
        }
        columns.push_back(define_column(column));
        bind_default(columns.back(), column.default_value, environment_);
        using enum ast::ColumnDefinition::Identity;
        constraints.not_null.push_back(column.not_null || column.identity != None);
        constraints.defaults.push_back({column.default_value, column.default_text});
        if (column.identity == None) return;
        if (!columns.back().type.is_integer()) {
            throw Error(sqlstate::kInvalidParameterValue,
                        "identity column type must be smallint, integer, or bigint")
                .at(column.type->position);
        }
        constraints.identities.push_back(
            {static_cast<std::uint32_t>(columns.size() - 1), column.identity == Always});
    }

    /// A check is bound once, here, so it must mean the same at every time.
    void add_check(const ast::Constraint& check) {
        const Override deterministic(environment_.maintained, true);
        Binder binder(environment_);
        const expr::ExprPtr condition =
            RowBinder(binder, columns, {table_name_}).bind_condition("a check constraint", *check.check);
        std::set<std::uint32_t> read;
        expr::for_each_column(*condition, [&](const expr::Expr& column) { read.insert(column.column); });
        const plan::Columns named = read.size() == 1 ? plan::Columns{*read.begin()} : plan::Columns();
        constraints.checks.push_back({name_of(check, named, "check"), condition, check.check_text});
    }

    void add_key(const ast::Constraint& key) {
        const bool primary = key.kind == ConstraintKind::PrimaryKey;
        if (primary && std::ranges::count(constraints.keys, true, &catalog::UniqueKey::primary) > 0) {
            throw Error(sqlstate::kInvalidTableDefinition,
                        "multiple primary keys for table \"{}\" are not allowed", table_name_)
                .at(key.position);
        }
        const plan::Columns places = resolve_columns(columns, key.columns);
        constraints.keys.push_back(
            {primary ? name_of(key, {}, "pkey") : name_of(key, places, "key"), places, primary});
        for (const auto column : places)
            constraints.not_null[column] = constraints.not_null[column] || primary;
    }

    /// As PostgreSQL would name it: `orders_pkey`, `orders_amount_check`, `orders_amount_check1`.
    std::string name_of(const ast::Constraint& constraint, const plan::Columns& named,
                        const std::string& suffix) {
        if (!constraint.name.empty()) return constraint.name;
        std::string stem = table_name_;
        for (const auto column : named) stem += "_" + columns[column].name;
        for (int number = 0;; ++number) {
            const std::string ending = "_" + suffix + (number > 0 ? std::to_string(number) : "");
            std::string name = std::string(utf8::clip(stem, kMaxNameBytes - ending.size())) + ending;
            if (taken_names_.insert(name).second) return name;
        }
    }

    std::string table_name_;
    Environment& environment_;
    std::set<std::string> taken_names_;
};

}  // namespace

catalog::Object define_table(const ast::CreateTable& statement, Environment& environment) {
    if (statement.columns.size() > kMaxTableColumns)
        throw Error(sqlstate::kTooManyColumns, "tables can have at most {} columns", kMaxTableColumns);
    const TableBinder table(statement, environment);
    const catalog::EventTime event_time =
        define_event_time(statement.name.name, table.columns, statement.watermark, nullptr, environment);
    catalog::Table details{table.constraints, catalog::Layout::of(table.columns)};
    if (event_time.column) details.constraints.not_null[*event_time.column] = true;
    if (statement.is_append_only || statement.watermark) details.access = catalog::Table::Access::InsertOnly;
    return {.name = {"", statement.name.name},
            .details = std::move(details),
            .columns = table.columns,
            .event_time = event_time};
}

Field define_column(const ast::ColumnDefinition& column) {
    Field field{column.name.name, Binder::bind_type(*column.type)};
    at_position(column.type->position, [&] { expr::check_column_type(field); });
    return field;
}

expr::ExprPtr bind_default(const Field& column, const ast::ExprPtr& value, Environment& environment) {
    if (!value) return expr::null(column.type);
    return at_position(value->position, [&] {
        Binder binder(environment);
        return assigned_to(column, RowBinder(binder, {}, {}).bind("a DEFAULT expression", *value));
    });
}

}  // namespace tideline::sql
