// Finding what a statement names, of whichever kind.
#pragma once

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

// Each of these throws, at the name.

const catalog::Entry& resolve_entry(const catalog::Catalog& catalog, ast::ObjectKind kind,
                                    const ast::Name& name);
/// Unless it exists and is the user's own to drop or rename. `verb` says which.
const catalog::Entry& resolve_changeable(const catalog::Catalog& catalog, ast::ObjectKind kind,
                                         const ast::Name& name, std::string_view verb);
/// Unless there is such an object and it is of the `kind`, if one is given.
const catalog::Object& resolve_object(const catalog::Catalog& catalog, const ast::Name& name,
                                      std::optional<catalog::Kind> kind = {});
/// The object that an index or a sink is defined on.
const catalog::Object& resolve_bound(const catalog::Catalog& catalog, const ast::Name& name,
                                     catalog::Bindings& bindings);
/// Unless it is a whole source of the user's own.
const catalog::Object& resolve_source(const catalog::Catalog& catalog, const ast::Name& name);
/// With near misses.
const catalog::Cluster& resolve_cluster(const catalog::Catalog& catalog, const std::string& name,
                                        ast::Position position = {});
/// Any but that of introspection.
const catalog::Cluster& users_cluster(const catalog::Catalog& catalog, const std::string& name,
                                      ast::Position position = {});
/// If the name is one that only Tideline gives out.
void check_timeline_name(const std::string& name, ast::Position position);

}  // namespace tideline::adapter
