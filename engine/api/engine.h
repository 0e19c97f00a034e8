#pragma once

#include "adapter/database/database.h"
#include "tideline/tideline.h"

namespace tideline::api {

/// Throws OpenError.
std::unique_ptr<Engine> open_workspace(adapter::Persistence persistence);

adapter::Database& database_of(Engine& engine);

}  // namespace tideline::api
