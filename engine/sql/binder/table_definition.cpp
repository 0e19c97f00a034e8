// CREATE TABLE.

#include "sql/binder/row_binder.h"
#include "sql/planner.h"

namespace tideline::sql {
namespace {

/// As PostgreSQL would name it: `orders_pkey`, `orders_amount_check`, `orders_amount_check1`.
std::string constraint_name(const ast::Constraint& constraint, const catalog::Object& table) {
    if (!constraint.name.empty()) return constraint.name;
    std::string stem = table.name.name;
    if (constraint.kind == ast::Constraint::Kind::PrimaryKey) return stem + "_pkey";
    for (const ast::Name& column : constraint.columns) stem += "_" + column.name;
    stem += constraint.kind == ast::Constraint::Kind::Check ? "_check" : "_key";
    std::string name = stem;
    for (int suffix = 1; std::ranges::count(table.constraints.checks, name, &catalog::Check::name) > 0;
         ++suffix) {
        name = stem + std::to_string(suffix);
    }
    return name;
}

/// To the table's last column, if that has one.
void add_identity(const ast::ColumnDefinition& column, catalog::Object& table) {
    using enum ast::ColumnDefinition::Identity;
    if (column.identity == None) return;
    if (!table.columns.back().type.is_integer()) {
        throw Error(sqlstate::kInvalidParameterValue,
                    "identity column type must be smallint, integer, or bigint")
            .at(column.type->position);
    }
    table.constraints.not_null.back() = true;
    table.constraints.identities.push_back(
        {static_cast<std::uint32_t>(table.columns.size() - 1), column.identity == Always});
}

}  // namespace

catalog::Object define_table(const ast::CreateTable& statement, Environment& environment) {
    constexpr std::size_t kMostColumns = 1600;
    if (statement.columns.size() > kMostColumns)
        throw Error(sqlstate::kTooManyColumns, "tables can have at most {} columns", kMostColumns);
    catalog::Object table;
    table.name.name = statement.name.name;
    catalog::Constraints& constraints = table.constraints;
    Binder binder(environment);
    for (const ast::ColumnDefinition& column : statement.columns) {
        if (std::ranges::count(table.columns, column.name.name, &Field::name) > 0) {
            throw Error(sqlstate::kDuplicateColumn, "column \"{}\" specified more than once",
                        column.name.name)
                .at(column.name.position);
        }
        table.columns.push_back({column.name.name, Binder::bind_type(*column.type)});
        at_position(column.type->position, [&] { expr::check_column_type(table.columns.back()); });
        constraints.not_null.push_back(column.not_null);
        constraints.defaults.push_back(column.default_value);
        add_identity(column, table);
        if (!column.default_value) continue;
        at_position(column.default_value->position, [&] {
            assigned_to(table.columns.back(),
                        RowBinder(binder, {}, {}).bind("a DEFAULT expression", *column.default_value));
        });
    }

    // A check is bound once, here, so it must mean the same at every time.
    const Override deterministic(environment.maintained, true);
    RowBinder row(binder, table.columns, {table.name.name});
    for (const ast::Constraint& constraint : statement.constraints) {
        const std::string name = constraint_name(constraint, table);
        if (constraint.kind == ast::Constraint::Kind::Check) {
            constraints.checks.push_back({name, row.bind_condition("a check constraint", *constraint.check)});
            continue;
        }
        const bool primary = constraint.kind == ast::Constraint::Kind::PrimaryKey;
        if (primary && std::ranges::count(constraints.keys, true, &catalog::UniqueKey::primary) > 0) {
            throw Error(sqlstate::kInvalidTableDefinition,
                        "multiple primary keys for table \"{}\" are not allowed", table.name.name)
                .at(constraint.position);
        }
        constraints.keys.push_back({name, resolve_columns(table.columns, constraint.columns), primary});
        for (const auto column : constraints.keys.back().columns)
            constraints.not_null[column] = constraints.not_null[column] || primary;
    }
    return table;
}

}  // namespace tideline::sql
