// Every object by name and by id, and what depends on what.
#pragma once

#include <map>
#include <set>

#include "catalog/object.h"

namespace tideline::catalog {

class Catalog {
public:
    Catalog() { schemas_.emplace(kDefaultSchema); }

    const Object* find(const Name& name) const;
    const Object* find(ObjectId id) const;
    const Object& get(ObjectId id) const { return objects_.at(id); }
    /// Looks a name up as SQL does, where `schema` may be empty. Null if there is no such object.
    const Object* search(const std::string& schema, const std::string& name) const;
    /// Likewise, but throws, with near misses. `what` is the kind of thing wanted.
    const Object& resolve(const std::string& schema, const std::string& name,
                          std::string_view what = "relation") const;

    /// In the order made, so each comes after all that it depends on.
    const std::map<ObjectId, Object>& objects() const { return objects_; }
    std::vector<const Object*> indexes_on(ObjectId id) const;

    /// Dataflows that are not objects draw on the same ids.
    ObjectId allocate_id() { return ObjectId{++last_id_}; }
    void reserve_ids_through(ObjectId id) { last_id_ = std::max(last_id_, static_cast<std::uint64_t>(id)); }
    /// Throws unless a new object could have this name.
    void check_available(const Name& name) const;
    const Object& add(Object object);
    /// For anything but its name and its dependencies.
    Object& edit(ObjectId id) { return objects_.at(id); }
    void rename(ObjectId id, const Name& name);

    /// What dropping these takes with it, dependents first. Without `cascade`, throws if that is more
    /// than their own parts.
    std::vector<ObjectId> plan_drop(const std::vector<ObjectId>& targets, bool cascade) const;
    Object remove(ObjectId id);

    const std::set<std::string>& schemas() const { return schemas_; }
    void add_schema(const std::string& name) { schemas_.insert(name); }
    void remove_schema(const std::string& name) { schemas_.erase(name); }

private:
    std::map<ObjectId, Object> objects_;
    std::map<Name, ObjectId> names_;
    std::map<ObjectId, std::set<ObjectId>> dependents_;
    std::set<std::string> schemas_{kBuiltinSchemas.begin(), kBuiltinSchemas.end()};
    std::uint64_t last_id_ = 0;
};

}  // namespace tideline::catalog
