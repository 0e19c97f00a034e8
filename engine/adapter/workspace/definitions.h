// The catalog as statements that make it again. SQL keeps its meaning from one release to the next, so it is
// the form in which definitions are saved.
#pragma once

#include "adapter/coordinator.h"

namespace tideline::adapter {

storage::Definition definition_of(const catalog::Object& object);
/// In an order in which they can run, and without what has not been committed.
std::vector<storage::Definition> all_definitions(const Coordinator& coordinator);

std::string schema_definition(const std::string& name);
std::string timeline_definition(const std::string& name);
std::string cluster_definition(const std::string& name, const Sizing& sizing, std::size_t replicas);
std::string replica_definition(const std::string& cluster, const Cluster::Replica& replica);
/// They make the cluster, and then each replica as it is.
std::vector<std::string> cluster_statements(const std::string& name, const Cluster& cluster);

/// What a source or sink would touch, if it is being held back from that; null for anything else.
const std::string* held_reach(const Coordinator& coordinator, ObjectId id);

/// The text of an object with secrets may hold them, so it is kept beside them, under this key.
std::optional<std::string> written_text_key(const Coordinator& coordinator, ObjectId id);
/// Runs it at once, and returns the objects made. If it throws, there are none.
std::vector<ObjectId> define_again(Coordinator& coordinator, const storage::Definition& definition);

/// Quoted where it has to be, and with its schema unless that is the default.
std::string sql_name(const catalog::Name& name);

}  // namespace tideline::adapter
