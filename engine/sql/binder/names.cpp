// Column references, and the names that results get.

#include "core/overloaded.h"
#include "core/spelling.h"
#include "sql/binder/binder.h"

namespace tideline::sql {
namespace {

Error no_such_column(const std::string& written, const std::string& name, const NamedColumns& visible) {
    std::vector<std::string> candidates;
    for (const NamedColumn& column : visible) candidates.push_back(column.name);
    return Error(sqlstate::kUndefinedColumn, "column {} does not exist", written)
        .with_hint(suggest_near_misses(name, candidates));
}

/// A name, and whether it is good enough to keep under a cast.
using FiguredName = std::pair<std::string, bool>;

FiguredName figure_name(const ast::Expr& source);

FiguredName first_column_name(const ast::Query& query) {
    return std::visit(
        Overloaded{
            [](const ast::Select& select) -> FiguredName {
                if (select.items.empty()) return {"?column?", true};
                const ast::SelectItem& item = select.items.front();
                return {item.alias.empty() ? figure_name(*item.value).first : item.alias, true};
            },
            [](const ast::Values&) { return FiguredName{"column1", true}; },
            [](const ast::SetOperation& operation) { return first_column_name(*operation.left); },
        },
        query.body);
}

FiguredName figure_name(const ast::Expr& source) {
    const FiguredName nameless{"?column?", false};
    const auto strong_or = [](const ast::ExprPtr& inner, std::string weak) {
        FiguredName name = inner ? figure_name(*inner) : FiguredName{};
        return name.second ? name : FiguredName{std::move(weak), false};
    };
    return std::visit(Overloaded{
                          [&](const ast::ColumnRef& column) {
                              return column.names.empty() ? nameless : FiguredName{column.names.back(), true};
                          },
                          [](const ast::Call& call) {
                              return FiguredName{call.name.substr(call.name.find('.') + 1), true};
                          },
                          [&](const ast::Cast& cast) { return strong_or(cast.operand, cast.type.name); },
                          [&](const ast::Case& choice) { return strong_or(choice.otherwise, "case"); },
                          [](const ast::RowConstructor&) { return FiguredName{"row", true}; },
                          [](const ast::ArrayConstructor&) { return FiguredName{"array", true}; },
                          [](const ast::Subscript& subscript) { return figure_name(*subscript.operand); },
                          [](const ast::FieldAccess& access) { return FiguredName{access.name, true}; },
                          [](const ast::Collate& collate) { return figure_name(*collate.operand); },
                          [&](const ast::Subquery& subquery) -> FiguredName {
                              if (subquery.kind == ast::Subquery::Kind::Exists) return {"exists", true};
                              if (subquery.kind == ast::Subquery::Kind::Array) return {"array", true};
                              return subquery.kind == ast::Subquery::Kind::Scalar
                                         ? first_column_name(*subquery.query)
                                         : nameless;
                          },
                          [&](const auto&) { return FiguredName(nameless); },
                      },
                      source.node);
}

}  // namespace

std::string Binder::column_name(const ast::Expr& source) {
    return figure_name(source).first;
}

/// The range that the first `count` names spell, with or without its schema.
const Range& Binder::resolve_range(const std::vector<std::string>& names, std::size_t count,
                                   Level& level) const {
    const std::string& name = names[count - 1];
    std::vector<std::string> visible;
    const Range* aliased = nullptr;
    for (const Level* outer = &level; outer != nullptr; outer = outer->parent) {
        const Range* range = outer->scope.find_range(name);
        if (range != nullptr &&
            (count == 1 || (range->object != nullptr && range->object->name.schema == names[count - 2]))) {
            return *range;
        }
        for (const Range& other : outer->scope.ranges) {
            if (other.object != nullptr && other.object->name.name == name && other.name != name)
                aliased = &other;
            visible.push_back(other.name);
        }
    }
    if (aliased != nullptr) {
        throw Error(sqlstate::kUndefinedTable, "invalid reference to FROM-clause entry for table \"{}\"",
                    name)
            .with_hint(fmt::format("Perhaps you meant to reference the table alias \"{}\".", aliased->name));
    }
    throw Error(sqlstate::kUndefinedTable, "missing FROM-clause entry for table \"{}\"", name)
        .with_hint(suggest_near_misses(name, visible));
}

ColumnOrigin Binder::origin_of(const NamedColumn& column, const Level& level) {
    for (const Level* outer = &level; outer != nullptr; outer = outer->parent) {
        const Range* range = outer->scope.range_of(column.id);
        if (range == nullptr) continue;
        const auto place =
            std::ranges::find(range->columns, column.id, &NamedColumn::id) - range->columns.begin();
        return {column.name, range->name, range->object, static_cast<std::size_t>(place),
                outer->scope.ranges.size() == 1};
    }
    return {column.name};
}

expr::ExprPtr Binder::whole_row(const Range& range) const {
    if (range.is_scalar) return builder_.ref(range.columns.front().id);
    std::vector<std::string> names;
    for (const NamedColumn& column : range.columns) names.push_back(column.name);
    expr::ExprPtr row = record_of(builder_.refs(ids_of(range.columns)), names);
    if (!range.presence) return row;
    return expr::combine(expr::Kind::Case, {builder_.ref(*range.presence), row, expr::null(row->type)},
                         row->type);
}

expr::ExprPtr Binder::bind(const ast::ColumnRef& reference, Level& level) {
    const std::vector<std::string>& names = reference.names;
    if (names.empty()) throw Error(sqlstate::kSyntaxError, "\"*\" is not allowed here");
    if (reference.star) return whole_row(resolve_range(names, names.size(), level));

    const std::string& name = names.back();
    if (names.size() > 1) {
        const Range& range = resolve_range(names, names.size() - 1, level);
        if (const NamedColumn* column = find_column(range.columns, name)) return builder_.ref(column->id);
        throw no_such_column(range.name + "." + name, name, range.columns);
    }
    for (const Level* outer = &level; outer != nullptr; outer = outer->parent) {
        if (const NamedColumn* column = find_column(outer->scope.columns, name))
            return builder_.ref(column->id);
    }
    NamedColumns visible;
    for (const Level* outer = &level; outer != nullptr; outer = outer->parent) {
        if (const Range* range = outer->scope.find_range(name)) return whole_row(*range);
        visible.insert(visible.end(), outer->scope.columns.begin(), outer->scope.columns.end());
    }
    throw no_such_column(quote_identifier(name), name, visible);
}

}  // namespace tideline::sql
