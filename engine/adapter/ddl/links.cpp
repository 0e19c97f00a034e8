// Foreign keys, partitions and owned sequences name their tables, which may be defined in any order. So
// whether they fit is checked after each statement, and not as each is planned.
#include "adapter/ddl/names.h"
#include "adapter/ddl/objects.h"
#include "adapter/ddl/statements.h"
#include "catalog/references.h"
#include "core/spelling.h"
#include "sql/binder/binder.h"
#include "sql/ddl/table_definition.h"
#include "sql/ddl/table_text.h"
#include "sql/planner.h"

namespace tideline::adapter {
namespace {

using catalog::Object;

/// Tideline itself adds and removes the rows of a table that has event time, past any such rule.
void check_can_link(const Object& table, const Object& other) {
    for (const Object* each : {&table, &other}) {
        if (each->event_time.is_declared() || each->is_part())
            throw unsupported(
                fmt::format("a foreign key or a partition that involves {}, which goes by event time,",
                            each->name.to_string()));
    }
    if (table.is_temporary() != other.is_temporary())
        throw Error(sqlstate::kInvalidTableDefinition, "a temporary table cannot be tied to a permanent one");
}

void check_foreign_key(const catalog::Catalog& catalog, const Object& table, const catalog::ForeignKey& key) {
    using enum catalog::ForeignKey::Action;
    check_can_link(table, *catalog::Reference(catalog, table, key).parent);
    const bool acts = std::max(key.on_update, key.on_delete) > Restrict;
    const auto is_generated = [&](std::uint32_t column) {
        return table.constraints().generated[column].value != nullptr;
    };
    if (acts && table.as<catalog::Table>()->access != catalog::Table::Access::All)
        throw unsupported("a foreign key that changes the rows of an APPEND ONLY table");
    if ((key.on_update > Restrict || key.on_delete > Cascade) &&
        std::ranges::any_of(key.columns, is_generated))
        throw Error(sqlstate::kSyntaxError,
                    "invalid action for foreign key constraint containing generated column");
}

std::vector<Type> key_types_of(const Object& parent) {
    const auto* table = parent.as<catalog::Table>();
    if (table == nullptr || !table->partitioning)
        throw Error(sqlstate::kInvalidObjectDefinition, "\"{}\" is not partitioned", parent.name.name);
    std::vector<Type> types;
    for (const expr::ExprPtr& part : table->partitioning->key) types.push_back(part->type);
    return types;
}

void check_partition(const catalog::Catalog& catalog, const Object& table,
                     const catalog::Partition& partition) {
    const Object& parent = catalog.resolve(partition.parent.schema, partition.parent.name);
    const std::vector<Type> types = key_types_of(parent);
    check_can_link(table, parent);
    if (table.as<catalog::Table>()->access != parent.as<catalog::Table>()->access)
        throw Error(sqlstate::kInvalidTableDefinition,
                    "a partition must be APPEND ONLY just if its parent is");
    if (!std::ranges::is_permutation(table.columns, parent.columns)) {
        throw Error(sqlstate::kDatatypeMismatch,
                    R"(table "{}" must have the same columns as its parent "{}")", table.name.name,
                    parent.name.name)
            .with_hint("Change a partition's columns by altering its parent.");
    }
    const auto fits = [](const Type& own, const Type& key) {
        return own.is(TypeId::Unknown) || own.id == key.id;
    };
    const catalog::PartitionStrategy strategy = parent.as<catalog::Table>()->partitioning->strategy;
    if (partition.strategy
            ? *partition.strategy != strategy || (strategy != catalog::PartitionStrategy::Hash &&
                                                  !std::ranges::equal(partition.types, types, fits))
            : strategy == catalog::PartitionStrategy::Hash)
        throw Error(sqlstate::kInvalidTableDefinition,
                    R"(the bound of partition "{}" does not fit the key of "{}")", table.name.name,
                    parent.name.name);
    if (partition.is_empty_range(types))
        throw Error(sqlstate::kInvalidObjectDefinition, "empty range bound specified for partition \"{}\"",
                    table.name.name);
}

void check_place(const catalog::Catalog& catalog, const Object& table) {
    const catalog::Partition& partition = table.as<catalog::Table>()->partition.value();
    const Object& parent = *catalog.find(partition.parent);
    for (const Object* above = &parent; above->as<catalog::Table>()->partition;
         above = catalog.find(above->as<catalog::Table>()->partition->parent)) {
        if (above->id == table.id)
            throw Error(sqlstate::kDuplicateTable, "a table cannot be a partition of itself");
    }
    const std::vector<Type> types = key_types_of(parent);
    for (const Object* other : catalog.partitions_of(parent)) {
        if (other->id != table.id && partition.overlaps(*other->as<catalog::Table>()->partition, types))
            throw Error(sqlstate::kInvalidObjectDefinition, R"(partition "{}" would overlap partition "{}")",
                        table.name.name, other->name.name);
    }
}

void check_own_links(const catalog::Catalog& catalog, const Object& object) {
    for (const catalog::ForeignKey& key : object.constraints().foreign_keys)
        check_foreign_key(catalog, object, key);
    if (const auto* table = object.as<catalog::Table>(); table != nullptr && table->partition)
        check_partition(catalog, object, *table->partition);
    if (const auto* sequence = object.as<catalog::Sequence>(); sequence != nullptr && sequence->owned_by) {
        const auto& [table, column] = *sequence->owned_by;
        const Object& owner = resolve_object(catalog, {table.schema, table.name, {}}, catalog::Kind::Table);
        sql::resolve_columns(owner.columns, {{"", column, {}}});
        if (owner.is_temporary() != object.is_temporary())
            throw Error(sqlstate::kInvalidTableDefinition,
                        "a sequence must be temporary just if its owner is");
    }
}

catalog::Partition bound_partition(const Draft& draft, const Object& parent,
                                   const ast::PartitionBound& bound) {
    sql::Environment environment = draft.session_environment();
    sql::Binder binder(environment);
    return sql::define_partition(parent.name, bound, key_types_of(parent), binder);
}

/// A table that stops being a partition takes the constraints that have held for it until then.
void take_constraints(sql::TableText& text, const Object& above, const catalog::Catalog& catalog) {
    using Constraint = sql::TableText::Constraint;
    std::vector<Constraint> inherited = sql::TableText(above, catalog).constraints;
    for (const catalog::UniqueKey& key : above.constraints().keys) {
        if (!key.index) continue;
        if (!key.is_plain())
            throw unsupported("detaching a partition from under a unique index that is partial or computed");
        Constraint& unique = inherited.emplace_back(
            Constraint{.kind = ast::Constraint::Kind::Unique, .nulls_are_equal = key.nulls_are_equal});
        for (const auto column : key.columns) unique.columns.push_back(above.columns[column].name);
    }
    for (Constraint& constraint : inherited) {
        const bool is_key = constraint.kind <= ast::Constraint::Kind::Unique;
        const auto is_same = [&](const Constraint& own) {
            return is_key ? own.kind <= ast::Constraint::Kind::Unique && own.columns == constraint.columns
                          : own.name == constraint.name;
        };
        if (is_key) constraint.name.clear();
        if (std::ranges::none_of(text.constraints, is_same))
            text.constraints.push_back(std::move(constraint));
    }
    for (sql::TableText::Column& column : text.columns)
        column.not_null |=
            above.constraints().not_null[std::ranges::find(above.columns, column.field.name, &Field::name) -
                                         above.columns.begin()];
}

void set_partition(Draft& draft, const Object& table, std::optional<catalog::Partition> partition) {
    sql::TableText text(table, draft.catalog);
    catalog::Bindings bindings;
    for (const Object* above = &table; !partition && above->as<catalog::Table>()->partition;) {
        above = draft.catalog.find(above->as<catalog::Table>()->partition->parent);
        take_constraints(text, *above, draft.catalog);
        bindings.insert(above->bindings.begin(), above->bindings.end());
    }
    text.partition = std::move(partition);
    sql::Alteration alteration = sql::same_columns(table, text.to_sql());
    alteration.bindings = std::move(bindings);
    alter_table(draft, table.id, std::move(alteration));
}

}  // namespace

void check_links(const catalog::Change& change) {
    for (const auto& [before, after] : change.objects()) {
        if (after != nullptr) check_own_links(change.after(), *after);
        if (after != nullptr && after->is<catalog::Table>() && after->as<catalog::Table>()->partition)
            check_place(change.after(), *after);
        if (before == nullptr || !before->is<catalog::Table>()) continue;
        for (const Object* other : change.after().linked_to(before->name)) {
            try {
                check_own_links(change.after(), *other);
            } catch (const Error& error) {
                throw Error(sqlstate::kDependentObjectsExist, "cannot change {} because {} depends on it",
                            before->title(), other->title())
                    .with_detail(error.message);
            }
        }
    }
}

void attach_partition(Draft& draft, const Object& parent, const ast::AlterTable::Attach& attach) {
    const Object& table = resolve_object(draft.catalog, attach.partition, catalog::Kind::Table);
    table.check_usable();
    check_can_link(table, parent);
    if (table.as<catalog::Table>()->partition)
        throw Error(sqlstate::kWrongObjectType, "\"{}\" is already a partition", table.name.name)
            .at(attach.partition.position);
    set_partition(draft, table, bound_partition(draft, parent, attach.bound));
}

void detach_partition(Draft& draft, const Object& parent, const ast::AlterTable::Detach& detach) {
    const Object& table = resolve_object(draft.catalog, detach.partition, catalog::Kind::Table);
    if (std::ranges::count(draft.catalog.partitions_of(parent), &table) == 0)
        throw Error(sqlstate::kUndefinedTable, R"(relation "{}" is not a partition of relation "{}")",
                    table.name.name, parent.name.name)
            .at(detach.partition.position);
    set_partition(draft, table, std::nullopt);
}

std::string partition_statement(Draft& draft, const ast::CreateTable& statement,
                                catalog::Bindings& bindings) {
    const ast::PartitionOf& given = statement.partition_of.value();
    const Object& parent =
        draft.catalog.resolve(given.parent.schema, given.parent.name, "relation", draft.search_path);
    parent.check_usable();
    const catalog::Partition partition = bound_partition(draft, parent, given.bound);
    // The parent's constraints hold for it already, since the parent has all its rows.
    sql::TableText text(parent, draft.catalog);
    text.name = full_name(statement.name);
    text.constraints.clear();
    text.partition = partition;
    text.partition_by = statement.partition_by ? statement.partition_by->text : "";
    for (sql::TableText::Column& column : text.columns) {
        if (const auto identity = std::exchange(column.identity, std::nullopt))
            column.default_text = fmt::format(
                "nextval({})",
                quote_literal(catalog::Name{parent.name.schema, identity->sequence}.to_qualified_sql()));
    }
    bindings = parent.bindings;
    return text.to_sql();
}

}  // namespace tideline::adapter
