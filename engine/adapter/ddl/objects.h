// From a definition to an object in the draft. New statements, the dependents of a replaced object and a
// workspace's saved definitions all come through here.
#pragma once

#include "adapter/ddl/draft.h"

namespace tideline::adapter {

/// For an object that a statement is creating now. It has a new id.
catalog::Definition new_definition(const Draft& draft, catalog::Name name, std::string sql);

/// Gives the id for a subsource or a table's companion, if it had one.
using PartIds = std::function<std::optional<ObjectId>(const std::string& name)>;

/// Plans one that has nothing left to infer, and consults nothing outside. If it throws, the draft may be
/// half changed.
void plan_definition(Draft& draft, const catalog::Definition& definition, const PartIds& ids = {});
/// Its statement, with the name that the object has.
ast::StatementPtr parse_definition(const catalog::Definition& definition);

// The same for each kind. The definition has the last word on the name and the cluster.

void plan_table(Draft& draft, const catalog::Definition& definition, const ast::CreateTable& statement,
                const PartIds& ids = {});
void plan_view(Draft& draft, const catalog::Definition& definition, const ast::CreateView& statement);
void plan_index(Draft& draft, const catalog::Definition& definition, const ast::CreateIndex& statement);
void plan_source(Draft& draft, const catalog::Definition& definition, const ast::CreateSource& statement,
                 const PartIds& ids);
void plan_sink(Draft& draft, const catalog::Definition& definition, const ast::CreateSink& statement);
/// A sequence, type, domain, function or aggregate. It is not added.
catalog::Object plan_declaration(const Draft& draft, const catalog::Definition& definition,
                                 const ast::StatementPtr& statement);

/// As `CREATE DEFAULT INDEX ON relation`.
void add_default_index(Draft& draft, const catalog::Object& relation);

// What the kinds share

/// Fills in what the definition says of the object, and adds it.
void add_object(Draft& draft, const catalog::Definition& definition, catalog::Object object);
/// Throws unless the user may create objects there. It makes the session's own schema, if that is the one.
void prepare_schema(Draft& draft, const catalog::Name& name, ast::Position position);
/// Adds a relation that its owner's statement makes. It takes all but its name, columns and details from
/// that.
ObjectId add_part(Draft& draft, ObjectId owner, const std::string& name, Schema columns,
                  decltype(catalog::Object::details) details, const PartIds& ids);
/// Gives a relation what it declares of event time, once its companions have been added.
void settle_event_time(Draft& draft, ObjectId relation, catalog::EventTime terms);
/// Adds a `Broken` object, which keeps the name and the text of a definition that cannot be planned.
void add_broken(Draft& draft, catalog::Broken broken, std::vector<ObjectId> dependencies);
/// Forbids planning an object again if a replacement has broken it, since its text can no longer be trusted.
void outdate_if_broken(catalog::Object& object);
/// Removes one object. The caller must remove its dependents too, or add it again under the same id.
void remove_object(Draft& draft, ObjectId id);
/// Removes them with their parts, and with their other dependents if it `cascades`. If not, it throws for
/// those.
void drop_objects(Draft& draft, const std::vector<ObjectId>& targets, bool cascades);
/// Removes a timeline that was made for one source, once nothing is left on it.
void remove_timeline_if_unused(Draft& draft, const std::string& timeline);

/// The timeline's usual retention, with any RETAIN HISTORY.
Retention retention_of(std::string_view timeline, const ast::Options& options = {});
/// The settings for preparing a connector that the workspace `maker` created. The stored secrets that it
/// refers to are put in `used`.
connectors::Preparation preparation_for(
    const Draft& draft, const std::string& maker,
    std::shared_ptr<catalog::Secrets> used = std::make_shared<catalog::Secrets>());
catalog::Connector connector_for(Draft& draft, const catalog::Definition& definition,
                                 catalog::Secrets secrets);

// CREATE … [OR REPLACE | IF NOT EXISTS]

/// False if the object is there, and may stay as it is. Throws if the name cannot be had.
bool should_create(Draft& draft, const ast::Create& statement, catalog::Kind kind, const std::string& text);
/// Calls `create` with the name free. If an object had it, that is replaced, and its dependents are made
/// again. Any that no longer works is left broken, for the transaction to mend before it commits.
void create_or_replace(Draft& draft, const catalog::Name& name, const Task& create);
/// Gives a table this definition and keeps its rows, its views and all else that it can.
void alter_table(Draft& draft, ObjectId table, sql::Alteration alteration);

/// The same by the actions of an ALTER TABLE, which its partitions then follow.
void alter_table(Draft& draft, ObjectId table, const ast::AlterTable& statement);
/// Makes a view or an index anew from its own definition, and all that depends on it.
void make_anew(Draft& draft, ObjectId id);

// Objects that use a sequence, a type or a function

/// Binds the definitions of these objects again, and of all that use or read them. Each keeps its id.
void bind_again(Draft& draft, const std::vector<ObjectId>& changed);
/// The same where the object has a new meaning. Tables are checked against it, and views that name it start
/// anew.
void pass_on_change(Draft& draft, ObjectId changed);

// Partitions

void attach_partition(Draft& draft, const catalog::Object& parent, const ast::AlterTable::Attach& attach);
void detach_partition(Draft& draft, const catalog::Object& parent, const ast::AlterTable::Detach& detach);
/// The statement that is saved for a CREATE TABLE … PARTITION OF: with its columns, and its bound in their
/// types. It lacks the partition's own constraints.
std::string partition_statement(Draft& draft, const ast::CreateTable& statement, catalog::Bindings& bindings);

}  // namespace tideline::adapter
