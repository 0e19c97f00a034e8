// Runs a reader through an envelope: commits, positions, pacing, bad records, retries and status.
#pragma once

#include "connectors/envelopes/envelope.h"
#include "connectors/records/record_reader.h"

namespace tideline::connectors {

struct RecordPolicy {
    bool skips_errors = false;
    catalog::Pace pace{};
    /// Its rows must never be retracted, and it must say where each came from.
    bool has_event_time = false;
};

std::unique_ptr<Source> make_record_source(std::unique_ptr<RecordReader> reader,
                                           std::unique_ptr<Envelope> envelope, RecordPolicy policy);

}  // namespace tideline::connectors
