// A table as a source's definition has it.
#pragma once

#include "connectors/source.h"

namespace tideline::connectors::postgres {

/// The names of the columns of each. The first is the primary key.
using Keys = std::vector<std::vector<std::string>>;

struct FollowedTable {
    /// Nothing if it has no such column.
    std::optional<std::uint32_t> place_of(std::string_view column) const;
    /// Those of the keys whose columns it has.
    Keys keys_among(Keys wanted) const;
    SourceRelation relation() const;
    /// What its relation holds until it has been copied.
    Error not_yet_copied() const;

    std::string schema, name;
    std::string alias;
    Schema columns{};
    Keys keys{};
    bool takes_added_columns = false;
    const Collation* default_collation = nullptr;
};

/// Throws unless each column has a type. Adds the ids of the declared ones to `uses`.
FollowedTable declared_table(const sql::ast::ChosenTable& choice, const catalog::Catalog& catalog,
                             std::vector<ObjectId>& uses);
/// What follows FOR TABLES.
std::string table_list(const std::vector<FollowedTable>& tables);

/// Those of a source's definition.
std::vector<FollowedTable> tables_of(const catalog::Object& source, const catalog::Catalog& catalog);
/// Its definition, with these in their place.
std::string definition_with(const catalog::Object& source, const std::vector<FollowedTable>& tables);

}  // namespace tideline::connectors::postgres
