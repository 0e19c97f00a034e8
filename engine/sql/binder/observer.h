// For a tool that needs to know what each part of a syntax tree turned out to be.
#pragma once

#include "sql/binder/scope.h"

namespace tideline::sql {

/// Where a column comes from, as the query sees it.
struct ColumnOrigin {
    std::string name;
    std::string range{};                      ///< Empty for one that USING has merged.
    const catalog::Object* object = nullptr;  ///< If the range is one…
    std::size_t place = 0;                    ///< …which of its columns this is.
    bool is_alone = true;                     ///< Whether no other range is in the same FROM.
};

class BindingObserver {
public:
    virtual ~BindingObserver() = default;

    /// Before the value is converted for whatever uses it.
    virtual void saw(const ast::Expr& /*source*/, const expr::ExprPtr& /*value*/) {}
    virtual void saw(const ast::Query& /*query*/, const Schema& /*columns*/) {}
    virtual void saw(const ast::FromItem& /*item*/, const Schema& /*columns*/) {}

    // These are for the statement's own text, and not for the views that it reads.

    virtual void saw_column(const ast::Expr& /*reference*/, const ColumnOrigin& /*column*/) {}
    virtual void saw_star(const ast::Expr& /*star*/, const std::vector<ColumnOrigin>& /*columns*/) {}
    /// A select item that has no alias, and so takes its name from its value.
    virtual void saw_unnamed_output(const ast::Expr& /*value*/) {}
};

}  // namespace tideline::sql
