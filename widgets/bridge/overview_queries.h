// Questions about an overview. Pointers in the answers point into it.
#pragma once

#include <set>

#include "tideline/overview.h"

namespace tideline::widgets {

const api::Object* find_object(const api::Overview& overview, std::optional<api::Id> id);
const api::Declaration* find_declaration(const api::Overview& overview, std::optional<api::Id> id);
const api::Object* find_subscription(const api::Overview& overview, api::Id session);
const api::Timeline* find_timeline(const api::Overview& overview, const std::string& name);
/// Whether a timeline's times are Unix milliseconds, as they are unless the overview says otherwise.
bool has_unix_times(const api::Overview& overview, const std::string& timeline);
/// Whether the clock moves a timeline, as it does unless the overview says otherwise.
bool follows_clock(const api::Overview& overview, const std::string& timeline);
/// Whether its times are its data's own dates, as with TIMESTAMP BY.
bool is_dated(const api::Timeline& timeline);

/// The relations that hold another's late rows or watermark, if nothing reads them, and the subscriptions
/// that are keeping up. Panels show each of these on the object that it belongs to, and leave it out.
std::set<api::Id> hidden_parts(const api::Overview& overview);

/// These, and all that they read at any depth.
std::set<api::Id> upstream_of(const api::Overview& overview, const std::vector<api::Id>& objects);
/// The object, all that it reads and all that reads it.
std::set<api::Id> lineage_of(const api::Overview& overview, api::Id object);

/// Chooses `preferred` if it has a replica, or else any cluster that does. All give the same answers.
std::string use_working_cluster(const api::Overview& overview, const std::string& preferred);

/// Whether the lag is more than the ordinary passing of time explains.
bool is_lagging(const api::Frontiers& frontiers);
/// Likewise, where the lag is one of real time.
bool is_behind_clock(const api::Overview& overview, const api::Object& object);
bool is_in_trouble(const api::Object& object);
/// In trouble, or paused.
bool is_halted(const api::Object& object);
/// A source or a table.
bool is_root(const api::Object& object);
/// Null if it held at that time, or that failure is no longer listed.
const api::CheckRecord::Failure* failure_at(const api::CheckRecord& check, api::Time time);
/// The check for whose failure the clock stands still, if there is one.
const api::Object* find_pausing_check(const api::Overview& overview);
/// The updates in `[from, to)`.
std::uint64_t updates_between(const api::Frontiers& frontiers, api::Time from, api::Time to);

}  // namespace tideline::widgets
