// Entries as the statements that make them again.
#pragma once

#include "catalog/entry.h"

namespace tideline::catalog {

/// False for what each run makes for itself: the built-in entries, and a source's own timeline.
bool is_saved(const Entry& entry);
/// What is saved for an entry. A cluster's statement leaves out its replicas, which are entries of their own.
Definition definition_of(const Entry& entry);

/// The statement for the cluster with this many replicas of its usual size.
std::string cluster_statement(const Cluster& cluster, std::size_t replicas);

}  // namespace tideline::catalog
