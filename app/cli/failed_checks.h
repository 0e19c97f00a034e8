#pragma once

#include "inbox.h"

namespace tideline::cli {

/// Says which checks have failed, each with a few of the rows that it first failed with. Returns an exit
/// status.
int report_failed_checks(api::Engine& engine, Inbox& inbox);

}  // namespace tideline::cli
