// A session's settings.
#pragma once

#include <chrono>
#include <map>

#include "sql/environment.h"

namespace tideline::adapter {

class Settings {
public:
    /// With no value, goes back to the default. Throws for an unknown name or a bad value.
    void set(const std::string& name, const std::optional<std::string>& value);
    /// Throws for an unknown name.
    std::string get(const std::string& name) const;
    /// Names and values.
    std::map<std::string, std::string> all() const;

    std::string cluster() const { return get("cluster"); }
    bool is_strict() const { return get("transaction_isolation") == "strict serializable"; }
    /// Zero for none.
    std::chrono::milliseconds statement_timeout() const;
    sql::OptimizerSettings optimizer() const;

private:
    std::map<std::string, std::string> changed_;
};

}  // namespace tideline::adapter
