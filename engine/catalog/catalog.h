// Every entry by id and by name, and what depends on what.
//
// A catalog is a value. Copying one costs nothing, and changing the copy leaves the original as it was. So a
// snapshot is a copy, a transaction changes a copy of its own, and a rollback drops that.
#pragma once

#include <set>

#include "catalog/entry.h"
#include "core/persistent_map.h"

namespace tideline::catalog {

/// A name within one of the catalog's separate sets of names.
struct Key {
    auto operator<=>(const Key&) const = default;

    std::string_view kind;  ///< Empty for a relation, since those of all kinds share their names.
    Name name;
    std::string overload{};  ///< Tells routines of one name apart.
};

Key key_of(const Entry& entry);
Key key_of(const Object& object);
/// The schema, timeline and cluster that an entry is in.
std::vector<Key> containers_of(const Entry& entry);

/// A pointer or reference to an entry is valid while any catalog has that version of it.
class Catalog {
public:
    // Objects

    const Object* find(const Name& name) const { return std::get_if<Object>(entry({{}, name})); }
    const Object* find(ObjectId id) const { return std::get_if<Object>(entry(id)); }
    const Object& get(ObjectId id) const;
    /// Looks a name up as SQL does, where `schema` may be empty. Null if there is no such object.
    const Object* search(const std::string& schema, const std::string& name, const SearchPath& path = {},
                         NameSet set = NameSet::Relations) const;
    /// Likewise, but throws, with near misses. `what` is the kind of thing wanted.
    const Object& resolve(const std::string& schema, const std::string& name,
                          std::string_view what = "relation", const SearchPath& path = {}) const;
    /// One for a relation or a type, or none. A routine may have several.
    std::vector<const Object*> all_named(NameSet set, const Name& name) const;
    /// Whether a search would find it without its schema.
    bool is_visible(const Name& name, const SearchPath& path, NameSet set = NameSet::Relations) const;
    /// Likewise for a sequence, which may be a column's.
    std::optional<SequenceUse> search_sequence(const std::string& schema, const std::string& name,
                                               const SearchPath& path = {}) const;
    /// The built-in relation whose rows a function gives, or null.
    const Object* find_function(const std::string& name) const;

    /// Each of these lists is in an order in which its objects could be made.
    std::vector<const Object*> objects() const;
    std::vector<const Object*> dependents_of(ObjectId id) const;
    std::vector<const Object*> indexes_on(ObjectId id) const;
    /// Those that have it among their `uses`, and those that have it among their `links`.
    std::vector<const Object*> users_of(ObjectId id) const {
        return users_of(Key{kUseKind, {}, std::to_string(static_cast<std::uint64_t>(id))});
    }
    std::vector<const Object*> linked_to(const Name& table) const { return users_of(Key{kLinkKind, table}); }
    std::vector<const Object*> partitions_of(const Object& table) const;
    std::vector<const Object*> broken_objects() const { return users_of(Key{kBrokenKind, {}}); }
    /// The objects in a schema or a cluster, or on a timeline.
    template <class Container>
    std::vector<const Object*> members_of(const std::string& name) const {
        return users_of(Key{Container::kKind, {"", name}});
    }
    /// These objects, and all that depends on them at any depth.
    std::vector<const Object*> downstream_of(std::span<const ObjectId> objects) const;
    /// These objects, and all that they depend on at any depth. Any that are not here are left out.
    std::vector<const Object*> upstream_of(std::span<const ObjectId> objects) const;
    /// Null unless some source or sink uses it.
    const std::string* find_secret(const std::string& key) const;

    // Other entries

    /// A replica's name is within its cluster.
    template <class Named>
    const Named* find(std::string_view name, std::string_view cluster = {}) const {
        return std::get_if<Named>(entry({Named::kKind, {std::string(cluster), std::string(name)}}));
    }
    /// In the order of their names.
    template <class Named>
    std::vector<const Named*> all() const {
        std::vector<const Named*> found;
        names_.scan({Named::kKind, {}}, [&](const Key& key, ObjectId id) {
            if (key.kind == Named::kKind) found.push_back(std::get_if<Named>(entry(id)));
            return key.kind == Named::kKind;
        });
        return found;
    }
    /// The timeline must exist. A query with no inputs takes its time from the system's.
    const Timeline& timeline(std::string_view name) const {
        return *find<Timeline>(name.empty() ? kSystemTimeline : name);
    }
    /// The oldest first.
    std::vector<const Replica*> replicas_of(const std::string& cluster) const;

    // Entries of any kind

    const Entry* entry(ObjectId id) const;
    const Entry* entry(const Key& key) const;
    /// The entries that are in the container with this key.
    std::vector<ObjectId> ids_using(const Key& key) const;
    /// Whether neither has changed since one was copied from the other.
    bool is_copy_of(const Catalog& other) const { return entries_.shares_all_with(other.entries_); }

    /// Throws unless a new object could have this name.
    void check_available(const Name& name) const;
    /// Adds the entry, or replaces the one with its id. No other may have its name.
    void put(Entry entry) { put(std::make_shared<const Entry>(std::move(entry))); }
    /// Puts a changed copy of an object in its place.
    template <class Edit>
    void amend(ObjectId id, const Edit& edit) {
        Object amended = get(id);
        edit(amended);
        put(std::move(amended));
    }
    /// The caller must see to its dependents. It does nothing if there is no such entry.
    void remove(ObjectId id);

private:
    friend class Change;

    /// Two catalogs have the same version of an entry if they have the same pointer to it.
    using EntryPtr = std::shared_ptr<const Entry>;

    static constexpr std::string_view kBrokenKind = "broken";
    static constexpr std::string_view kFunctionKind = "function";
    static constexpr std::string_view kSecretKind = "secret";
    static constexpr std::string_view kLinkKind = "link";
    static constexpr std::string_view kUseKind = "use";
    static constexpr std::string_view kSequenceKind = "sequence";

    static std::vector<Key> keys_used_by(const Entry& entry);
    std::vector<const Object*> users_of(const Key& key) const;
    void put(EntryPtr shared);

    PersistentMap<ObjectId, EntryPtr> entries_;
    PersistentMap<Key, ObjectId> names_;
    // These are sets of pairs, each of what is needed and the entry that needs it.
    PersistentMap<std::pair<ObjectId, ObjectId>, std::monostate> dependents_, indexes_;
    PersistentMap<std::pair<Key, ObjectId>, std::monostate> users_;
};

}  // namespace tideline::catalog
