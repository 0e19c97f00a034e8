// Which collation an operation on text goes by, and whether Tideline can follow it.
#pragma once

#include "expr/expr.h"

namespace tideline::expr {

/// The collation of text that has none of its own, such as a number cast to text, on this thread and while
/// this lives. It is a followed database's if the query reads only that database, and otherwise by bytes.
class DefaultCollation {
public:
    DefaultCollation();
    DefaultCollation(const DefaultCollation&) = delete;
    DefaultCollation& operator=(const DefaultCollation&) = delete;
    ~DefaultCollation();

    static const Collation* current();
    /// The query reads a relation whose database has this one.
    void meet(const Collation* collation);

private:
    DefaultCollation* outer_;
    std::optional<const Collation*> common_;
};

/// Gives the value the collation that it is to be sorted by. Throws if that is not known here.
ExprPtr as_sort_key(ExprPtr value);
/// Likewise for the arguments of a built-in function or operator, if its result depends on their collation.
void settle_collation(std::string_view function, Exprs& arguments);

}  // namespace tideline::expr
