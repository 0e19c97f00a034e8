#include "adapter/session/settings.h"

#include "adapter/options.h"
#include "core/spelling.h"
#include "core/values/ascii.h"
#include "core/values/text_form.h"

namespace tideline::adapter {
namespace {

struct Setting {
    std::string initial;
    /// Gives the value in its usual spelling, or throws.
    std::function<std::string(const std::string&)> accept;
};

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

const std::map<std::string, Setting>& known_settings() {
    static const auto known = [] {
        std::map<std::string, Setting> all{
            {"application_name", any_text("")},
            {"client_encoding", fixed("UTF8", {"utf-8", "unicode"})},
            {"client_min_messages", any_text("notice")},
            {"cluster", any_text("main")},
            {"datestyle", fixed("ISO, MDY", {"iso", "iso,mdy"})},
            {"enable_materialized_views", {"on", accept_switch}},
            {"extra_float_digits", {"1", accept_positive}},
            {"integer_datetimes", fixed("on")},
            {"intervalstyle", fixed("postgres")},
            {"max_recursive_iterations",
             {std::to_string(sql::OptimizerSettings{}.max_recursive_iterations), accept_positive}},
            {"search_path", fixed("public", {"\"$user\", public", "$user, public"})},
            {"server_encoding", fixed("UTF8")},
            {"server_version", fixed("15.0")},
            {"server_version_num", fixed("150000")},
            {"standard_conforming_strings", fixed("on", {"true"})},
            {"statement_timeout", {"0", accept_duration}},
            {"timezone",
             fixed("UTC", {"etc/utc", "gmt", "z", "0", "+00:00"},
                   "Use AT TIME ZONE, or give a view a zone of its own with WITH (timezone = '…').")},
            {"transaction_isolation", {"strict serializable", accept_isolation}},
        };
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

/// The setting, with its usual name.
const auto& find_setting(const std::string& name) {
    const auto setting = known_settings().find(usual_name(name));
    if (setting != known_settings().end()) return *setting;
    std::vector<std::string> names;
    for (const auto& known : known_settings()) names.push_back(known.first);
    throw Error(sqlstate::kUndefinedObject, "unrecognized configuration parameter \"{}\"", name)
        .with_hint(suggest_near_misses(name, names));
}

}  // namespace

void Settings::set(const std::string& name, const std::optional<std::string>& value) {
    if (name == "all" && !value) {
        changed_.clear();
        return;
    }
    const auto& [key, setting] = find_setting(name);
    try {
        changed_[key] = value ? setting.accept(*value) : setting.initial;
    } catch (const Error& error) {
        throw Error(
            error.state == sqlstate::kFeatureNotSupported ? error.state : sqlstate::kInvalidParameterValue,
            R"(invalid value for parameter "{}": "{}": {})", name, *value, error.message)
            .with_hint(error.hint);
    }
}

std::string Settings::get(const std::string& name) const {
    const auto& [key, setting] = find_setting(name);
    const auto changed = changed_.find(key);
    return changed == changed_.end() ? setting.initial : changed->second;
}

std::map<std::string, std::string> Settings::all() const {
    std::map<std::string, std::string> values = changed_;
    for (const auto& [name, setting] : known_settings()) values.emplace(name, setting.initial);
    return values;
}

std::chrono::milliseconds Settings::statement_timeout() const {
    const auto changed = changed_.find("statement_timeout");
    return changed == changed_.end() ? std::chrono::milliseconds(0) : parse_duration(changed->second);
}

sql::OptimizerSettings Settings::optimizer() const {
    sql::OptimizerSettings settings;
    for (const auto& [name, value] : changed_) {
        const auto* rewrite = std::ranges::find(sql::kRewriteSettings, name);
        if (rewrite != sql::kRewriteSettings.end())
            settings.disabled[rewrite - sql::kRewriteSettings.begin()] = value == "off";
        if (name == "max_recursive_iterations") settings.max_recursive_iterations = std::stoll(value);
    }
    return settings;
}

}  // namespace tideline::adapter
