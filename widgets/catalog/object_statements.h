// The statements behind the catalog's menu.
#pragma once

#include "bridge/overview_queries.h"

namespace tideline::widgets {

/// Empty for an object that has no plan of its own.
std::string explain_statement(const api::Object& object);
std::string rename_statement(const api::Object& object, const QString& name);
std::string drop_statement(const api::Overview& overview, const api::Object& object);
/// All that would go with it, each after what it reads.
std::vector<const api::Object*> dependents_of(const api::Overview& overview, const api::Object& object);
/// A subscription with a row for each of its columns: how many values there are, and what range they have.
std::string profile_statement(const api::Object& object);

}  // namespace tideline::widgets
