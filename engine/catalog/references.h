// What a foreign key or a partition refers to, as the catalog stands.
#pragma once

#include "catalog/catalog.h"

namespace tideline::catalog {

struct Reference {
    /// Throws unless the parent is there, with a unique key whose values those of the foreign key can be.
    Reference(const Catalog& catalog, const Object& child, const ForeignKey& key);

    const Object* child;
    const ForeignKey* key;
    const Object* parent = nullptr;
    std::size_t parent_key = 0;    ///< Among its unique keys.
    plan::Columns parent_columns;  ///< In the order of the foreign key's own.
};

/// Under this, a catalog lists the tables that have a unique key or a foreign key of this name, in any
/// schema.
inline Key constraint_named(const std::string& name) {
    return {"constraint", {"", name}};
}

/// The table that it is a partition of, or null.
const Object* parent_of(const Catalog& catalog, const Object& object);

/// The foreign keys that name the table, each with the table that has it.
std::vector<std::pair<const Object*, const ForeignKey*>> keys_referring_to(const Catalog& catalog,
                                                                           const Name& table);

}  // namespace tideline::catalog
