// Keeps the controller's replicas in step with the catalog's.
#pragma once

#include "catalog/change.h"
#include "compute/controller.h"

namespace tideline::adapter {

class Replicas {
public:
    Replicas(compute::Controller& controller, std::size_t default_memory_limit,
             std::function<ObjectId()> allocate_id)
        : controller_(controller),
          default_memory_limit_(default_memory_limit),
          allocate_id_(std::move(allocate_id)) {}

    /// Starts those that are new. One that is resized is replaced, and goes on until the new one is ready.
    void start(const catalog::Change& change);
    /// Stops those that have gone, and fails whatever is left on a cluster that has.
    void stop(const catalog::Change& change);

    /// Null for one that has not been committed.
    const compute::Replica* find(const catalog::Replica& replica) const;

private:
    compute::Controller& controller_;
    std::size_t default_memory_limit_;
    std::function<ObjectId()> allocate_id_;
    std::map<ObjectId, ObjectId> running_;  ///< The controller's id, by the entry's.
};

}  // namespace tideline::adapter
