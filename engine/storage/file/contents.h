// What a workspace file holds, and what one transaction does to it.
#pragma once

#include <optional>

#include "core/batch.h"
#include "storage/clock.h"

namespace tideline::storage {

/// A statement to run when the workspace opens.
struct Definition {
    std::string sql;  ///< Empty for a part of a source, which the source's own statement makes.
    /// The rest is for objects, and is all that is known of one whose statement no longer runs.
    std::optional<ObjectId> id{}, owner{};
    std::string kind{}, schema{}, name{}, cluster{};
    std::string written{};  ///< The user's own text, if it differs and holds no secret.
    Word recursion_limit = 0;
    std::vector<ObjectId> inputs{};  ///< What its plan read, indexes included.
};

/// Where an object stands. In a change, a part that is absent stays as it was.
struct Bookmark {
    std::optional<Time> since{};
    std::optional<Time> upper{};            ///< Of one that does not share its timeline's.
    std::optional<std::string> position{};  ///< Whatever else its kind needs in order to go on.
};

struct SavedObject {
    Bookmark bookmark;
    std::vector<Delta> deltas;  ///< In time order. Those up to `since` add up to the snapshot.
};

struct Contents {
    std::optional<ClockState> clock;  ///< Nothing in a new file.
    std::vector<Definition> definitions;
    std::map<ObjectId, SavedObject> objects;
};

using Updates = std::vector<std::pair<ObjectId, Delta>>;

/// Its members take effect in this order.
struct Changeset {
    void add(Changeset later);

    std::vector<ObjectId> cleared{};
    Updates updates{};
    std::vector<std::pair<ObjectId, Bookmark>> bookmarks{};
    /// Each replaces all updates at or before its time, which must not be after `since`.
    Updates snapshots{};
    std::vector<ObjectId> removed{};
    std::optional<std::vector<Definition>> definitions{};  ///< All of them.
    std::optional<ClockState> clock{};
};

inline void Changeset::add(Changeset later) {
    std::ranges::move(later.cleared, std::back_inserter(cleared));
    std::ranges::move(later.updates, std::back_inserter(updates));
    std::ranges::move(later.snapshots, std::back_inserter(snapshots));
    std::ranges::move(later.bookmarks, std::back_inserter(bookmarks));
    std::ranges::move(later.removed, std::back_inserter(removed));
    if (later.definitions) definitions = std::move(later.definitions);
    if (later.clock) clock = later.clock;
}

}  // namespace tideline::storage
