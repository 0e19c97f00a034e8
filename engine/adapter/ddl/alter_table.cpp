// ALTER TABLE. The table keeps its id and its slots, so its views go on running, and only their text is
// rewritten. Its rows are the transaction's to change, by ordinary writes.

#include "adapter/ddl/names.h"
#include "adapter/ddl/objects.h"
#include "adapter/ddl/statements.h"
#include "catalog/saved_form.h"
#include "sql/ddl/rewriting.h"
#include "sql/ddl/table_definition.h"
#include "sql/parser/parser.h"

namespace tideline::adapter {
namespace {

using catalog::Object;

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
        draft_.column_sources[old_.id] = std::move(alteration_.columns);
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
        draft_.catalog.amend(old_.id,
                             [&](Object& altered) { altered.as<catalog::Table>()->layout = layout; });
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

std::string plan_statement(Draft& draft, const ast::AlterTable& statement, const std::string& /*text*/) {
    constexpr auto kTag = "ALTER TABLE";
    if (statement.if_exists && find_entry(draft.catalog, ast::ObjectKind::Table, statement.name) == nullptr) {
        draft.notify(fmt::format("relation \"{}\" does not exist, skipping", statement.name.name));
        return kTag;
    }
    const Object& table = resolve_object(draft.catalog, statement.name, catalog::Kind::Table);
    table.check_usable();
    check_not_a_part(draft.catalog, table, "altered", statement.name.position);
    if (table.event_time.is_declared()) {
        throw unsupported("ALTER TABLE on a table with a WATERMARK or RETAIN ROWS")
            .with_hint("Create another table, and fill it with INSERT … SELECT.")
            .at(statement.name.position);
    }
    sql::Environment environment = draft.environment();
    sql::Alteration alteration = sql::plan_alteration(table, statement, environment);
    for (const std::string& notice : alteration.notices) draft.notify(notice);
    if (alteration.notices.size() < statement.actions.size())
        alter_table(draft, table.id, std::move(alteration));
    return kTag;
}

}  // namespace tideline::adapter
