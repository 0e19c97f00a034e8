// The engine's own state, for the window and for SQL.
//
// A built-in relation is an ordinary stored collection on the introspection timeline. It is brought
// up to date before a read, and ten times a second while a dataflow follows it.
#pragma once

#include "adapter/coordinator.h"
#include "adapter/introspection/query_log.h"

namespace tideline::adapter {

struct BuiltinRelation {
    catalog::Name name;
    Schema columns;
    std::function<std::vector<Row>(Coordinator&)> rows;
};

/// Those of schema `tideline`.
std::vector<BuiltinRelation> tideline_relations();

class Introspection {
public:
    explicit Introspection(Coordinator& coordinator);

    /// Brings the built-in relations among these objects up to date.
    void refresh(const std::set<ObjectId>& objects);
    /// Starts refreshing periodically, if something now reads a built-in relation.
    void keep_fresh();

    QueryLog queries;
    std::optional<std::pair<Time, Time>> last_step;
    /// When each subscription changed, since it has no trace to say so.
    std::map<ObjectId, const std::deque<Trace::Change>*> sent_changes;

private:
    struct Relation {
        BuiltinRelation definition;
        std::map<Row, Diff> stored;
    };

    std::set<ObjectId> followed() const;

    Coordinator& coordinator_;
    std::map<ObjectId, Relation> relations_;
    bool is_ticking_ = false;
};

/// The error of a source or sink whose status is "held".
inline constexpr std::string_view kHeldMessage =
    "it touches nothing outside until you agree to that, with CALL tideline.trust()";

/// What the user should know of the workspace as a whole. Each keeps its words for as long as it holds.
std::vector<std::string> warnings_of(const Coordinator& coordinator);
/// An error for want of memory gets a detail that says what has the most. Any other stays as it is.
Error name_memory_holders(const Coordinator& coordinator, Error error);

api::Overview take_overview(Coordinator& coordinator);
api::Object describe_object(Coordinator& coordinator, const catalog::Object& object);
/// The status, and the error if there is one.
std::pair<std::string, std::string> status_of(const Coordinator& coordinator, const catalog::Object& object);
std::string replica_status(const Coordinator& coordinator, const Cluster::Replica& replica);
/// Of an object or a dataflow, which may have been dropped.
std::string name_of(const Coordinator& coordinator, ObjectId id);
api::Timeline describe_timeline(Coordinator& coordinator, const std::string& name);
/// The root cause of a write frontier standing where it does; nothing if that is only the passing of time.
std::optional<api::Cause> root_cause(const Coordinator& coordinator, ObjectId id);
/// The cause as a phrase, such as "ticks, which is paused".
std::string waiting_on(const Coordinator& coordinator, const api::Cause& cause);
std::vector<api::Activity> activity_of(const std::deque<Trace::Change>& changes);
/// For a subscription or sink, which has no trace and remembers only its `recent` changes.
void note_activity(std::deque<Trace::Change>& recent, const Delta& delta);
/// The nearest complete time, other than `from`, at which one of them changed.
std::optional<Time> find_change(const Coordinator& coordinator, const std::vector<api::Id>& objects,
                                Time from, bool later);
std::vector<api::Id> public_ids(const std::vector<ObjectId>& ids);
/// All but the holds. `id` is an object's, or a subscription's.
api::Frontiers describe_frontiers(Coordinator& coordinator, ObjectId id, const std::string& timeline,
                                  Time since, Time upper, const std::deque<Trace::Change>& changes);

inline Value text_or_null(const std::string& text) {
    return text.empty() ? Value() : Value(text);
}

}  // namespace tideline::adapter
