// What the statements that change the catalog have in common.
#pragma once

#include "adapter/statements/statements.h"

namespace tideline::adapter {

catalog::Name full_name(const ast::Name& name);

/// False if the object is there, and may stay as it is. Throws if the name cannot be had.
bool should_create(Execution& execution, const ast::Create& statement, catalog::Kind kind);
/// Likewise, for what belongs to no schema.
bool should_create(Execution& execution, const ast::Create& statement, std::string_view kind, bool exists,
                   SqlState if_exists = sqlstate::kDuplicateObject);
/// Calls `create` with the name free. If an object had it, that is replaced: its dependents are made again,
/// and subscriptions move over. If any of that throws, all is as it was.
void create_or_replace(Execution& execution, const catalog::Name& name, const Task& create);

/// For a dependent that has been made again. If it is a sink that writes a history, the first throws unless
/// its successor can go on from where it stands, and the second has it do so.
void check_sink_succession(const Coordinator& coordinator, const catalog::Object& old);
void hand_over_sink(Coordinator& coordinator, const catalog::Object& old);
/// Once the old definition has gone, a restart cannot work the difference out.
void warn_about_unwritten_differences(Execution& execution, ObjectId replaced);

/// Adds it to the catalog, for as long as its transaction stands.
const catalog::Object& add_object(Execution& execution, catalog::Object object);

/// The workspace that owns what the source or sink makes outside.
std::string maker_for(const Execution& execution);
/// The stored secrets that the definition turns out to refer to are put in `used`.
connectors::Preparation preparation_for(const Execution& execution,
                                        std::shared_ptr<std::map<std::string, std::string>> used);

/// Throws inside BEGIN … COMMIT, for a change that a rollback could not undo.
void check_outside_block(const Execution& execution, std::string_view command);

/// An empty `definition` is the statement's own text.
void create_index(Execution& execution, const catalog::Object& object, const catalog::Name& name,
                  const ast::CreateIndex& statement, std::string definition);
/// The name of an index that was given none.
catalog::Name index_name(const catalog::Catalog& catalog, const catalog::Object& object,
                         const ast::CreateIndex& statement);

}  // namespace tideline::adapter
