// Gives a running source other relations, and makes the types, views and functions that it brings in.

#include "adapter/ddl/objects.h"
#include "adapter/ddl/statements.h"
#include "catalog/saved_form.h"
#include "connectors/carried_rows.h"
#include "core/spelling.h"
#include "sql/ddl/rewriting.h"
#include "sql/parser/parser.h"
#include "sql/parser/text_editor.h"
#include "sql/planner.h"

namespace tideline::adapter {
namespace {

using catalog::Object;

/// All or none of them take effect. Their names are all qualified, so nothing of the session's may find
/// others.
void plan_generated(Draft& draft, const std::vector<std::string>& statements) {
    Draft quiet = draft;
    quiet.notify = [](const std::string&) {};
    quiet.search_path = {{}};
    quiet.time_zone.clear();
    try {
        for (const std::string& text : statements) {
            const ast::StatementPtr parsed = sql::parse_statement(text);
            const auto plan = [&]<class Node>(const Node& node) {
                if constexpr (OneOf<Node, ast::CreateType, ast::AlterEnum, ast::CreateView,
                                    ast::CreateFunction, ast::CreateAggregate, ast::Comment>) {
                    plan_statement(quiet, node, text);
                } else {
                    ensure(false, "a source brings in only types, views and routines");
                }
            };
            std::visit(plan, parsed->node);
        }
    } catch (Error& error) {
        error.position.reset();
        throw;
    }
    draft.catalog = quiet.catalog;
}

/// The relations that are still there keep their ids.
void plan_again(Draft& draft, const catalog::Definition& definition) {
    const catalog::Catalog before = draft.catalog;
    std::map<std::string, ObjectId> parts;
    for (const Object* part : before.dependents_of(definition.id)) {
        if (!part->is_part()) continue;
        parts[part->name.name] = part->id;
        draft.catalog.remove(part->id);
    }
    draft.catalog.remove(definition.id);
    plan_definition(draft, definition, [&](const std::string& name) {
        return parts.contains(name) ? std::optional(parts.at(name)) : std::nullopt;
    });
}

bool is_same_relation(const Object& a, const Object& b) {
    return a.columns == b.columns && a.default_collation == b.default_collation &&
           std::ranges::equal(a.constraints().keys, b.constraints().keys, {}, &catalog::UniqueKey::columns,
                              &catalog::UniqueKey::columns);
}

/// Whether it gathers or matches columns without naming them.
bool has_implicit_columns(const std::string& text) {
    sql::parser::Lexer lexer(text);
    std::string_view last;
    while (const auto token = lexer.next()) {
        if (token->is_any({"table", "natural"}) || (last == "*" && token->is_any({",", "from"})) ||
            (last == "." && token->is("*")))
            return true;
        last = token->text();
    }
    return false;
}

std::optional<Schema> columns_under(const catalog::Catalog& catalog, const Object& view,
                                    const std::string& text) try {
    sql::Environment environment = sql::stored_environment(view, catalog);
    return sql::describe_query(*sql::parse_statement(text)->as<ast::CreateView>()->query, environment)
        .columns;
} catch (const Error&) {
    return {};
}

/// As after ALTER TABLE, a `*` keeps its old meaning, and a new column hides no other. Where either is at
/// stake, the view is made to read just the columns that the relation had. `after` is the catalog with its
/// new ones.
void pin_columns(Draft& draft, const Object& view, const Object& relation, const catalog::Catalog& after) {
    if (!has_implicit_columns(view.definition) && columns_under(after, view, view.definition)) return;
    const auto at_each_mention = [&](const std::string& text, const auto& edit) {
        sql::TextEditor editor(text);
        sql::Environment environment = sql::stored_environment(view, draft.catalog);
        environment.on_reference = [&](const Object& object, std::size_t position, bool has_alias) {
            if (object.id == relation.id) edit(editor, position, has_alias);
        };
        sql::describe_query(*sql::parse_statement(text)->as<ast::CreateView>()->query, environment);
        return editor.result();
    };
    std::vector<std::string> names;
    for (const Field& column : relation.columns) names.push_back(quote_identifier(column.name));
    const std::string subquery =
        fmt::format("(SELECT {} FROM {})", fmt::join(names, ", "), relation.name.to_qualified_sql());
    const std::string spelled_out = at_each_mention(
        view.definition,
        [](sql::TextEditor& editor, std::size_t position, bool) { editor.spell_out_table(position); });
    const std::string pinned =
        at_each_mention(spelled_out, [&](sql::TextEditor& editor, std::size_t position, bool has_alias) {
            editor.replace_relation(position, subquery, has_alias ? "" : relation.name.name);
        });
    // A subquery has no key to group by, so the text as it is may be the only one that works.
    const std::optional<Schema> unpinned = columns_under(after, view, view.definition);
    if (unpinned && unpinned->size() == view.columns.size() && !columns_under(after, view, pinned)) return;
    draft.catalog.amend(view.id, [&](Object& rewritten) {
        rewritten.definition = pinned;
        rewritten.as<catalog::View>()->query = sql::parse_statement(pinned)->as<ast::CreateView>()->query;
    });
}

/// Gives the relations that it has replaced, as they were.
std::vector<Object> replace_relations(Draft& draft, ObjectId source,
                                      const connectors::Redefinition& redefinition) {
    declare_types(draft, redefinition.declarations);
    const catalog::Catalog before = draft.catalog;
    catalog::Definition definition = catalog::definition_of(before.get(source));
    definition.sql = redefinition.definition;
    definition.revision = before.get(source).revision + 1;
    plan_again(draft, definition);

    const catalog::Catalog after = draft.catalog;
    if (!is_same_relation(before.get(source), after.get(source))) {
        throw Error(sqlstate::kFeatureNotSupported,
                    "a source that is its own table cannot change its columns")
            .with_detail("Create it again, under another name than its table's");
    }
    std::vector<Object> replaced;
    for (const Object* relation : before.dependents_of(source)) {
        const Object* successor = after.find(relation->id);
        if (relation->is_part() && successor != nullptr && !is_same_relation(*relation, *successor))
            replaced.push_back(*relation);
    }
    if (replaced.empty()) return replaced;
    draft.catalog = before;
    Task create = [&] { plan_again(draft, definition); };
    for (const Object& relation : replaced) {
        const bool keeps_names = std::ranges::equal(relation.columns, after.get(relation.id).columns, {},
                                                    &Field::name, &Field::name);
        for (const Object* dependent : before.dependents_of(relation.id)) {
            if (!keeps_names && dependent->is<catalog::View>())
                pin_columns(draft, Object(draft.catalog.get(dependent->id)), relation, after);
        }
        create = [&draft, &relation, inner = std::move(create)] {
            create_or_replace(draft, relation.name, inner);
        };
    }
    create();
    return replaced;
}

}  // namespace

void declare_types(Draft& draft, const connectors::Declarations& declarations) {
    plan_generated(draft, declarations.types);
}

void make_import(Draft& draft, const connectors::Import& import) {
    plan_generated(draft, import.statements);
}

void make_imports(Draft& draft, const connectors::Declarations& declarations) {
    for (const connectors::Import& import : declarations.imports) {
        try {
            make_import(draft, import);
        } catch (const Error& error) {
            draft.notify(fmt::format("{} is not brought in: {}", import.title, explain_in_line(error)));
        }
    }
}

void redefine_source(Draft& draft, ObjectId source, const connectors::Redefinition& redefinition) {
    const std::vector<Object> replaced = replace_relations(draft, source, redefinition);
    std::vector<connectors::SourceRelation>& relations =
        draft.prepared.sources.at(PreparedObjects::version_of(draft.catalog.get(source)))->relations;
    for (const Object& old : replaced) {
        connectors::SourceRelation& relation =
            *std::ranges::find(relations, old.name.name, &connectors::SourceRelation::name);
        relation.inherited =
            connectors::carry_rows(draft.coordinator.collection(old.id)->latest(), old.columns,
                                   relation.columns, relation.placeholder.value());
    }
    make_imports(draft, redefinition.declarations);
}

std::vector<std::optional<Error>> redefine_source(Draft& draft, ObjectId source,
                                                  const connectors::Proposal& proposal) {
    const catalog::Catalog before = draft.catalog;
    const auto refusal_of = [&](const std::vector<bool>& chosen) -> std::optional<Error> {
        PreparedObjects unwanted;
        Draft trial{draft.coordinator, before, unwanted, draft.environment_on};
        try {
            const connectors::Redefinition redefinition = proposal.write(before, before.get(source), chosen);
            replace_relations(trial, source, redefinition);
            make_imports(trial, redefinition.declarations);
            check_dependents(trial);
        } catch (const Error& error) {
            return error;
        }
        return {};
    };
    std::vector<std::optional<Error>> refusals(proposal.changes);
    std::vector<bool> chosen(proposal.changes, true);
    if (refusal_of(chosen)) {
        chosen.flip();
        for (std::size_t i = 0; i < chosen.size(); ++i) {
            chosen[i] = true;
            refusals[i] = refusal_of(chosen);
            chosen[i] = !refusals[i];
        }
    }
    if (std::ranges::count(chosen, true) > 0)
        redefine_source(draft, source, proposal.write(before, before.get(source), chosen));
    return refusals;
}

}  // namespace tideline::adapter
