#include "results/row_edits.h"

#include "bridge/sql_text.h"

namespace tideline::widgets {
namespace {

/// Compared as text, since json has no equality and 1.0 equals 1.00.
std::string where_identical(const api::Object& table, const Line& line) {
    std::string condition;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const auto& [name, type] = table.columns[column];
        const auto value = line.row.text(column);
        condition += (column == 0 ? " WHERE " : " AND ") + api::quote_identifier(name);
        condition += value ? "::text = " + api::quote_literal(*value) + "::" + type + "::text" : " IS NULL";
    }
    return condition;
}

}  // namespace

std::string update_statement(const api::Object& table, const Line& line, std::size_t column,
                             const std::optional<std::string>& value) {
    return "UPDATE " + sql_name(table) + " SET " + api::quote_identifier(table.columns.at(column).first) +
           " = " + (value ? api::quote_literal(*value) : "NULL") + where_identical(table, line);
}

std::string delete_statement(const api::Object& table, const Line& line) {
    return "DELETE FROM " + sql_name(table) + where_identical(table, line);
}

std::string insert_statement(const api::Object& table, const NewRow& row) {
    std::string names;
    std::string values;
    for (const auto& [name, value] : row) {
        const char* separator = names.empty() ? "" : ", ";
        names += separator + api::quote_identifier(name);
        values += separator + (value ? api::quote_literal(*value) : "NULL");
    }
    return "INSERT INTO " + sql_name(table) +
           (row.empty() ? " DEFAULT VALUES" : " (" + names + ") VALUES (" + values + ')');
}

}  // namespace tideline::widgets
