// All that a catalog holds: objects, what they are put in, and the system's settings.
#pragma once

#include "catalog/object.h"

namespace tideline::catalog {

/// Saved entries keep their ids, so those up to here are left for what this version and later ones build in.
inline constexpr ObjectId kLastBuiltinId{1000};

/// A schema. As in PostgreSQL's own catalog, that word is left to mean a list of columns.
struct Namespace {
    static constexpr std::string_view kKind = "schema";

    ObjectId id{};
    std::string name;
    Comments comments{};
};

struct Timeline {
    static constexpr std::string_view kKind = "timeline";

    ObjectId id{};
    std::string name;
};

/// Each has twice the workers of the one before.
inline constexpr std::array<std::string_view, 3> kReplicaSizes{"small", "medium", "large"};

struct Sizing {
    std::size_t workers() const { return std::size_t{1} << size; }
    std::string size_name() const { return std::string(kReplicaSizes.at(size)); }
    bool operator==(const Sizing&) const = default;

    std::size_t size = 0;  ///< Among kReplicaSizes.
    std::optional<std::size_t> memory_limit;
};

struct Cluster {
    static constexpr std::string_view kKind = "cluster";

    ObjectId id{};
    std::string name;
    Sizing sizing{};  ///< For replicas that do not say.
};

struct Replica {
    static constexpr std::string_view kKind = "cluster replica";

    ObjectId id{};
    std::string name;
    std::string cluster;
    Sizing sizing{};
};

/// A budget that ALTER SYSTEM has set.
struct Setting {
    static constexpr std::string_view kKind = "setting";
    static constexpr std::string_view kHistoryBudget = "history_budget";
    static constexpr std::string_view kMemoryBudget = "memory_budget";

    ObjectId id{};
    std::string name;
    std::size_t bytes = 0;
};

using Entry = std::variant<Object, Namespace, Timeline, Cluster, Replica, Setting>;

inline ObjectId id_of(const Entry& entry) {
    return std::visit([](const auto& each) { return each.id; }, entry);
}

}  // namespace tideline::catalog
