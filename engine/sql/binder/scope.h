// The names that a FROM clause brings into view.
#pragma once

#include "catalog/object.h"
#include "sql/ast/query.h"
#include "sql/logical/relation.h"

namespace tideline::sql {

struct NamedColumn {
    std::string name;
    ColumnId id;
};
using NamedColumns = std::vector<NamedColumn>;

ColumnIds ids_of(const NamedColumns& columns);
/// Null if there is none; throws if there are several.
const NamedColumn* find_column(const NamedColumns& columns, const std::string& name);
/// Gives the leading columns the names that an alias lists.
void apply_column_aliases(NamedColumns& columns, const ast::Alias& alias);

/// A table, subquery or function, under the name that the query knows it by.
struct Range {
    std::string name;
    NamedColumns columns;
    const catalog::Object* object = nullptr;
    /// On the padded side of an outer join, a column that is NULL only in padded rows.
    std::optional<ColumnId> presence{};
    bool is_scalar = false;  ///< A function with one result, which its name stands for.
};

struct Scope {
    static Scope of(Range range) { return {{range}, std::move(range.columns)}; }

    const Range* find_range(const std::string& name) const;
    const Range* range_of(ColumnId column) const;
    bool has(ColumnId column) const {
        return range_of(column) != nullptr || std::ranges::count(columns, column, &NamedColumn::id) > 0;
    }
    /// Throws if both have a range of the same name.
    void add(const Scope& other);

    std::vector<Range> ranges;
    NamedColumns columns;  ///< Those that need no qualifier, as `*` lists them.
};

}  // namespace tideline::sql
