// The catalog that a workspace starts with: what is built in, and what its file defines.
#pragma once

#include "adapter/ddl/draft.h"

namespace tideline::adapter {

struct BuiltinRelation {
    catalog::Name name;
    Schema columns;
    BuiltinRows rows;
    std::string function{};  ///< As in `catalog::Builtin`.
};

/// Fills an empty draft. An object whose definition cannot be planned is left broken, and the rest opens.
void restore_catalog(Draft& draft, std::vector<BuiltinRelation> relations, const storage::Contents& saved);

}  // namespace tideline::adapter
