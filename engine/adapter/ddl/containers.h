// The entries that are not objects: schemas, timelines, clusters, replicas and settings.
#pragma once

#include "adapter/ddl/draft.h"

namespace tideline::adapter {

/// The entry that a saved definition describes. Throws if that is damaged.
catalog::Entry plan_container(const catalog::Definition& definition);

}  // namespace tideline::adapter
