// SET CONSTRAINTS.

#include "adapter/session/session.h"
#include "adapter/session/statements.h"
#include "catalog/references.h"

namespace tideline::adapter {
namespace {

void check_deferrable(const catalog::Catalog& catalog, const ast::Name& name) {
    for (const ObjectId id : catalog.ids_using(catalog::constraint_named(name.name))) {
        const catalog::Object* table = &catalog.get(id);
        if (!name.schema.empty() && table->name.schema != name.schema) continue;
        for (const catalog::ForeignKey& key : table->constraints().foreign_keys) {
            if (key.name == name.name && key.is_deferrable) return;
        }
    }
    throw Error(sqlstate::kUndefinedObject, "there is no deferrable constraint \"{}\"", name.name)
        .at(name.position);
}

}  // namespace

void set_constraints(Execution& execution, const ast::SetConstraints& statement) {
    Transaction& transaction = execution.transaction();
    std::vector<std::string> names;
    for (const ast::Name& name : statement.names) {
        check_deferrable(transaction.catalog(), name);
        names.push_back(name.name);
    }
    if (execution.is_alone) execution.notify("SET CONSTRAINTS can only be used in transaction blocks");
    transaction.checks().set_deferred(names, statement.are_deferred);
    transaction.checks().run_deferred(transaction.catalog(), transaction.tables(), false);
    execution.tag = "SET CONSTRAINTS";
}

}  // namespace tideline::adapter
