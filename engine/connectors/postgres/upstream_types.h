// PostgreSQL's types, as Tideline holds their values.
//
// A domain is its base type. An enum, or an opaque type that Tideline has no name for, keeps its upstream
// name and number until `LocalNames` finds it a type here.
#pragma once

#include <map>

#include "connectors/postgres/connection.h"

namespace tideline::connectors::postgres {

class UpstreamTypes {
public:
    /// Reads these, and all that they are made of.
    UpstreamTypes(Connection& connection, std::set<Oid> wanted);

    Type type(Oid oid, std::int32_t modifiers = -1) const;
    /// Of the enum that it is or holds, oldest first, each with its number.
    std::vector<std::string> label_history(Oid oid) const;

private:
    struct Described {
        NamedType named;
        bool is_enum = false;
        Oid base = 0, element = 0;
        std::int32_t base_modifiers = -1;
        std::map<Oid, std::string> labels{};
    };

    std::map<Oid, Described> described_;
};

/// Whether Tideline computes with the type as PostgreSQL does, and a column can have it.
bool is_native_type(Oid oid);
/// Text, for one that is not.
Type native_type(Oid oid, std::int32_t modifiers);
/// Whether it is an enum, or an opaque type that needs declaring.
bool is_declared_type(const Type& type);
/// Whether every value of `from` is the same value of `to`. Collations do not count.
bool widens(const Type& from, const Type& to);

}  // namespace tideline::connectors::postgres
