#include "adapter/coordinator/replicas.h"

namespace tideline::adapter {

void Replicas::start(const catalog::Change& change) {
    for (const auto& [before, after] : change.edits_of<catalog::Replica>()) {
        if (after == nullptr || (before != nullptr && before->sizing == after->sizing)) continue;
        const ObjectId id = allocate_id_();
        controller_.add_replica({id, change.after().find<catalog::Cluster>(after->cluster)->id,
                                 after->cluster + "." + after->name, after->sizing.workers(),
                                 after->sizing.memory_limit.value_or(default_memory_limit_)});
        if (before != nullptr) controller_.hand_over(running_.at(before->id), id);
        running_[after->id] = id;
    }
}

void Replicas::stop(const catalog::Change& change) {
    for (const auto& [before, after] : change.edits_of<catalog::Replica>()) {
        if (after == nullptr) controller_.drop_replica(running_.extract(before->id).mapped());
    }
    for (const auto& [before, after] : change.edits_of<catalog::Cluster>()) {
        if (after == nullptr)
            controller_.abandon(
                before->id, Error(sqlstate::kUndefinedObject, "cluster \"{}\" was dropped", before->name));
    }
}

const compute::Replica* Replicas::find(const catalog::Replica& replica) const {
    const auto found = running_.find(replica.id);
    return found != running_.end() ? &controller_.replica(found->second) : nullptr;
}

}  // namespace tideline::adapter
