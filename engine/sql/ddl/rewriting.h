// Definitions are kept as text. When a table's columns change, this rewrites the texts that read it so that
// they mean what they did, and leaves as much as it can in their authors' words.
#pragma once

#include "sql/environment.h"

namespace tideline::sql {

/// What each column that a table keeps is now called, by its old name.
using ColumnNames = std::map<std::string, std::string>;

/// A view's statement for the environment `after` its table has changed. Nothing if none can mean the same,
/// since the view needs a column or a key that has gone.
std::optional<std::string> rewrite_view(const catalog::Object& view, const catalog::Object& table,
                                        const ColumnNames& kept, const Environment& before,
                                        const Environment& after);
/// An index's statement. Nothing if its key has a column that has gone.
std::optional<std::string> rewrite_index(const catalog::Object& index, const catalog::Object& table,
                                         const ColumnNames& kept, Environment& before);
/// For binding an object's definition again, with the meaning that it had.
Environment stored_environment(const catalog::Object& object, const catalog::Catalog& catalog);
/// Gives the SQL to put in the place of a name, or nothing to leave it. The arguments are as for `on_name`.
using NewName =
    std::function<std::optional<std::string>(const catalog::Object& holder, const catalog::Name& name)>;
/// The object's definition, with other names for what it reads, uses or refers to.
std::string rewrite_names(const catalog::Object& object, const catalog::Catalog& catalog,
                          const NewName& new_name);
/// A condition on the table's rows. Columns that are not among `renamed` stay as they are.
std::string rewrite_condition(const std::string& condition, const catalog::Object& table,
                              const ColumnNames& renamed, Environment& before);

}  // namespace tideline::sql
