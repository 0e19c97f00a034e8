// ALTER TABLE, worked out as the CREATE TABLE that the table is to have, and where each column's values come
// from.
#pragma once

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
};

Alteration plan_alteration(const catalog::Object& table, const ast::AlterTable& statement,
                           Environment& environment);

}  // namespace tideline::sql
