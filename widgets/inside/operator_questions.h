// What can be asked about a dataflow's operators and edges.
#pragma once

#include "dataflow/stages.h"
#include "inside/question.h"
#include "time/span.h"

namespace tideline::widgets {

/// What came in, its state, what went out and what it dropped.
Question ask_about_stage(const Stages& stages, std::size_t place);
Question ask_about_edge(const Stage& from, const QString& to, const Span& span);
/// Its keys, with how many rows each has.
Question ask_about_index(const api::Object& index);

}  // namespace tideline::widgets
