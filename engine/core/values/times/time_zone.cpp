#include "core/values/times/time_zone.h"

#include <filesystem>
#include <map>
#include <mutex>

#include "core/error.h"
#include "core/values/ascii.h"
#include "core/values/failures.h"
#include "core/values/times/datetime.h"
#include "core/values/times/local_zone.h"

namespace tideline {
namespace {

/// An abbreviation means one offset all year, even where a zone of the same name does not. Only MSK has had
/// another in recent times.
std::optional<Word> abbreviation_offset(std::string_view name) {
    static const std::map<std::string_view, double> hours{
        {"z", 0},     {"zulu", 0},  {"ut", 0},    {"utc", 0},    {"gmt", 0},    {"wet", 0},   {"bst", 1},
        {"cet", 1},   {"met", 1},   {"wat", 1},   {"cest", 2},   {"mest", 2},   {"eet", 2},   {"ist", 2},
        {"sast", 2},  {"eest", 3},  {"eat", 3},   {"msk", 3},    {"pkt", 5},    {"ict", 7},   {"awst", 8},
        {"hkt", 8},   {"sgt", 8},   {"jst", 9},   {"kst", 9},    {"acst", 9.5}, {"aest", 10}, {"acdt", 10.5},
        {"aedt", 11}, {"nzst", 12}, {"nzdt", 13}, {"ndt", -2.5}, {"adt", -3},   {"brt", -3},  {"nst", -3.5},
        {"ast", -4},  {"edt", -4},  {"est", -5},  {"cdt", -5},   {"cst", -6},   {"mdt", -6},  {"mst", -7},
        {"pdt", -7},  {"pst", -8},  {"akdt", -8}, {"akst", -9},  {"hst", -10}};
    const auto found = hours.find(name);
    if (found == hours.end()) return std::nullopt;
    return static_cast<Word>(found->second * kMicrosPerHour);
}

/// Zone names by their lower case. Only these reach Abseil, which would open any path it was given.
const std::map<std::string, std::string>& installed_zones() {
    static const auto zones = [] {
        const char* configured = std::getenv("TZDIR");
        const std::filesystem::path root = configured != nullptr ? configured : "/usr/share/zoneinfo";
        std::map<std::string, std::string> names;
        std::error_code missing;
        for (const auto& file : std::filesystem::recursive_directory_iterator(root, missing)) {
            const std::string name = file.path().lexically_relative(root);
            if (ascii::is_upper(name.front()) && file.is_regular_file(missing))
                names[ascii::lowered(name)] = name;
        }
        return names;
    }();
    return zones;
}

/// Letters, or anything in angle brackets.
std::string_view take_abbreviation(std::string_view& name) {
    if (!ascii::take(name, '<')) return ascii::take_while(name, ascii::is_letter);
    const std::string_view quoted = ascii::take_while(name, [](char c) { return c != '>'; });
    ascii::take(name, '>');
    return quoted;
}

Error unknown_zone(std::string_view name) {
    return Error(sqlstate::kInvalidParameterValue, "time zone \"{}\" not recognized", name);
}

std::optional<Word> posix_offset(std::string_view name) {
    take_abbreviation(name);
    const bool east = ascii::take_sign(name);
    const std::string_view hours = ascii::take_while(name, ascii::is_digit);
    const Word minutes =
        ascii::take(name, ':') ? ascii::saturating_value(ascii::take_while(name, ascii::is_digit)) : 0;
    if (hours.empty() || !name.empty() || ascii::saturating_value(hours) >= 24 * 7 || minutes >= 60)
        return std::nullopt;
    return (ascii::saturating_value(hours) * 60 + minutes) * kMicrosPerMinute * (east ? 1 : -1);
}

}  // namespace

std::optional<TimeZone> TimeZone::installed(const std::string& lowered_name) {
    const auto found = installed_zones().find(lowered_name);
    TimeZone zone;
    if (found == installed_zones().end() || !absl::LoadTimeZone(found->second, &zone.rules_.emplace()))
        return {};
    return zone;
}

std::optional<TimeZone> TimeZone::find(std::string_view name) {
    const std::string key = ascii::lowered(name);
    if (auto moscow = key == "msk" ? installed("europe/moscow") : std::nullopt) {
        moscow->abbreviation_ = "MSK";
        moscow->offset_ = *abbreviation_offset(key);
        moscow->is_abbreviation_ = true;
        return moscow;
    }
    if (const auto offset = abbreviation_offset(key)) return TimeZone(*offset);
    if (auto zone = installed(key)) return zone;
    if (const auto offset = posix_offset(key)) return TimeZone(*offset);
    return std::nullopt;
}

TimeZone TimeZone::named(std::string_view name) {
    // A column nearly always asks for the same zone again.
    static thread_local std::optional<std::pair<std::string, TimeZone>> last;
    if (!last || last->first != name) {
        const std::optional<TimeZone> zone = find(name);
        if (!zone) throw unknown_zone(name);
        last.emplace(name, *zone);
    }
    return last->second;
}

const TimeZone* TimeZone::of_setting(std::string_view name) {
    const std::string key = ascii::lowered(name);
    if (key == "utc" || key == "etc/utc") return nullptr;
    std::optional<TimeZone> zone = installed(key);
    if (!zone) {
        const auto offset = posix_offset(key);
        if (!offset) throw unknown_zone(name);
        zone.emplace(*offset).abbreviation_ = ascii::uppered(take_abbreviation(name));
    }
    static std::mutex mutex;
    static std::map<std::string, TimeZone> known;
    const std::scoped_lock lock(mutex);
    return &known.try_emplace(key, *zone).first->second;
}

const TimeZone& TimeZone::local() {
    static const TimeZone utc;
    return LocalZone::current() != nullptr ? *LocalZone::current() : utc;
}

std::string TimeZone::abbreviation_at(Word utc) const {
    return rules_ ? rules_->At(absl::FromUnixMicros(utc)).zone_abbr : abbreviation_;
}

Word TimeZone::to_wall_clock(Word utc) const {
    if (!is_finite_time(utc)) return utc;
    Word local = 0;
    if (__builtin_add_overflow(utc, offset_at(utc), &local)) throw_datetime_overflow("timestamp");
    return local;
}

Word TimeZone::from_wall_clock(Word local) const {
    return is_finite_time(local) ? checked_timestamp(Int128{local} - offset_at_local(local)) : local;
}

std::string TimeZone::spelling_of(std::string_view name) {
    const auto found = installed_zones().find(ascii::lowered(name));
    return found != installed_zones().end() ? found->second : ascii::uppered(name);
}

Word TimeZone::abbreviated_offset(absl::Time instant) const {
    const absl::TimeZone::CivilInfo then = rules_->At(instant);
    return then.zone_abbr == abbreviation_ ? then.offset * kMicrosPerSecond : offset_;
}

Word TimeZone::offset_at(Word utc) const {
    if (is_abbreviation_) return abbreviated_offset(absl::FromUnixMicros(utc));
    return rules_ ? rules_->At(absl::FromUnixMicros(utc)).offset * kMicrosPerSecond : offset_;
}

Word TimeZone::offset_at_local(Word local) const {
    if (!rules_) return offset_;
    const Word seconds = floor_divide(local, kMicrosPerSecond);
    const absl::TimeZone::TimeInfo instants = rules_->At(absl::CivilSecond(1970) + seconds);
    if (is_abbreviation_) return abbreviated_offset(instants.post);
    return (seconds - absl::ToUnixSeconds(std::max(instants.pre, instants.post))) * kMicrosPerSecond;
}

}  // namespace tideline
