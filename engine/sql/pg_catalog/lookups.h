// The functions and types that consult the catalog, such as `pg_get_indexdef` and `regclass`. Expressions
// know nothing of it, so each holds the catalog of its statement.
#pragma once

#include "catalog/catalog.h"
#include "expr/expr.h"
#include "sql/ast/expression.h"

namespace tideline::sql::pg {

class Directory;

class Lookups {
public:
    Lookups(const catalog::Catalog& catalog, const catalog::SearchPath& path);

    static bool has(std::string_view function);
    /// The name of its column, if the function returns a set. `call` then gives that as an array.
    static std::optional<std::string> set_column(std::string_view function);
    static std::vector<std::string> function_names();
    expr::ExprPtr call(const std::string& function, expr::Exprs arguments) const;
    Type identifier_type(const std::string& name) const;

private:
    std::shared_ptr<const Directory> directory_;
};

/// Whether this is `regclass` or its like.
bool is_identifier_type(const ast::TypeName& type);

}  // namespace tideline::sql::pg
