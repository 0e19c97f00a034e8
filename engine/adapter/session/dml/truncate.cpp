// TRUNCATE.

#include "adapter/session/dml/write.h"
#include "adapter/session/session.h"
#include "catalog/references.h"

namespace tideline::adapter {
namespace {

using Tables = std::vector<const catalog::Object*>;

/// Adds their partitions, and with CASCADE the tables that refer to them.
Tables with_followers(const Execution& execution, const catalog::Catalog& catalog, Tables tables,
                      bool cascades) {
    const auto has = [&](const catalog::Object* table) { return std::ranges::count(tables, table) > 0; };
    for (std::size_t i = 0; i < tables.size(); ++i) {
        for (const catalog::Object* partition : catalog.partitions_of(*tables[i])) {
            if (!has(partition)) tables.push_back(partition);
        }
    }
    for (const catalog::Object* table : tables) {
        for (const auto& [child, key] : catalog::keys_referring_to(catalog, table->name)) {
            if (has(child)) continue;
            if (!cascades) {
                throw Error(sqlstate::kFeatureNotSupported,
                            "cannot truncate a table referenced in a foreign key constraint")
                    .with_detail(
                        fmt::format(R"(Table "{}" references "{}".)", child->name.name, table->name.name))
                    .with_hint("Truncate both at the same time, or use TRUNCATE … CASCADE.");
            }
            execution.notify(fmt::format("truncate cascades to table \"{}\"", child->name.name));
            Tables more = tables;
            more.push_back(
                &sql::resolve_table({child->name.schema, child->name.name}, catalog, sql::WriteKind::Delete));
            return with_followers(execution, catalog, std::move(more), true);
        }
    }
    return tables;
}

void restart_sequences(const catalog::Catalog& catalog, const catalog::Object& table, TableAccess& access) {
    Tables holders = catalog.linked_to(table.name);
    std::erase_if(holders, [](const catalog::Object* each) { return !each->is<catalog::Sequence>(); });
    holders.push_back(&table);
    for (const catalog::Object* holder : holders) {
        for (const catalog::SequenceUse& sequence : holder->sequences())
            access.restart(sequence, sequence.terms.start);
    }
}

}  // namespace

void truncate(Execution& execution, const ast::Truncate& statement) {
    execution.session.check_writable("TRUNCATE");
    Transaction& transaction = execution.transaction();
    const catalog::Catalog& catalog = transaction.catalog();
    Tables named;
    for (const ast::Name& name : statement.tables)
        named.push_back(&sql::resolve_table(name, catalog, sql::WriteKind::Delete));

    RowChanges changes = begin_changes(execution);
    for (const catalog::Object* table : with_followers(execution, catalog, named, statement.cascades)) {
        transaction.use_timeline(table->timeline);
        for (const BlockPtr& block : transaction.tables().examine(*table))
            changes.apply(*table, {{block, nullptr}});
        if (statement.restarts_identity) restart_sequences(catalog, *table, transaction.tables());
    }
    changes.finish(false);
    execution.tag = "TRUNCATE TABLE";
}

}  // namespace tideline::adapter
