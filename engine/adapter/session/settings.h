// A session's settings.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "sql/environment.h"

namespace tideline::adapter {

/// A copy costs nothing, since each transaction and savepoint takes one.
class Settings {
public:
    using Values = std::map<std::string, std::string>;

    /// With no value, goes back to the default. Throws for an unknown name or a bad value.
    void set(const std::string& name, const std::optional<std::string>& value);
    /// Makes the present values those that RESET goes back to.
    void keep_as_defaults() { defaults_ = changed_; }
    /// Throws for an unknown name.
    std::string get(const std::string& name) const;
    Values all() const;
    /// Those that a client is told of when they change, by the names that it knows.
    Values reported() const;
    bool is_copy_of(const Settings& other) const { return changed_ == other.changed_; }
    /// Whether this value would make PostgreSQL behave otherwise, and is only accepted here.
    bool is_without_effect(const std::string& name) const;

    std::string cluster() const { return get("cluster"); }
    bool is_strict() const { return get("transaction_isolation") == "strict serializable"; }
    /// A notice counts as a warning, since it may say that something was left out.
    bool hides_notices() const { return changed_ && get("client_min_messages") == "error"; }
    bool is_read_only() const { return changed_ && get("transaction_read_only") == "on"; }
    /// Zero for none.
    std::chrono::milliseconds statement_timeout() const;
    sql::OptimizerSettings optimizer() const;
    /// Null for UTC.
    const TimeZone* time_zone() const;
    catalog::SearchPath search_path() const;

private:
    const std::string* changed(const std::string& key) const;

    std::shared_ptr<const Values> changed_, defaults_;
};

}  // namespace tideline::adapter
