#include "catalog/name.h"

#include "expr/scalars/quoting.h"

namespace tideline::catalog {

std::string Name::to_sql() const {
    return schema == kDefaultSchema ? expr::quote_name_if_needed(name) : to_qualified_sql();
}

std::string Name::to_qualified_sql() const {
    return expr::quote_name_if_needed(schema) + "." + expr::quote_name_if_needed(name);
}

std::vector<std::string> SearchPath::searched(NameSet set) const {
    std::vector<std::string> all;
    if (set != NameSet::Routines && !temporary.empty() && std::ranges::count(schemas, kTemporarySchema) == 0)
        all.push_back(temporary);
    if (std::ranges::count(schemas, kSystemSchema) == 0) all.emplace_back(kSystemSchema);
    for (const std::string& schema : schemas) all.push_back(expand(schema));
    return all;
}

std::string binding_key(NameSet set, const std::string& name) {
    if (set == NameSet::Relations) return name;
    return (set == NameSet::Types ? "type\t" : "routine\t") + name;
}

std::string bound_schema(const Bindings& bindings, const std::string& schema, const std::string& name,
                         NameSet set) {
    const auto bound = schema.empty() ? bindings.find(binding_key(set, name)) : bindings.end();
    return bound != bindings.end() ? bound->second : schema;
}

}  // namespace tideline::catalog
