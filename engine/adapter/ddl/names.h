// Finding what a statement names, of whichever kind.
#pragma once

#include "adapter/ddl/draft.h"
#include "adapter/options.h"
#include "catalog/catalog.h"

namespace tideline::adapter {

catalog::Name full_name(const ast::Name& name);
/// Nothing for a schema, timeline, cluster or replica.
std::optional<catalog::Kind> catalog_kind(ast::ObjectKind kind);
std::string_view kind_name(ast::ObjectKind kind);

/// For an object, one of any kind that has the name. Null if there is none.
const catalog::Entry* find_entry(const catalog::Catalog& catalog, ast::ObjectKind kind,
                                 const ast::Name& name);
/// The same, where a routine is told from its namesakes by its parameters. Throws if they are needed and
/// absent.
const catalog::Entry* find_entry(const Draft& draft, ast::ObjectKind kind, const ast::Name& name,
                                 const ast::ParameterTypes& parameters);

// Each of these throws, at the name, if it finds nothing that fits.

const catalog::Entry& resolve_entry(const catalog::Catalog& catalog, ast::ObjectKind kind,
                                    const ast::Name& name);
/// An entry that the user may drop or rename: neither built in nor part of a source. `verb` is for the error.
const catalog::Entry& resolve_changeable(const Draft& draft, ast::ObjectKind kind, const ast::Name& name,
                                         std::string_view verb, const ast::ParameterTypes& parameters = {});
/// An object of that `kind`, or of any if none is given.
const catalog::Object& resolve_object(const catalog::Catalog& catalog, const ast::Name& name,
                                      std::optional<catalog::Kind> kind = {});
/// The object that an index or a sink is defined on.
const catalog::Object& resolve_bound(const catalog::Catalog& catalog, const ast::Name& name,
                                     catalog::Bindings& bindings);
/// A source that the user created, and not a subsource or a built-in relation.
const catalog::Object& resolve_source(const catalog::Catalog& catalog, const ast::Name& name);
/// PostgreSQL has an index for each primary key and unique constraint, under its name. This gives the table
/// of that key, or nothing if the name is no such index's.
std::optional<ast::Name> table_with_key(const Draft& draft, const ast::Name& index);
/// Any cluster. The error suggests names that are close.
const catalog::Cluster& resolve_cluster(const catalog::Catalog& catalog, const std::string& name,
                                        ast::Position position = {});
/// A cluster that the user may change or put objects in, which the one for introspection is not.
const catalog::Cluster& users_cluster(const catalog::Catalog& catalog, const std::string& name,
                                      ast::Position position = {});

/// Throws if the object is a subsource, or the companion of a table.
void check_not_a_part(const catalog::Catalog& catalog, const catalog::Object& object, std::string_view verb,
                      ast::Position position);
/// Throws if the name is reserved for the timelines that Tideline makes itself.
void check_timeline_name(const std::string& name, ast::Position position);

}  // namespace tideline::adapter
