// CREATE SEQUENCE and ALTER SEQUENCE. A sequence's number is no part of the catalog.
#include "adapter/ddl/names.h"
#include "adapter/ddl/objects.h"
#include "adapter/ddl/statements.h"
#include "sql/ddl/declarations.h"

namespace tideline::adapter {
namespace {

void take_owner(const Draft& draft, const ast::SequenceOptions& options, catalog::Sequence& sequence) {
    if (!options.owner) return;
    sequence.owned_by.reset();
    if (options.owner->name.empty()) return;
    sequence.owned_by = {
        draft.catalog.resolve(options.owner->schema, options.owner->name, "relation", draft.search_path).name,
        options.owner_column};
}

}  // namespace

std::string plan_statement(Draft& draft, const ast::CreateSequence& statement, const std::string& /*text*/) {
    const catalog::Name name = full_name(statement.name);
    catalog::Sequence sequence{sql::define_terms(statement.sequence, TypeId::BigInt)};
    take_owner(draft, statement.sequence, sequence);
    const std::string text = sql::sequence_statement(name, sequence);
    if (!should_create(draft, statement, catalog::Kind::Sequence, text)) return "CREATE SEQUENCE";
    if (draft.catalog.search_sequence(name.schema, name.name)) {
        if (statement.if_not_exists) return "CREATE SEQUENCE";
        throw Error(sqlstate::kDuplicateTable, "relation \"{}\" already exists", name.name)
            .with_hint("Change it with ALTER SEQUENCE.")
            .at(statement.name.position);
    }
    create_or_replace(draft, name, [&] { plan_definition(draft, new_definition(draft, name, text)); });
    return "CREATE SEQUENCE";
}

std::string plan_statement(Draft& draft, const ast::AlterSequence& statement, const std::string& /*text*/) {
    constexpr auto kTag = "ALTER SEQUENCE";
    std::optional<catalog::SequenceUse> used =
        draft.catalog.search_sequence(statement.name.schema, statement.name.name);
    if (!used && statement.if_exists) {
        draft.notify(fmt::format("relation \"{}\" does not exist, skipping", statement.name.name));
        return kTag;
    }
    if (!used) resolve_object(draft.catalog, statement.name, catalog::Kind::Sequence).check_usable();
    const catalog::Object holder = draft.catalog.get(used.value().holder);
    if (const auto* table = holder.as<catalog::Table>()) {
        const std::string& column =
            holder
                .columns[std::ranges::find(table->layout.slot_of, used->slot) - table->layout.slot_of.begin()]
                .name;
        if (const auto& owner = statement.sequence.owner;
            owner && (owner->name != holder.name.name || statement.sequence.owner_column != column))
            throw unsupported("giving a column's own sequence another owner");
        alter_table(
            draft, holder.id,
            ast::AlterTable{{}, false, {ast::AlterTable::SetIdentity{column, {}, statement.sequence}}});
        return kTag;
    }
    catalog::Sequence sequence = *holder.as<catalog::Sequence>();
    used->terms = sequence.terms = sql::define_terms(statement.sequence, sequence.terms.type, sequence.terms);
    take_owner(draft, statement.sequence, sequence);
    draft.catalog.amend(holder.id, [&](catalog::Object& altered) {
        altered.definition = sql::sequence_statement(altered.name, sequence);
        altered.details = sequence;
    });
    if (const auto restart = statement.sequence.numbers.find("restart");
        restart != statement.sequence.numbers.end())
        draft.restarts.emplace_back(*used, restart->second.value_or(sequence.terms.start));
    return kTag;
}

}  // namespace tideline::adapter
