// The adapter's events as the public ones, which show none of the engine's types.
#pragma once

#include "adapter/database/database.h"
#include "tideline/results.h"

namespace tideline::api {

Failure translate_error(const Error& error, TransactionStatus status = TransactionStatus::Idle);
/// The result serves one statement.
std::function<void(adapter::Event)> translate_events(std::function<void(Event)> on_event);

}  // namespace tideline::api
