#include "adapter/ddl/draft.h"

#include "core/values/times/time_zone.h"

namespace tideline::adapter {

sql::Environment Draft::session_environment() const {
    return environment_for({.time_zone = time_zone, .search_path = search_path});
}

sql::Environment Draft::environment_for(const catalog::Definition& definition) const {
    sql::Environment own = environment();
    own.is_definition = true;
    own.bindings = definition.bindings;
    own.search_path = definition.search_path;
    if (!definition.time_zone.empty()) own.time_zone = TimeZone::of_setting(definition.time_zone);
    return own;
}

}  // namespace tideline::adapter
