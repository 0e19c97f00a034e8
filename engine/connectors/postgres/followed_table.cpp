#include "connectors/postgres/followed_table.h"

#include "connectors/postgres/collations.h"
#include "core/spelling.h"
#include "expr/coercion.h"
#include "expr/scalars/quoting.h"
#include "sql/parser/parser.h"
#include "sql/planner.h"

namespace tideline::connectors::postgres {
namespace {

using expr::quote_name_if_needed;

sql::ast::PostgresConnector connector_of(const catalog::Object& source) {
    return std::get<sql::ast::PostgresConnector>(
        sql::parse_statement(source.definition)->as<sql::ast::CreateSource>()->connector);
}

std::string collate_clause(const Collation* collation) {
    return collation != nullptr ? " COLLATE " + quote_identifier(collation->name()) : "";
}

Field declared_column(const sql::ast::ColumnDefinition& column, sql::Environment& environment) {
    if (!column.type) {
        throw Error(sqlstate::kIndeterminateDatatype, "column \"{}\" needs a type", column.name.name)
            .with_detail("There is no data yet to infer one from.");
    }
    Field field{column.name.name, sql::resolve_type(*column.type, environment)};
    expr::check_column_type(field);
    if (column.collation.empty()) return field;
    field.type = expr::collated(expr::null(field.type), collation_named(column.collation))->type;
    field.type.has_collate_clause = false;
    return field;
}

}  // namespace

std::optional<std::uint32_t> FollowedTable::place_of(std::string_view column) const {
    const auto found = std::ranges::find(columns, column, &Field::name);
    if (found == columns.end()) return {};
    return static_cast<std::uint32_t>(found - columns.begin());
}

Keys FollowedTable::keys_among(Keys wanted) const {
    std::erase_if(wanted, [&](const std::vector<std::string>& key) {
        return std::ranges::any_of(key, [&](const std::string& column) { return !place_of(column); });
    });
    return wanted;
}

SourceRelation FollowedTable::relation() const {
    SourceRelation relation{alias, columns, not_yet_copied()};
    relation.default_collation = default_collation;
    for (const std::vector<std::string>& key : keys) {
        plan::Columns& places = relation.keys.emplace_back();
        for (const std::string& column : key) places.push_back(place_of(column).value());
    }
    return relation;
}

Error FollowedTable::not_yet_copied() const {
    return Error(sqlstate::kCannotConnectNow, "table {}.{} is still being copied from PostgreSQL", schema,
                 name);
}

FollowedTable declared_table(const sql::ast::ChosenTable& choice, const catalog::Catalog& catalog,
                             std::vector<ObjectId>& uses) {
    FollowedTable table{.schema = choice.upstream.schema.empty() ? "public" : choice.upstream.schema,
                        .name = choice.upstream.name,
                        .alias = choice.alias.name,
                        .takes_added_columns = choice.takes_added_columns,
                        .default_collation = collation_named(choice.collation)};
    sql::Environment environment{.catalog = catalog};
    environment.on_name = [&](const catalog::Object& type, const catalog::Name&, std::size_t position) {
        if (!type.is<catalog::DeclaredType>())
            throw unsupported("a followed column of a domain").with_hint("Give its base type.").at(position);
        if (std::ranges::count(uses, type.id) == 0) uses.push_back(type.id);
    };
    for (const sql::ast::ColumnDefinition& column : choice.columns) {
        if (table.place_of(column.name.name)) {
            throw Error(sqlstate::kDuplicateColumn, "column \"{}\" specified more than once",
                        column.name.name)
                .at(column.name.position);
        }
        table.columns.push_back(declared_column(column, environment));
    }
    for (const std::vector<sql::ast::Name>& key : choice.keys) {
        std::vector<std::string>& names = table.keys.emplace_back();
        for (const std::uint32_t place : sql::resolve_columns(table.columns, key))
            names.push_back(table.columns[place].name);
    }
    return table;
}

std::string table_list(const std::vector<FollowedTable>& tables) {
    std::vector<std::string> entries;
    for (const FollowedTable& table : tables) {
        std::vector<std::string> elements;
        elements.reserve(table.columns.size());
        for (const Field& column : table.columns)
            elements.push_back(quote_name_if_needed(column.name) + " " + column.type.short_name() +
                               collate_clause(column.type.collation));
        for (std::vector<std::string> key : table.keys) {
            for (std::string& column : key) column = quote_name_if_needed(column);
            elements.push_back(fmt::format("{} ({})",
                                           elements.size() == table.columns.size() ? "PRIMARY KEY" : "UNIQUE",
                                           fmt::join(key, ", ")));
        }
        if (table.takes_added_columns) elements.emplace_back("*");
        entries.push_back(fmt::format("\n  {} AS {} ({}){}", shown_name(table.schema, table.name),
                                      quote_name_if_needed(table.alias), fmt::join(elements, ", "),
                                      collate_clause(table.default_collation)));
    }
    return fmt::format("({})", fmt::join(entries, ","));
}

std::vector<FollowedTable> tables_of(const catalog::Object& source, const catalog::Catalog& catalog) {
    const sql::ast::PostgresConnector connector = connector_of(source);
    std::vector<FollowedTable> tables;
    std::vector<ObjectId> uses;
    for (const sql::ast::ChosenTable& choice : connector.tables.value())
        tables.push_back(declared_table(choice, catalog, uses));
    return tables;
}

std::string definition_with(const catalog::Object& source, const std::vector<FollowedTable>& tables) {
    const sql::ast::PostgresConnector connector = connector_of(source);
    return std::string(source.definition)
        .replace(connector.tables_start, connector.tables_end - connector.tables_start, table_list(tables));
}

}  // namespace tideline::connectors::postgres
