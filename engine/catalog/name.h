// The names of catalog entries, and those that are built in.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>

namespace tideline::catalog {

inline constexpr std::string_view kDefaultSchema = "public";
inline constexpr std::array<std::string_view, 3> kBuiltinSchemas{"tideline", "pg_catalog",
                                                                 "information_schema"};

inline constexpr std::string_view kSystemTimeline = "system";
inline constexpr std::string_view kIntrospectionTimeline = "introspection";
/// With a source's name, that of the timeline which it has to itself.
inline constexpr std::string_view kOwnTimelinePrefix = "source:";

inline constexpr std::string_view kMainCluster = "main";
inline constexpr std::string_view kIntrospectionCluster = "introspection";

inline bool is_builtin_schema(std::string_view name) {
    return std::ranges::count(kBuiltinSchemas, name) > 0;
}

/// Whether a timeline's times are the clock's, whatever is on it. A query with no inputs has the empty one.
inline bool is_present_tense(std::string_view timeline) {
    return timeline.empty() || timeline == kSystemTimeline || timeline == kIntrospectionTimeline;
}

/// Whether a timeline exists without a statement of its own.
inline bool is_builtin_timeline(std::string_view timeline) {
    return is_present_tense(timeline) || timeline.starts_with(kOwnTimelinePrefix);
}

struct Name {
    /// Without the schema, where that is the default.
    std::string to_string() const { return schema == kDefaultSchema ? name : schema + "." + name; }
    /// The same, with quotes where SQL needs them.
    std::string to_sql() const;
    auto operator<=>(const Name&) const = default;

    std::string schema;
    std::string name;
};

/// The schema in which each name that a definition leaves unqualified was found. With these, an object that
/// appears later, such as a new built-in one, cannot change what the definition means.
using Bindings = std::map<std::string, std::string>;

/// The schema of a name as it was written; empty if it is still to be searched for.
inline std::string bound_schema(const Bindings& bindings, const std::string& schema,
                                const std::string& name) {
    const auto bound = bindings.find(name);
    return schema.empty() && bound != bindings.end() ? bound->second : schema;
}

}  // namespace tideline::catalog
