// The engine's own state, for the window and for SQL. All of this only looks.
#pragma once

#include "adapter/coordinator/causes.h"
#include "adapter/ddl/restore.h"
#include "adapter/introspection/query_log.h"

namespace tideline::adapter {

/// Those of the schemas `tideline`, `pg_catalog` and `information_schema`. The log must outlive them.
std::vector<BuiltinRelation> builtin_relations(const QueryLog& queries);

/// What the user should know of the workspace as a whole. Each keeps its words for as long as it holds.
std::vector<std::string> warnings_of(const Coordinator& coordinator);
/// The value of one that ALTER SYSTEM sets. Nothing if there is no such setting.
std::optional<std::string> system_setting(const Coordinator& coordinator, std::string_view name);

/// All but the loads, which sessions know of.
api::Overview take_overview(const Coordinator& coordinator, const QueryLog& queries);
api::Object describe_object(const Coordinator& coordinator, const catalog::Object& object);
/// Fills in its watermark, its windows and its replay.
void describe_event_time(const Coordinator& coordinator, const catalog::Object& object,
                         api::Object& described);
/// The status, and the error if there is one. The object may be one that a transaction has yet to commit.
std::pair<std::string, std::string> status_of(const Coordinator& coordinator, const catalog::Object& object);
std::string replica_status(const Coordinator& coordinator, const catalog::Replica& replica);
api::Timeline describe_timeline(const Coordinator& coordinator, const catalog::Catalog& catalog,
                                const std::string& name);
/// All but the holds. `id` is an object's, or a subscription's.
api::Frontiers describe_frontiers(const Coordinator& coordinator, ObjectId id, const std::string& timeline,
                                  Time since, Time upper, const std::deque<Trace::Change>& changes);
std::vector<api::Activity> activity_of(const std::deque<Trace::Change>& changes);
/// The nearest complete time, other than `from`, at which one of them changed.
std::optional<Time> find_change(const Coordinator& coordinator, const std::vector<api::Id>& objects,
                                Time from, bool later);
std::vector<api::Id> public_ids(const std::vector<ObjectId>& ids);

inline Value text_or_null(const std::string& text) {
    return text.empty() ? Value() : Value(text);
}

/// NULL for a frontier that has ended.
inline Value time_value(Time time) {
    return time == kEndOfTime ? Value() : Value(static_cast<Word>(time));
}

}  // namespace tideline::adapter
