// The names of catalog entries, and those that are built in.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tideline::catalog {

inline constexpr std::string_view kDefaultSchema = "public";
inline constexpr std::string_view kSystemSchema = "pg_catalog";
/// Stands for a session's own schema of temporary objects, whose real name is this with a number.
inline constexpr std::string_view kTemporarySchema = "pg_temp";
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

inline bool is_temporary_schema(std::string_view name) {
    return name.starts_with("pg_temp_");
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
    /// With its schema, whichever that is.
    std::string to_qualified_sql() const;
    auto operator<=>(const Name&) const = default;

    std::string schema;
    std::string name;
};

/// Each has its own names, so a table, a type and a function may share one.
enum class NameSet : std::uint8_t { Relations, Types, Routines };

/// Where a name with no schema is looked for.
struct SearchPath {
    /// In order. As in PostgreSQL, the temporary and the built-in schemas come first unless they are listed.
    std::vector<std::string> searched(NameSet set) const;
    /// A schema as it was written, or the real name of `pg_temp`.
    std::string expand(const std::string& schema) const {
        return schema == kTemporarySchema && !temporary.empty() ? temporary : schema;
    }
    bool operator==(const SearchPath&) const = default;

    std::vector<std::string> schemas{std::string(kDefaultSchema)};
    std::string temporary{};
};

/// The schema in which each name that a definition leaves unqualified was found. With these, neither another
/// search path nor an object that appears later can change what the definition means.
using Bindings = std::map<std::string, std::string>;

std::string binding_key(NameSet set, const std::string& name);
/// The schema of a name as it was written; empty if it is still to be searched for.
std::string bound_schema(const Bindings& bindings, const std::string& schema, const std::string& name,
                         NameSet set = NameSet::Relations);

/// What COMMENT ON has said of an entry, under the empty key, and of its columns and constraints.
using Comments = std::map<std::string, std::string>;
inline std::string column_key(const std::string& name) {
    return "column " + name;
}
inline std::string constraint_key(const std::string& name) {
    return "constraint " + name;
}

}  // namespace tideline::catalog
