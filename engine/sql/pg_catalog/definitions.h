// The texts that `pg_get_viewdef` and its like give. A name has its schema unless the search path would find
// it.
#pragma once

#include "sql/pg_catalog/model.h"

namespace tideline::sql::pg {

class Definitions {
public:
    /// The catalog must outlive it.
    explicit Definitions(const catalog::Catalog& catalog, catalog::SearchPath path = {})
        : catalog_(catalog), path_(std::move(path)) {}

    bool is_visible(const catalog::Name& name, catalog::NameSet set = catalog::NameSet::Relations) const;
    std::string name(const catalog::Name& name, catalog::NameSet set = catalog::NameSet::Relations) const;
    /// Its query, with a semicolon.
    std::string view(const catalog::Object& view) const;
    /// A default, a generation or a check of this table or domain.
    std::string expression(const catalog::Object& holder, const std::string& written) const;
    std::string index(const Relation& index) const;
    /// The text of each part of an index's key.
    std::vector<std::string> index_key(const Relation& index) const;
    std::optional<std::string> index_condition(const Relation& index) const;
    std::string constraint(const Constraint& constraint) const;

private:
    std::string statement(const catalog::Object& object) const;

    const catalog::Catalog& catalog_;
    catalog::SearchPath path_;
};

}  // namespace tideline::sql::pg
