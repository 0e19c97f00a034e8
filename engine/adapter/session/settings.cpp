#include "adapter/session/settings.h"

#include <absl/strings/numbers.h>

#include <cmath>

#include "adapter/options.h"
#include "core/spelling.h"
#include "core/values/ascii.h"
#include "core/values/text_form.h"
#include "core/values/times/time_zone.h"

namespace tideline::adapter {
namespace {

struct Setting {
    std::string initial;
    /// Gives the value in its usual spelling, or throws.
    std::function<std::string(const std::string&)> accept;
    bool has_effect = true;
};

constexpr std::array kUtcNames{"utc", "etc/utc", "gmt", "z", "+00:00"};

/// Accepts only spellings of the one value that Tideline has.
Setting fixed(const std::string& value, std::vector<std::string> synonyms = {},
              const std::string& hint = {}) {
    synonyms.push_back(ascii::lowered(value));
    return {value, [=](const std::string& given) {
                if (std::ranges::count(synonyms, ascii::lowered(given)) > 0) return value;
                throw Error(sqlstate::kFeatureNotSupported, "only {} is supported", quote_literal(value))
                    .with_hint(hint);
            }};
}

Setting any_text(std::string initial) {
    return {std::move(initial), [](const std::string& given) { return given; }};
}

std::string accept_switch(const std::string& given) {
    return parse_value(TypeId::Boolean, given).word() != 0 ? "on" : "off";
}

std::string accept_positive(const std::string& given) {
    const Word number = parse_value(TypeId::Integer, given).word();
    if (number <= 0) throw Error(sqlstate::kInvalidParameterValue, "it must be positive");
    return std::to_string(number);
}

std::string accept_duration(const std::string& given) {
    const auto count = parse_duration(given).count();
    if (count == 0) return "0";
    return count % 1000 == 0 ? fmt::format("{}s", count / 1000) : fmt::format("{}ms", count);
}

std::string accept_isolation(const std::string& given) {
    std::string level = ascii::lowered(given);
    if (level == "serializable") return level;
    // The weaker levels allow anything that the strongest does.
    constexpr std::array kServed{"strict serializable", "repeatable read", "read committed",
                                 "read uncommitted"};
    if (std::ranges::count(kServed, level) > 0) return kServed.front();
    throw Error(sqlstate::kInvalidParameterValue, "it must be 'strict serializable' or 'serializable'");
}

std::string accept_message_level(const std::string& given) {
    std::string level = ascii::lowered(given);
    constexpr std::array kLevels{"debug", "debug1", "debug2", "debug3",  "debug4", "debug5",
                                 "log",   "info",   "notice", "warning", "error"};
    if (std::ranges::count(kLevels, level) > 0) return level;
    throw Error(sqlstate::kInvalidParameterValue, "it must be a level, such as 'notice' or 'error'");
}

/// A number counts hours east of Greenwich, where a POSIX name counts them west.
std::string accept_time_zone(const std::string& given) {
    if (double hours = 0; absl::SimpleAtod(given, &hours) && std::abs(hours) < 24) {
        const auto minutes = std::lround(std::abs(hours) * 60);
        return minutes == 0
                   ? "UTC"
                   : fmt::format("UTC{}{:02}:{:02}", hours < 0 ? '+' : '-', minutes / 60, minutes % 60);
    }
    TimeZone::of_setting(given);
    return TimeZone::spelling_of(given);
}

std::vector<std::string> schemas_listed(std::string_view path) {
    std::vector<std::string> schemas;
    bool is_quoted = false;
    bool starts_name = true;
    for (std::size_t i = 0; i < path.size(); ++i) {
        const char c = path[i];
        if (!is_quoted && (c == ',' || c == ' ')) {
            starts_name |= c == ',';
            continue;
        }
        if (std::exchange(starts_name, false)) schemas.emplace_back();
        if (c != '"') {
            schemas.back() += is_quoted ? std::string(1, c) : ascii::lowered(path.substr(i, 1));
        } else if (is_quoted && path.substr(i + 1).starts_with('"')) {
            schemas.back() += path[++i];
        } else {
            is_quoted = !is_quoted;
        }
    }
    if (is_quoted) throw Error(sqlstate::kInvalidParameterValue, "list syntax is invalid");
    // No schema has the name of the user, who is not told apart from others.
    std::erase_if(schemas, [](const std::string& name) { return name.empty() || name == "$user"; });
    return schemas;
}

std::string accept_search_path(const std::string& given) {
    schemas_listed(given);
    return given;
}

/// Those that tune PostgreSQL's planner, storage, logs or connections, each with its usual value.
constexpr auto kWithoutEffect = std::to_array<std::pair<const char*, const char*>>({
    {"client_connection_check_interval", "0"},
    {"constraint_exclusion", "partition"},
    {"cursor_tuple_fraction", "0.1"},
    {"deadlock_timeout", "1s"},
    {"default_statistics_target", "100"},
    {"default_table_access_method", "heap"},
    {"default_tablespace", ""},
    {"default_text_search_config", "pg_catalog.english"},
    {"default_toast_compression", "pglz"},
    {"effective_cache_size", "4GB"},
    {"enable_bitmapscan", "on"},
    {"enable_hashjoin", "on"},
    {"enable_indexscan", "on"},
    {"enable_mergejoin", "on"},
    {"enable_nestloop", "on"},
    {"enable_seqscan", "on"},
    {"enable_sort", "on"},
    {"idle_in_transaction_session_timeout", "0"},
    {"idle_session_timeout", "0"},
    {"lc_messages", "C"},
    {"log_min_duration_statement", "-1"},
    {"log_statement", "none"},
    {"maintenance_work_mem", "64MB"},
    {"max_parallel_workers_per_gather", "2"},
    {"password_encryption", "scram-sha-256"},
    {"plan_cache_mode", "auto"},
    {"random_page_cost", "4"},
    {"role", "none"},
    {"session_authorization", "tideline"},
    {"synchronous_commit", "on"},
    {"tcp_keepalives_count", "0"},
    {"tcp_keepalives_idle", "0"},
    {"tcp_keepalives_interval", "0"},
    {"tcp_user_timeout", "0"},
    {"temp_buffers", "8MB"},
    {"transaction_timeout", "0"},
    {"work_mem", "4MB"},
});

const std::map<std::string, Setting>& known_settings() {
    static const auto known = [] {
        std::map<std::string, Setting> all{
            {"application_name", any_text("")},
            {"bytea_output", fixed("hex")},
            {"check_function_bodies", {"on", accept_switch}},
            {"client_encoding",
             fixed("UTF8", {"utf-8", "'utf-8'", "unicode", "sql_ascii"},
                   "Make a dump with pg_dump --encoding=UTF8, or convert one with iconv.")},
            {"client_min_messages", {"notice", accept_message_level}},
            {"cluster", any_text("main")},
            {"datestyle", fixed("ISO, MDY", {"iso", "iso,mdy"})},
            {"default_transaction_read_only", {"off", accept_switch}},
            {"default_with_oids", fixed("off", {"false"})},
            {"enable_materialized_views", {"on", accept_switch}},
            {"extra_float_digits", {"1", accept_positive}},
            {"integer_datetimes", fixed("on")},
            {"intervalstyle", fixed("postgres")},
            {"lc_collate", fixed("C")},
            {"lc_ctype", fixed("C.UTF-8")},
            {"lock_timeout", {"0", accept_duration}},
            {"max_identifier_length", fixed("63")},
            {"max_index_keys", fixed("32")},
            {"max_recursive_iterations",
             {std::to_string(sql::OptimizerSettings{}.max_recursive_iterations), accept_positive}},
            {"search_path", {R"("$user", public)", accept_search_path}},
            {"server_encoding", fixed("UTF8")},
            {"server_version", fixed("15.0")},
            {"server_version_num", fixed("150000")},
            {"session_replication_role", fixed("origin")},
            {"standard_conforming_strings", fixed("on", {"true"})},
            {"statement_timeout", {"0", accept_duration}},
            {"timezone", {"UTC", accept_time_zone}},
            {"transaction_isolation", {"strict serializable", accept_isolation}},
            {"transaction_read_only", {"off", accept_switch}},
            {"xmloption", any_text("content")},
        };
        // Each of these holds either way, since there is nothing here for it to switch.
        for (const char* name : {"default_transaction_deferrable", "jit", "transaction_deferrable"})
            all[name] = {"off", accept_switch};
        for (const char* name : {"escape_string_warning", "row_security", "synchronize_seqscans"})
            all[name] = {"on", accept_switch};
        for (const auto& [name, initial] : kWithoutEffect) (all[name] = any_text(initial)).has_effect = false;
        for (const std::string_view rewrite : sql::kRewriteSettings)
            all[std::string(rewrite)] = {"on", accept_switch};
        return all;
    }();
    return known;
}

std::string usual_name(const std::string& name) {
    const std::string lower = ascii::lowered(name);
    return lower == "default_transaction_isolation" ? "transaction_isolation" : lower;
}

/// A name with a dot is the application's own.
const Setting& find_setting(const std::string& key) {
    static const Setting custom = any_text("");
    const auto setting = known_settings().find(key);
    if (setting != known_settings().end()) return setting->second;
    if (key.find('.') != std::string::npos) return custom;
    std::vector<std::string> names;
    for (const auto& known : known_settings()) names.push_back(known.first);
    throw Error(sqlstate::kUndefinedObject, "unrecognized configuration parameter \"{}\"", key)
        .with_hint(suggest_near_misses(key, names));
}

}  // namespace

void Settings::set(const std::string& name, const std::optional<std::string>& value) {
    if (name == "all" && !value) {
        changed_ = defaults_;
        return;
    }
    const std::string key = usual_name(name);
    const Setting& setting = find_setting(key);
    Values values = changed_ ? *changed_ : Values();
    try {
        values[key] = defaults_ && defaults_->contains(key) ? defaults_->at(key) : setting.initial;
        if (value) values[key] = setting.accept(*value);
        // A client that asks for PostgreSQL's strongest level expects to read its own writes.
        if (value && ascii::lowered(name) == "default_transaction_isolation") values[key] = setting.initial;
    } catch (const Error& error) {
        throw Error(
            error.state == sqlstate::kFeatureNotSupported ? error.state : sqlstate::kInvalidParameterValue,
            R"(invalid value for parameter "{}": "{}": {})", name, *value, error.message)
            .with_hint(error.hint);
    }
    changed_ = std::make_shared<const Values>(std::move(values));
}

const std::string* Settings::changed(const std::string& key) const {
    if (!changed_) return nullptr;
    const auto found = changed_->find(key);
    return found == changed_->end() ? nullptr : &found->second;
}

std::string Settings::get(const std::string& name) const {
    const std::string key = usual_name(name);
    if (const std::string* value = changed(key)) return *value;
    if (key == "transaction_read_only") return get("default_transaction_read_only");
    const Setting& setting = find_setting(key);
    if (known_settings().contains(key)) return setting.initial;
    throw Error(sqlstate::kUndefinedObject, "unrecognized configuration parameter \"{}\"", name);
}

Settings::Values Settings::all() const {
    Values values = changed_ ? *changed_ : Values();
    for (const auto& [name, setting] : known_settings()) values.emplace(name, get(name));
    return values;
}

Settings::Values Settings::reported() const {
    Values values;
    for (const char* name : {"application_name", "client_encoding", "DateStyle",
                             "default_transaction_read_only", "integer_datetimes", "IntervalStyle",
                             "server_encoding", "server_version", "standard_conforming_strings", "TimeZone"})
        values[name] = get(name);
    return values;
}

bool Settings::is_without_effect(const std::string& name) const {
    const auto setting = known_settings().find(usual_name(name));
    return setting != known_settings().end() && !setting->second.has_effect &&
           get(name) != setting->second.initial;
}

std::chrono::milliseconds Settings::statement_timeout() const {
    const std::string* limit = changed("statement_timeout");
    return limit == nullptr ? std::chrono::milliseconds(0) : parse_duration(*limit);
}

sql::OptimizerSettings Settings::optimizer() const {
    sql::OptimizerSettings settings;
    if (!changed_) return settings;
    for (const auto& [name, value] : *changed_) {
        const auto* rewrite = std::ranges::find(sql::kRewriteSettings, name);
        if (rewrite != sql::kRewriteSettings.end())
            settings.disabled[rewrite - sql::kRewriteSettings.begin()] = value == "off";
        if (name == "max_recursive_iterations") settings.max_recursive_iterations = std::stoll(value);
    }
    return settings;
}

const TimeZone* Settings::time_zone() const {
    const std::string* name = changed("timezone");
    if (name == nullptr || std::ranges::count(kUtcNames, ascii::lowered(*name)) > 0) return nullptr;
    return TimeZone::of_setting(*name);
}

catalog::SearchPath Settings::search_path() const {
    const std::string* path = changed("search_path");
    return path == nullptr ? catalog::SearchPath() : catalog::SearchPath{schemas_listed(*path)};
}

}  // namespace tideline::adapter
