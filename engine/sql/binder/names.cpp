// Column references, and the names that results get.

#include "core/overloaded.h"
#include "core/spelling.h"
#include "sql/binder/binder.h"
#include "sql/pg_catalog/oids.h"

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

/// Only binding tells the name of a subquery whose first column comes from a star.
std::string Binder::output_name(const ast::Expr& source, const Level& level) {
    const auto* subquery = source.as<ast::Subquery>();
    const auto* select = subquery != nullptr && subquery->kind == ast::Subquery::Kind::Scalar
                             ? std::get_if<ast::Select>(&subquery->query->body)
                             : nullptr;
    const auto* first = select != nullptr && !select->items.empty()
                            ? select->items.front().value->as<ast::ColumnRef>()
                            : nullptr;
    if (first == nullptr || !first->star) return column_name(source);
    // Each such subquery within another doubles the work.
    constexpr std::size_t kMostNamesSought = 1000;
    if (++names_sought_ > kMostNamesSought) return column_name(source);
    Level scratch = level;
    const NamedColumns columns = bind_query(*subquery->query, &scratch).columns;
    return columns.empty() ? column_name(source) : columns.front().name;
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

/// Null unless it is `tableoid`, or the `xmin` of one of the catalogs, which clients only show.
expr::ExprPtr Binder::system_column(const Range& range, const std::string& name) const {
    if (range.object == nullptr) return nullptr;
    if (name == "xmin" && range.object->is_builtin()) return expr::bigint(1);
    if (name != "tableoid" || !range.object->is_stored()) return nullptr;
    const auto* table = range.object->as<catalog::Table>();
    if (table != nullptr && table->partitioning)
        throw unsupported("the tableoid of a partitioned table's rows")
            .with_hint("Read each partition by its own name.");
    const expr::ExprPtr oid = expr::bigint(pg::oid_of(*range.object));
    return range.presence
               ? expr::combine(expr::Kind::Case, {builder_.ref(*range.presence), oid, expr::null(oid->type)},
                               oid->type)
               : oid;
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
        const auto has_range = [&](const Level* outer) {
            while (outer != nullptr && outer->scope.find_range(names.end()[-2]) == nullptr)
                outer = outer->parent;
            return outer != nullptr;
        };
        if (expr::ExprPtr argument = has_range(&level) ? nullptr : find_argument(reference)) return argument;
        const Range& range = resolve_range(names, names.size() - 1, level);
        if (const NamedColumn* column = find_column(range.columns, name)) return builder_.ref(column->id);
        if (expr::ExprPtr hidden = system_column(range, name)) return hidden;
        throw no_such_column(range.name + "." + name, name, range.columns);
    }
    for (const Level* outer = &level; outer != nullptr; outer = outer->parent) {
        if (const NamedColumn* column = find_column(outer->scope.columns, name))
            return builder_.ref(column->id);
    }
    if (expr::ExprPtr argument = find_argument(reference)) return argument;
    if (expr::ExprPtr hidden =
            level.scope.ranges.size() == 1 ? system_column(level.scope.ranges.front(), name) : nullptr)
        return hidden;
    NamedColumns visible;
    for (const Level* outer = &level; outer != nullptr; outer = outer->parent) {
        if (const Range* range = outer->scope.find_range(name)) return whole_row(*range);
        visible.insert(visible.end(), outer->scope.columns.begin(), outer->scope.columns.end());
    }
    throw no_such_column(quote_identifier(name), name, visible);
}

}  // namespace tideline::sql
