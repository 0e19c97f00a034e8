// The difference between two catalogs. Working it out costs only as much as they differ.
#pragma once

#include "catalog/catalog.h"

namespace tideline::catalog {

/// One entry's versions. It is new if it has none before, and gone if it has none after.
template <class Changed>
struct Edit {
    const Changed& latest() const { return after != nullptr ? *after : *before; }

    const Changed* before;
    const Changed* after;
};

class Change {
public:
    Change(Catalog before, Catalog after);

    const Catalog& before() const { return before_; }
    const Catalog& after() const { return after_; }

    /// Of all entries, in the order of their ids.
    const std::vector<Edit<Entry>>& edits() const { return edits_; }
    /// Of objects, each after those that it depends on.
    const std::vector<Edit<Object>>& objects() const { return objects_; }
    /// Of the entries of one other type.
    template <class Changed>
    std::vector<Edit<Changed>> edits_of() const {
        std::vector<Edit<Changed>> found;
        for (const Edit<Entry>& edit : edits_) {
            if (std::holds_alternative<Changed>(edit.latest()))
                found.push_back({std::get_if<Changed>(edit.before), std::get_if<Changed>(edit.after)});
        }
        return found;
    }

    /// Whether the object has gone, and another has its name.
    bool replaces(const Edit<Object>& edit) const {
        return edit.after == nullptr && after_.entry(key_of(*edit.before)) != nullptr;
    }

    /// Makes the same change in `draft`, which was made from `before()` by someone else. Throws 40001 if the
    /// two have changed the same entry, or if one has changed what the other's entries need.
    Catalog merged_into(const Catalog& draft) const;

private:
    void check_independent(const Edit<Entry>& edit, const Catalog& draft) const;

    Catalog before_, after_;
    std::vector<Edit<Entry>> edits_;
    std::vector<Edit<Object>> objects_;
};

}  // namespace tideline::catalog
