// What the binder found out about a syntax tree: each expression's type, and each relation's columns.
#pragma once

#include "export/job.h"
#include "sql/binder/observer.h"

namespace tideline::exporting {

class BoundFacts final : public sql::BindingObserver {
public:
    /// Null for the few that are never bound by themselves, such as a row that is compared.
    const expr::Expr* value(const ast::Expr& source) const {
        return values_.contains(&source) ? values_.at(&source).get() : nullptr;
    }
    Type type(const ast::Expr& source) const {
        return value(source) != nullptr ? value(source)->type : Type();
    }
    const Schema& columns(const ast::Query& query) const { return find(&query); }
    const Schema& columns(const ast::FromItem& item) const { return find(&item); }

    void saw(const ast::Expr& source, const expr::ExprPtr& value) override { values_[&source] = value; }
    void saw(const ast::Query& query, const Schema& columns) override { relations_[&query] = columns; }
    void saw(const ast::FromItem& item, const Schema& columns) override { relations_[&item] = columns; }

private:
    const Schema& find(const void* node) const {
        if (!relations_.contains(node))
            throw Inexpressible("a part of its query", "Its columns are not known.");
        return relations_.at(node);
    }

    std::map<const ast::Expr*, expr::ExprPtr> values_;
    std::map<const void*, Schema> relations_;
};

}  // namespace tideline::exporting
