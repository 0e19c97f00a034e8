// COMMENT ON.
#include "adapter/ddl/names.h"
#include "adapter/ddl/statements.h"
#include "sql/planner.h"

namespace tideline::adapter {
namespace {

bool has_constraint(const catalog::Constraints& rules, const std::string& name) {
    return std::ranges::count(rules.keys, name, &catalog::UniqueKey::name) +
               std::ranges::count(rules.checks, name, &catalog::Check::name) +
               std::ranges::count(rules.foreign_keys, name, &catalog::ForeignKey::name) >
           0;
}

}  // namespace

std::string plan_statement(Draft& draft, const ast::Comment& statement, const std::string& text) {
    if (const auto table =
            statement.kind == ast::ObjectKind::Index ? table_with_key(draft, statement.name) : std::nullopt)
        return plan_statement(
            draft, ast::Comment{.name = *table, .constraint = statement.name.name, .text = statement.text},
            text);
    const ast::ObjectKind kind = statement.kind ? *statement.kind : ast::ObjectKind::Table;
    catalog::Entry entry =
        statement.kind ? resolve_changeable(draft, kind, statement.name, "commented on", statement.parameters)
                       : resolve_object(draft.catalog, statement.name);
    auto* object = std::get_if<catalog::Object>(&entry);
    auto* schema = std::get_if<catalog::Namespace>(&entry);
    if (object != nullptr ? object->is_builtin() || object->is_part() : schema == nullptr)
        throw unsupported(fmt::format("a comment on {}", statement.name.name)).at(statement.name.position);

    std::string key;
    if (!statement.column.empty()) {
        sql::resolve_columns(object->columns, {{"", statement.column, statement.name.position}});
        key = catalog::column_key(statement.column);
    } else if (!statement.constraint.empty()) {
        if (!has_constraint(object->constraints(), statement.constraint))
            throw Error(sqlstate::kUndefinedObject, R"(constraint "{}" for {} does not exist)",
                        statement.constraint, object->title());
        key = catalog::constraint_key(statement.constraint);
    }
    catalog::Comments& comments = object != nullptr ? object->comments : schema->comments;
    comments.erase(key);
    if (!statement.text.value_or("").empty()) comments[key] = *statement.text;
    draft.catalog.put(std::move(entry));
    return "COMMENT";
}

}  // namespace tideline::adapter
