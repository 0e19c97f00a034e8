// Entries as the statements that make them again.
#pragma once

#include "catalog/entry.h"

namespace tideline::catalog {

/// Whether each run makes it for itself, as it does a source's own timeline.
bool is_built_in(const Entry& entry);
bool is_temporary(const Entry& entry);
/// Whether it is neither.
bool is_saved(const Entry& entry);
/// What is saved for an entry. A cluster's statement leaves out its replicas, which are entries of their own.
Definition definition_of(const Entry& entry);
/// An enum's `layout`.
std::string saved_ranks(const std::vector<NamedType::Label>& labels);

/// The statement for the cluster with this many replicas of its usual size.
std::string cluster_statement(const Cluster& cluster, std::size_t replicas);

}  // namespace tideline::catalog
