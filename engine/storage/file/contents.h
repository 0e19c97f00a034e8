// What a workspace file holds, and what one transaction does to it.
#pragma once

#include <optional>

#include "core/rows/batch.h"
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
    /// The workspace in which a source or sink was created, which owns what it has made outside. It is empty
    /// if that was not recorded, and absent from a definition that is new.
    std::optional<std::string> maker{};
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

/// Tells a workspace from its copies.
struct Identity {
    bool operator==(const Identity&) const = default;

    std::string id;           ///< Empty in a file that has yet to be given one.
    std::uint64_t birth = 0;  ///< Of the file that was given it.
};

struct Contents {
    Identity identity;
    std::optional<ClockState> clock;  ///< Nothing in a new file.
    std::vector<Definition> definitions;
    std::map<ObjectId, SavedObject> objects;
};

using Updates = std::vector<std::pair<ObjectId, Delta>>;

/// Its members take effect in this order.
struct Changeset {
    void add(Changeset later);
    /// Whether it only records that time has passed, so that a copy of the file is whole without it.
    bool is_upkeep() const {
        return !moves_a_connector && cleared.empty() && updates.empty() && snapshots.empty() &&
               removed.empty() && !definitions && !identity;
    }

    std::vector<ObjectId> cleared{};
    Updates updates{};
    std::vector<std::pair<ObjectId, Bookmark>> bookmarks{};
    /// Each replaces all updates at or before its time, which must not be after `since`.
    Updates snapshots{};
    std::vector<ObjectId> removed{};
    std::optional<std::vector<Definition>> definitions{};  ///< All of them.
    std::optional<ClockState> clock{};
    std::optional<Identity> identity{};
    bool moves_a_connector = false;  ///< A bookmark has a source or sink at another place in its data.
};

inline void Changeset::add(Changeset later) {
    std::ranges::move(later.cleared, std::back_inserter(cleared));
    std::ranges::move(later.updates, std::back_inserter(updates));
    std::ranges::move(later.snapshots, std::back_inserter(snapshots));
    std::ranges::move(later.bookmarks, std::back_inserter(bookmarks));
    std::ranges::move(later.removed, std::back_inserter(removed));
    if (later.definitions) definitions = std::move(later.definitions);
    if (later.clock) clock = later.clock;
    if (later.identity) identity = std::move(later.identity);
    moves_a_connector |= later.moves_a_connector;
}

}  // namespace tideline::storage
