// ALTER TABLE, worked out as the CREATE TABLE that the table is to have, and where each column's values come
// from.
#pragma once

#include <set>
#include "sql/ast/statement.h"
#include "sql/environment.h"

namespace tideline::sql {

struct ColumnSource {
    std::optional<std::uint32_t> earlier;  ///< Its place before, unless it is new.
    /// Over the old row, for a column that is new or retyped. Null for one that keeps its values.
    expr::ExprPtr value{};
};

struct Alteration {
    std::string definition;
    std::vector<ColumnSource> columns;
    bool cascades = false;  ///< Whether views that it would break are to be dropped.
    std::vector<std::string> notices{};
    catalog::Bindings bindings{};  ///< Of the names that the statement brings in.
    /// The columns whose counters are to start again, each from the number given or else from its first.
    std::map<std::string, std::optional<Word>> restarts{};
};

/// Keeps every column as it is.
Alteration same_columns(const catalog::Object& table, std::string definition);
/// What rids the table of the columns, defaults and checks that use any of these objects.
std::vector<ast::AlterTable::Action> actions_to_stop_using(const catalog::Object& table,
                                                           const std::set<ObjectId>& objects,
                                                           const catalog::Catalog& catalog);
/// Partitions are attached and detached by the caller. The table may be a domain.
Alteration plan_alteration(const catalog::Object& table, const ast::AlterTable& statement,
                           Environment& environment);

}  // namespace tideline::sql
