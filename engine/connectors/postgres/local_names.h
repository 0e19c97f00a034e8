// Finds names here for the types, views and functions that a source brings in, and declares the types.
//
// They are ordinary objects in the source's schema. Each has a comment that says where it is from, by which
// it is known again. If its own name is another's, it gets a number after that.
#pragma once

#include "connectors/postgres/upstream_table.h"

namespace tideline::connectors::postgres {

class LocalNames {
public:
    LocalNames(catalog::Catalog catalog, catalog::Name source)
        : catalog_(std::move(catalog)), source_(std::move(source)) {}

    const catalog::Catalog& catalog() const { return catalog_; }
    const catalog::Name& source() const { return source_; }
    Declarations& declarations() { return declarations_; }

    /// If it has yet to be declared, the result is good only for its name.
    Type type_for(const Type& upstream);
    /// With all its columns and keys.
    FollowedTable table_for(const UpstreamTable& upstream, std::string alias);

    /// No view is to get this name.
    void reserve(const std::string& relation) { taken_.emplace(catalog::NameSet::Relations, relation); }
    /// For a view, or for all the routines of one name.
    catalog::Name name_for(catalog::NameSet set, const catalog::Name& upstream);
    std::string comment_for(const catalog::Name& upstream) const;

private:
    /// The first that is free, or is that of objects which pass the test.
    catalog::Name choose(catalog::NameSet set, const std::string& wanted,
                         const std::function<bool(const catalog::Object&)>& will_do);
    Type declare(const Type& upstream);
    void add_labels(const catalog::Name& name, const NamedType& local, const NamedType& upstream);

    catalog::Catalog catalog_;
    catalog::Name source_;
    Declarations declarations_;
    std::set<std::pair<catalog::NameSet, std::string>> taken_;
    std::map<std::pair<catalog::NameSet, catalog::Name>, catalog::Name> names_;
    std::map<std::string, Type> types_;
};

}  // namespace tideline::connectors::postgres
