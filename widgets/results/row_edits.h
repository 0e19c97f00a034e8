// The statements that change a row of a table as it is shown.
#pragma once

#include "sheets/line.h"

namespace tideline::widgets {

/// Each names the row by all its values, so one that has changed meanwhile is left alone.
std::string update_statement(const api::Object& table, const Line& line, std::size_t column,
                             const std::optional<std::string>& value);
std::string delete_statement(const api::Object& table, const Line& line);

/// By the columns' names. Nothing stands for NULL, and a column that is left out gets its default.
using NewRow = std::vector<std::pair<std::string, std::optional<std::string>>>;
std::string insert_statement(const api::Object& table, const NewRow& row);

}  // namespace tideline::widgets
