// How a table's definition here should change, to be like the table upstream.
#pragma once

#include "connectors/postgres/local_names.h"

namespace tideline::connectors::postgres {

struct TableChange {
    std::string alias;
    std::string description;  ///< It differs for each change.
    std::function<void(FollowedTable&, LocalNames&)> make;
};

/// Unasked, a column only becomes wider or gains its true type, labels or collation, and keys come and go. If
/// the user `is_asking`, columns are also added, dropped and retyped.
std::vector<TableChange> changes_for(const FollowedTable& table, const UpstreamTable& upstream,
                                     bool is_asking);

}  // namespace tideline::connectors::postgres
