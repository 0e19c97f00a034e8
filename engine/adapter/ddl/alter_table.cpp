// ALTER TABLE. The table keeps its id and its slots, so its views go on running, and only their text is
// rewritten. Its rows are the transaction's to change, by ordinary writes.

#include "adapter/ddl/names.h"
#include "adapter/ddl/objects.h"
#include "adapter/ddl/statements.h"
#include "catalog/references.h"
#include "catalog/saved_form.h"
#include "core/overloaded.h"
#include "sql/ddl/declarations.h"
#include "sql/ddl/rewriting.h"
#include "sql/ddl/table_definition.h"
#include "sql/ddl/table_text.h"
#include "sql/parser/parser.h"

namespace tideline::adapter {
namespace {

using catalog::Object;

bool changes_values(const ast::AlterTable::Action& action) {
    return std::visit(
        []<class Action>(const Action&) {
            return OneOf<Action, ast::AlterTable::AddColumn, ast::AlterTable::DropColumn,
                         ast::AlterTable::RenameColumn, ast::AlterTable::SetType>;
        },
        action);
}

/// A partition has its parent's columns. It needs none of its constraints, since the parent has all its rows.
ast::AlterTable for_partitions(ast::AlterTable statement) {
    std::erase_if(statement.actions, [&](const ast::AlterTable::Action& action) {
        const bool is_about_column = std::holds_alternative<ast::AlterTable::SetDefault>(action) ||
                                     std::holds_alternative<ast::AlterTable::SetNotNull>(action);
        return !changes_values(action) && (statement.is_only || !is_about_column);
    });
    for (ast::AlterTable::Action& action : statement.actions) {
        auto* added = std::get_if<ast::AlterTable::AddColumn>(&action);
        if (added == nullptr) continue;
        added->constraints.clear();
        if (added->column.identity != ast::ColumnDefinition::Identity::None)
            throw unsupported("adding an identity column to a table that has partitions");
    }
    return statement;
}

class TableAlteration {
public:
    TableAlteration(Draft& draft, ObjectId table, sql::Alteration alteration)
        : draft_(draft),
          before_(draft.catalog),
          old_(before_.get(table)),
          alteration_(std::move(alteration)) {}

    void run() && {
        const std::vector<const Object*> indexes = before_.indexes_on(old_.id);
        for (const Object* index : indexes) remove_object(draft_, index->id);
        redefine_table();
        for (const Object* dependent : before_.dependents_of(old_.id)) {
            if (draft_.catalog.find(dependent->id) == nullptr) continue;
            if (dependent->is<catalog::Broken>()) draft_.catalog.amend(dependent->id, outdate_if_broken);
            if (dependent->is<catalog::View>()) rewrite(*dependent);
            if (dependent->is<catalog::Sink>() && (has_moved_slots() || table().columns != old_.columns))
                refuse_for(*dependent);
        }
        for (const Object* index : indexes) restore(*index);
        follow_links();
        note_sources();
    }

private:
    const Object& table() const { return draft_.catalog.get(old_.id); }
    bool has_moved_slots() const {
        return table().as<catalog::Table>()->layout != old_.as<catalog::Table>()->layout;
    }

    void redefine_table() {
        catalog::Definition definition = catalog::definition_of(old_);
        definition.sql = alteration_.definition;
        definition.layout.clear();
        for (const auto& [name, schema] : alteration_.bindings) definition.bindings[name] = schema;
        definition.revision = draft_.catalog.get(old_.id).revision + 1;
        draft_.catalog.remove(old_.id);
        plan_definition(draft_, definition);
        catalog::Layout layout{{}, old_.as<catalog::Table>()->layout.types};
        for (const auto& [earlier, value] : alteration_.columns) {
            const Field& column = table().columns[layout.slot_of.size()];
            if (earlier) kept_[old_.columns[*earlier].name] = column.name;
            layout.slot_of.push_back(value ? layout.types.size()
                                           : old_.as<catalog::Table>()->layout.slot_of[earlier.value()]);
            if (value) layout.types.push_back(column.type);
        }
        if (layout.types.size() > sql::kMaxTableColumns) {
            throw Error(sqlstate::kTooManyColumns, "tables can have at most {} columns",
                        sql::kMaxTableColumns)
                .with_detail("Those that have been dropped or retyped still count.");
        }
        draft_.catalog.amend(old_.id, [&](Object& altered) {
            altered.as<catalog::Table>()->layout = layout;
            for (const Field& column : old_.columns) altered.comments.erase(catalog::column_key(column.name));
            for (const auto& [was, is] : kept_) {
                if (const auto comment = old_.comments.find(catalog::column_key(was));
                    comment != old_.comments.end())
                    altered.comments[catalog::column_key(is)] = comment->second;
            }
        });
    }

    /// One statement may alter a table more than once, and its rows are brought along once.
    void note_sources() {
        std::vector<sql::ColumnSource>& sources = draft_.column_sources[old_.id];
        if (!sources.empty()) {
            for (sql::ColumnSource& source : alteration_.columns) {
                ensure(!source.value ||
                           std::ranges::none_of(
                               sources, [](const sql::ColumnSource& each) { return each.value != nullptr; }),
                       "only one step computes columns");
                if (source.earlier && !source.value) source = sources[*source.earlier];
            }
        }
        sources = std::move(alteration_.columns);
        for (const auto& [column, number] : alteration_.restarts) {
            const auto place = static_cast<std::size_t>(
                std::ranges::find(table().columns, column, &Field::name) - table().columns.begin());
            const catalog::Identity* identity = table().constraints().identity_of(place);
            if (identity != nullptr)
                draft_.restarts.emplace_back(
                    table().sequences()[identity - table().constraints().identities.data()],
                    number.value_or(identity->terms.start));
        }
    }

    /// Other tables' foreign keys, and the sequences that its columns own, follow a column's new name or go
    /// with it.
    void follow_links() {
        for (const Object* other : before_.linked_to(old_.name)) {
            if (other->id == old_.id || draft_.catalog.find(other->id) == nullptr) continue;
            const auto* sequence = other->as<catalog::Sequence>();
            if (sequence == nullptr) {
                follow_keys(*other);
            } else if (!kept_.contains(sequence->owned_by->column)) {
                drop_objects(draft_, {other->id}, alteration_.cascades);
            } else if (kept_.at(sequence->owned_by->column) != sequence->owned_by->column) {
                draft_.catalog.amend(other->id, [&](Object& owned) {
                    owned.as<catalog::Sequence>()->owned_by->column = kept_.at(sequence->owned_by->column);
                    owned.definition = sql::sequence_statement(owned.name, *owned.as<catalog::Sequence>());
                });
            }
        }
    }

    void follow_keys(const Object& child) {
        std::optional<sql::TableText> text;
        for (const catalog::ForeignKey& key : child.constraints().foreign_keys) {
            if (key.parent != old_.name) continue;
            catalog::ForeignKey moved = key;
            moved.parent_columns.clear();
            for (const std::uint32_t column : catalog::Reference(before_, child, key).parent_columns) {
                const std::string& name = old_.columns[column].name;
                moved.parent_columns.push_back(kept_.contains(name) ? kept_.at(name) : "");
            }
            const std::optional<plan::Columns> columns = referenced_by(child, moved);
            if (columns ? columns == referenced_by(child, key) : !alteration_.cascades) continue;
            if (!text) text.emplace(draft_.catalog.get(child.id), draft_.catalog);
            const auto constraint =
                std::ranges::find(text->constraints, key.name, &sql::TableText::Constraint::name);
            if (columns) {
                constraint->reference = moved;
            } else {
                draft_.notify(fmt::format("drop cascades to constraint {} on {}", key.name, child.title()));
                text->constraints.erase(constraint);
            }
        }
        if (text)
            alter_table(draft_, child.id, sql::same_columns(draft_.catalog.get(child.id), text->to_sql()));
    }

    std::optional<plan::Columns> referenced_by(const Object& child, const catalog::ForeignKey& key) const
        try {
        return catalog::Reference(draft_.catalog, child, key).parent_columns;
    } catch (const Error&) {
        return {};
    }

    void rewrite(const Object& view) {
        const auto text =
            sql::rewrite_view(view, old_, kept_, draft_.environment_on(before_), draft_.environment());
        if (!text && !alteration_.cascades) refuse_for(view);
        if (!text) return drop_with_dependents(view);
        if (*text == view.definition) return;
        draft_.catalog.amend(view.id, [&](Object& rewritten) {
            rewritten.definition = *text;
            rewritten.as<catalog::View>()->query = sql::parse_statement(*text)->as<ast::CreateView>()->query;
        });
    }

    void drop_with_dependents(const Object& view) {
        draft_.notify(fmt::format("drop cascades to {} {}", to_string(view.kind()), view.name.to_string()));
        drop_objects(draft_, {view.id}, true);
    }

    [[noreturn]] void refuse_for(const Object& dependent) const {
        const std::string subject =
            fmt::format("{} {}", to_string(dependent.kind()), dependent.name.to_string());
        if (dependent.is<catalog::Sink>()) {
            throw Error(sqlstate::kDependentObjectsExist,
                        "cannot change the columns of table {} because {} writes them all",
                        old_.name.to_string(), subject)
                .with_hint("Drop the sink first. One that reads a view of the table is not affected.");
        }
        const auto is_retyped = [](const sql::ColumnSource& column) {
            return column.earlier && column.value;
        };
        if (std::ranges::any_of(alteration_.columns, is_retyped)) {
            throw Error(sqlstate::kFeatureNotSupported, "cannot alter the type of a column that {} reads",
                        subject)
                .with_hint("Drop that, alter the table and create it again, all in one transaction.");
        }
        throw Error(sqlstate::kDependentObjectsExist,
                    "cannot alter table {} because other objects depend on it", old_.name.to_string())
            .with_detail(fmt::format("{} needs a column or a key that would go.", subject))
            .with_hint("Use DROP ... CASCADE to drop the dependent objects too.");
    }

    /// An index holds all the table's columns, so it is built again if they or its key have changed. The old
    /// one serves its readers until they end. As in PostgreSQL, one on a column that has gone goes too.
    void restore(const Object& index) {
        sql::Environment environment = draft_.environment_on(before_);
        const std::optional<std::string> text = sql::rewrite_index(index, old_, kept_, environment);
        if (!text) return;
        catalog::Definition definition = catalog::definition_of(index);
        definition.sql = *text;
        plan_definition(draft_, definition);
        const catalog::IndexKey& key = draft_.catalog.get(index.id).as<catalog::Index>()->key;
        if (!has_moved_slots() && key.columns == index.as<catalog::Index>()->key.columns) return;
        remove_object(draft_, index.id);
        definition.id = draft_.coordinator.allocate_id();
        definition.inputs = std::vector<ObjectId>();
        plan_definition(draft_, definition);
    }

    Draft& draft_;
    const catalog::Catalog before_;
    const Object& old_;
    sql::Alteration alteration_;
    sql::ColumnNames kept_;
};

}  // namespace

void alter_table(Draft& draft, ObjectId table, sql::Alteration alteration) try {
    TableAlteration(draft, table, std::move(alteration)).run();
} catch (Error& error) {
    error.position.reset();  // It is in a stored definition, and not in the user's text.
    throw;
}

void alter_table(Draft& draft, ObjectId table, const ast::AlterTable& statement) {
    const catalog::Catalog before = draft.catalog;
    const Object& old = before.get(table);
    sql::Environment environment = draft.session_environment();
    sql::Alteration alteration = sql::plan_alteration(old, statement, environment);
    for (const std::string& notice : alteration.notices) draft.notify(notice);
    if (alteration.notices.size() == statement.actions.size()) return;
    if (old.is<catalog::Domain>()) {
        draft.catalog.amend(table, [&](Object& domain) {
            domain.definition = alteration.definition;
            domain.bindings.merge(alteration.bindings);
        });
        return pass_on_change(draft, table);
    }
    const std::vector<const Object*> partitions = before.partitions_of(old);
    const auto is_drawn = [](const sql::ColumnSource& column) {
        return column.value && expr::is_random(*column.value);
    };
    if (!partitions.empty() && std::ranges::any_of(alteration.columns, is_drawn))
        throw unsupported("filling a partitioned table's column with values that differ each time");
    alter_table(draft, table, std::move(alteration));
    if (partitions.empty()) return;
    const ast::AlterTable inherited = for_partitions(statement);
    for (const Object* partition : partitions) alter_table(draft, partition->id, inherited);
}

std::string plan_statement(Draft& draft, const ast::AlterTable& statement, const std::string& /*text*/) {
    using Alter = ast::AlterTable;
    if (statement.is_domain) {
        const auto& domain =
            std::get<Object>(resolve_changeable(draft, ast::ObjectKind::Domain, statement.name, "altered"));
        domain.check_usable();
        alter_table(draft, domain.id, statement);
        return "ALTER DOMAIN";
    }
    constexpr auto kTag = "ALTER TABLE";
    if (statement.if_exists && find_entry(draft.catalog, ast::ObjectKind::Table, statement.name) == nullptr) {
        draft.notify(fmt::format("relation \"{}\" does not exist, skipping", statement.name.name));
        return kTag;
    }
    Alter changes = statement;
    if (std::erase_if(changes.actions, [](const Alter::Action& action) {
            return std::holds_alternative<Alter::Inert>(action);
        }) > 0)
        draft.note_no_effect();
    const catalog::Catalog before = draft.catalog;
    const Object& table = resolve_object(
        before, statement.name, changes.actions.empty() ? std::nullopt : std::optional(catalog::Kind::Table));
    if (changes.actions.empty()) return kTag;
    table.check_usable();
    check_not_a_part(draft.catalog, table, "altered", statement.name.position);
    if (table.event_time.is_declared()) {
        throw unsupported("ALTER TABLE on a table with a WATERMARK or RETAIN ROWS")
            .with_hint("Create another table, and fill it with INSERT … SELECT.")
            .at(statement.name.position);
    }
    // The grammar allows no other action beside either of these.
    if (const auto* attach = std::get_if<Alter::Attach>(&changes.actions.front())) {
        attach_partition(draft, table, *attach);
    } else if (const auto* detach = std::get_if<Alter::Detach>(&changes.actions.front())) {
        detach_partition(draft, table, *detach);
    } else {
        if (table.as<catalog::Table>()->partition && std::ranges::any_of(changes.actions, changes_values))
            throw Error(sqlstate::kWrongObjectType, "cannot change the columns of a partition")
                .with_hint("Alter its parent.")
                .at(statement.name.position);
        alter_table(draft, table.id, changes);
    }
    return kTag;
}

}  // namespace tideline::adapter
