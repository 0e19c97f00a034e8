#include "bridge/overview_queries.h"

#include <algorithm>

#include "tideline/tideline.h"

namespace tideline::widgets {
namespace {

template <class Item, class Key, class Member>
const Item* find_by(const std::vector<Item>& items, const Key& key, Member member) {
    const auto found = std::ranges::find(items, key, member);
    return found == items.end() ? nullptr : &*found;
}

}  // namespace

const api::Object* find_object(const api::Overview& overview, std::optional<api::Id> id) {
    return find_by(overview.objects, id, &api::Object::id);
}

const api::Declaration* find_declaration(const api::Overview& overview, std::optional<api::Id> id) {
    return find_by(overview.declarations, id, &api::Declaration::id);
}

const api::Object* find_subscription(const api::Overview& overview, api::Id session) {
    return session == 0 ? nullptr : find_by(overview.objects, session, &api::Object::session);
}

const api::Timeline* find_timeline(const api::Overview& overview, const std::string& name) {
    return find_by(overview.timelines, name, &api::Timeline::name);
}

bool has_unix_times(const api::Overview& overview, const std::string& timeline) {
    const api::Timeline* found = find_timeline(overview, timeline);
    return found == nullptr || found->unix_milliseconds;
}

bool follows_clock(const api::Overview& overview, const std::string& timeline) {
    const api::Timeline* found = find_timeline(overview, timeline);
    return found == nullptr || found->follows_clock;
}

bool is_dated(const api::Timeline& timeline) {
    return timeline.unix_milliseconds && !timeline.follows_clock;
}

std::set<api::Id> hidden_parts(const api::Overview& overview) {
    std::set<api::Id> parts;
    for (const api::Object& object : overview.objects) {
        if (object.event_time) parts.insert({object.event_time->late, object.event_time->watermarks});
    }
    parts.erase(0);
    for (const api::Object& object : overview.objects) {
        for (const api::Id input : object.dependencies) parts.erase(input);
    }
    for (const api::Object& object : overview.objects) {
        if (object.kind == api::ObjectKind::Subscription && !is_behind_clock(overview, object))
            parts.insert(object.id);
    }
    return parts;
}

std::set<api::Id> upstream_of(const api::Overview& overview, const std::vector<api::Id>& objects) {
    std::set<api::Id> found(objects.begin(), objects.end());
    for (std::size_t i = overview.objects.size(); i-- > 0;) {
        const api::Object& object = overview.objects[i];
        if (found.contains(object.id)) found.insert(object.dependencies.begin(), object.dependencies.end());
    }
    return found;
}

std::set<api::Id> lineage_of(const api::Overview& overview, api::Id object) {
    std::set<api::Id> found{object};
    for (const api::Object& reader : overview.objects) {
        if (std::ranges::any_of(reader.dependencies, [&](api::Id input) { return found.contains(input); }))
            found.insert(reader.id);
    }
    found.merge(upstream_of(overview, {object}));
    return found;
}

std::string use_working_cluster(const api::Overview& overview, const std::string& preferred) {
    const api::Cluster* chosen = nullptr;
    for (const api::Cluster& cluster : overview.clusters) {
        if (!cluster.replicas.empty() && (chosen == nullptr || cluster.name == preferred)) chosen = &cluster;
    }
    return "SET cluster = " + api::quote_literal(chosen != nullptr ? chosen->name : preferred);
}

bool is_lagging(const api::Frontiers& frontiers) {
    return frontiers.upper != api::kEndOfTime && frontiers.lag >= 2000;
}

bool is_behind_clock(const api::Overview& overview, const api::Object& object) {
    return object.frontiers && is_lagging(*object.frontiers) && follows_clock(overview, object.timeline);
}

bool is_in_trouble(const api::Object& object) {
    return object.status == "stalled" || object.status == "in error" || object.status == "failed";
}

bool is_halted(const api::Object& object) {
    return is_in_trouble(object) || object.status == "paused" || object.status == "held";
}

bool is_root(const api::Object& object) {
    return object.kind == api::ObjectKind::Source || object.kind == api::ObjectKind::Table;
}

const api::CheckRecord::Failure* failure_at(const api::CheckRecord& check, api::Time time) {
    const auto found = std::ranges::find_if(check.recent, [time](const api::CheckRecord::Failure& failure) {
        return failure.from <= time && time < failure.until;
    });
    return found == check.recent.end() ? nullptr : &*found;
}

const api::Object* find_pausing_check(const api::Overview& overview) {
    return find_by(overview.objects, true,
                   [](const api::Object& object) { return object.check && object.check->paused_at; });
}

std::uint64_t updates_between(const api::Frontiers& frontiers, api::Time from, api::Time to) {
    std::uint64_t updates = 0;
    for (auto at = std::ranges::lower_bound(frontiers.activity, from, {}, &api::Activity::time);
         at != frontiers.activity.end() && at->time < to; ++at)
        updates += at->updates;
    return updates;
}

}  // namespace tideline::widgets
