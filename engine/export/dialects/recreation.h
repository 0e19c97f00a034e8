// Statements that recreate an object as it stands, which Tideline and PostgreSQL read alike.
#pragma once

#include "export/job.h"

namespace tideline::exporting {

/// A definition of the object that means the same under the default search path, whichever it was made under.
std::string qualified_definition(const Object& object, std::string definition,
                                 const catalog::Catalog& catalog);
/// Nothing if no function is written. A body may call a function that follows it, or be invalid until called.
std::string unchecked_bodies(const Job& job);
/// Without its owner, which `closing_statements` gives it.
std::string unowned_sequence(const Object& sequence);
/// Nothing unless the table is a partition.
std::string attachment(const Object& table);
/// Its own, its columns' and its constraints', but not its foreign keys'. The target calls it a `kind`.
std::string comment_statements(const Object& object, Kind kind);
/// What can be said only once all objects exist: foreign keys, which may form cycles, sequences' owners, and
/// schemas' comments.
std::string closing_statements(Job& job);

}  // namespace tideline::exporting
