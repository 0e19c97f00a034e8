// How far a file or Kafka sink has got, as its bookmark keeps that.
#pragma once

#include "adapter/coordinator/sinks/backlog.h"

namespace tideline::adapter {

struct Ledger {
    Time origin = 0;    ///< The snapshot's time.
    Time written = 0;   ///< All changes before this have been.
    Time promised = 0;  ///< Those from there to here are the batch that is being written.
    Time seam = 0;      ///< Where the sink's present plan took over, if it ever had another.
    std::optional<std::string> position{};  ///< The writer's, at `written`. Nothing until it has opened.
    /// Of the sink's plan. If its definition has a later one, the seam was never saved.
    Word revision = 0;
};

std::string encode_ledger(const Ledger& ledger, const Backlog::Carryover& carryover);
/// Throws if it is damaged.
std::pair<Ledger, Backlog::Carryover> decode_ledger(std::string_view saved);

}  // namespace tideline::adapter
