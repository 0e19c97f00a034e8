// Read frontiers, as the workspace file keeps them. Each is saved before it moves, so that a restart finds it
// no earlier than anyone saw it.
#pragma once

#include "adapter/coordinator.h"

namespace tideline::adapter {

class SinceSaver {
public:
    explicit SinceSaver(const Coordinator& coordinator) : coordinator_(coordinator) {}

    /// How near to `wanted` the frontier may go now. The rest of the way is saved for a later call.
    Time allow(ObjectId id, Time wanted);
    bool has_wishes() const { return has_wishes_; }
    void forget(ObjectId id) { marks_.erase(id); }
    void forget_all() { marks_.clear(); }

    /// Adds the frontiers that the file has wrong, of these objects.
    void begin(const std::vector<ObjectId>& objects, storage::Changeset& changes);
    void finish(bool saved);

private:
    struct Mark {
        Time allowed = 0;
        Time wanted = 0;
        std::optional<Time> in_file{}, saving{};
    };

    const Coordinator& coordinator_;
    std::map<ObjectId, Mark> marks_;
    bool has_wishes_ = false;
};

}  // namespace tideline::adapter
