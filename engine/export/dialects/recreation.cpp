#include "export/dialects/recreation.h"

#include <fmt/ranges.h>

#include "core/spelling.h"
#include "core/values/ascii.h"
#include "expr/scalars/quoting.h"
#include "sql/ddl/declarations.h"
#include "sql/ddl/rewriting.h"
#include "sql/parser/text_editor.h"

namespace tideline::exporting {
namespace {

using expr::quote_name_if_needed;

bool is_off_the_path(const std::string& schema) {
    return schema != catalog::kDefaultSchema && !catalog::is_builtin_schema(schema);
}

/// Its own name, or for an index or a sink that of its relation too.
std::string with_heading_qualified(const Object& object, const std::string& definition,
                                   const catalog::Catalog& catalog) {
    sql::TextEditor editor(definition);
    const auto qualify = [&](const ast::Name& written, const catalog::Name& meant) {
        if (written.schema.empty() && written.position && is_off_the_path(meant.schema))
            editor.replace_name(*written.position, meant.to_qualified_sql());
    };
    const ast::StatementPtr statement = sql::parse_statement(definition);
    std::visit(
        [&]<class Node>(const Node& node) {
            if constexpr (std::same_as<Node, ast::CreateIndex>) {
                qualify(node.relation, catalog.get(object.owner.value()).name);
            } else if constexpr (std::derived_from<Node, ast::Create>) {
                qualify(node.name, object.name);
            }
        },
        statement->node);
    if (const auto* sink = statement->as<ast::CreateSink>())
        qualify(sink->relation, catalog.get(object.dependencies.front()).name);
    return editor.result();
}

/// The list that tells a routine from others of its name.
std::string parameter_types(const Object& object) {
    if (!object.is<catalog::Routine>()) return {};
    const ast::Statement& statement = *object.as<catalog::Routine>()->statement;
    const auto* function = statement.as<ast::CreateFunction>();
    std::vector<std::string> types;
    for (const ast::RoutineParameter& parameter :
         function != nullptr ? function->parameters : statement.as<ast::CreateAggregate>()->parameters) {
        if (!parameter.is_input()) continue;
        const ast::TypeName& type = parameter.type;
        const std::string schema =
            catalog::bound_schema(object.bindings, type.schema, type.name, catalog::NameSet::Types);
        types.push_back(fmt::format("{}{}{}", schema.empty() ? "" : quote_name_if_needed(schema) + ".",
                                    quote_name_if_needed(type.name), type.array ? "[]" : ""));
    }
    return types.empty() && function == nullptr ? "(*)" : fmt::format("({})", fmt::join(types, ", "));
}

std::string comment_on(const catalog::Comments& comments, const std::string& key,
                       const std::string& subject) {
    const auto found = comments.find(key);
    return found == comments.end()
               ? ""
               : fmt::format("COMMENT ON {} IS {};\n", subject, quote_literal(found->second));
}

std::string comment_on_constraint(const Object& object, const std::string& name) {
    return comment_on(object.comments, catalog::constraint_key(name),
                      fmt::format("CONSTRAINT {} ON {}{}", quote_name_if_needed(name),
                                  object.kind() == Kind::Domain ? "DOMAIN " : "", object.name.to_sql()));
}

bool is_partition(const Object& object) {
    return object.is<catalog::Table>() && object.as<catalog::Table>()->partition.has_value();
}

std::string foreign_key_statements(Job& job, const Object& table) {
    std::string text;
    for (const catalog::ForeignKey& key : table.constraints().foreign_keys) {
        const Object* parent = job.catalog().find(key.parent);
        if (parent == nullptr || !job.is_written(*parent)) {
            text += job.caution_about(
                table, "foreign key " + key.name,
                fmt::format("It is not written, since {} is left out.", key.parent.to_string()));
            continue;
        }
        std::vector<std::string> columns;
        for (const auto place : key.columns) columns.push_back(table.columns[place].name);
        text += fmt::format("ALTER TABLE {} ADD CONSTRAINT {} {};\n", table.name.to_sql(),
                            quote_name_if_needed(key.name), key.to_sql(columns, key.parent.to_sql()));
        text += comment_on_constraint(table, key.name);
    }
    return text;
}

std::string ownership_statement(const Job& job, const Object& sequence) {
    const auto& owner = sequence.as<catalog::Sequence>()->owned_by;
    const Object* table = owner ? job.catalog().find(owner->table) : nullptr;
    if (table == nullptr || !job.is_written(*table)) return {};
    return fmt::format("ALTER SEQUENCE {} OWNED BY {}.{};\n", sequence.name.to_sql(), table->name.to_sql(),
                       quote_name_if_needed(owner->column));
}

}  // namespace

std::string qualified_definition(const Object& object, std::string definition,
                                 const catalog::Catalog& catalog) {
    if (std::ranges::any_of(object.bindings, is_off_the_path, &catalog::Bindings::value_type::second)) {
        Object restated = object;
        restated.definition = std::move(definition);
        definition = sql::rewrite_names(restated, catalog, [](const Object&, const catalog::Name& name) {
            return is_off_the_path(name.schema) ? std::optional(name.to_qualified_sql()) : std::nullopt;
        });
    }
    return with_heading_qualified(object, definition, catalog);
}

std::string unchecked_bodies(const Job& job) {
    const bool has_functions = std::ranges::count(job.objects(), Kind::Function, &Object::kind) > 0;
    return has_functions ? "\nSET check_function_bodies = false;\n" : "";
}

std::string unowned_sequence(const Object& sequence) {
    return sql::sequence_statement(sequence.name, {sequence.as<catalog::Sequence>()->terms}) + ";\n";
}

std::string attachment(const Object& table) {
    const auto* details = table.as<catalog::Table>();
    if (details == nullptr || !details->partition) return {};
    return fmt::format("ALTER TABLE {} ATTACH PARTITION {} {};\n", details->partition->parent.to_sql(),
                       table.name.to_sql(), details->partition->bound_to_sql(false));
}

std::string comment_statements(const Object& object, Kind kind) {
    if (object.comments.empty()) return {};
    const std::string name = object.name.to_sql();
    std::string text =
        comment_on(object.comments, "",
                   fmt::format("{} {}{}", ascii::uppered(to_string(kind)), name, parameter_types(object)));
    for (const Field& column : object.columns) {
        text += comment_on(object.comments, catalog::column_key(column.name),
                           fmt::format("COLUMN {}.{}", name, quote_name_if_needed(column.name)));
    }
    for (const catalog::UniqueKey& key : object.constraints().keys)
        text += comment_on_constraint(object, key.name);
    for (const catalog::Check& check : object.constraints().checks)
        text += comment_on_constraint(object, check.name);
    return text;
}

std::string closing_statements(Job& job) {
    std::string text;
    // PostgreSQL copies a table's keys to its partitions, where the copies would take the names of their own.
    for (auto each = job.objects().rbegin(); each != job.objects().rend(); ++each) {
        if (job.is_written(**each) && is_partition(**each)) text += foreign_key_statements(job, **each);
    }
    for (const Object* object : job.objects()) {
        if (!job.is_written(*object) || is_partition(*object)) continue;
        if (object->is<catalog::Table>()) text += foreign_key_statements(job, *object);
        if (object->is<catalog::Sequence>()) text += ownership_statement(job, *object);
    }
    const std::set<std::string> schemas = job.schemas();
    for (const auto* schema : job.catalog().all<catalog::Namespace>()) {
        if (schemas.contains(schema->name) ||
            (schema->name == catalog::kDefaultSchema && job.covers_everything()))
            text += comment_on(schema->comments, "", "SCHEMA " + quote_name_if_needed(schema->name));
    }
    return text.empty() ? "" : "\n" + text;
}

}  // namespace tideline::exporting
