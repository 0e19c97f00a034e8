// The engine's causes and verdicts, in plain sentences.
#pragma once

#include "parts/callout.h"
#include "tideline/overview.h"

namespace tideline::widgets {

/// Why it is behind; nothing unless it is, by more than work ordinarily takes.
std::optional<Explanation> explain_stall(const api::Overview& overview, const api::Object& object);
/// Why a running query has no answer yet.
Explanation explain_wait(const api::Overview& overview, const api::Query& query);
/// Why it has failed, if it has, then its comments and its definition.
std::vector<Explanation> explain_declaration(const api::Declaration& declaration);
/// All that applies of: its trouble, why it is behind, its failures, its open windows and late rows, its
/// comments, why it has its badge, and who holds its history.
std::vector<Explanation> explain_object(const api::Overview& overview, const api::Object& object);

}  // namespace tideline::widgets
