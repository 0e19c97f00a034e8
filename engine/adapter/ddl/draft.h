// Planning a definition changes a copy of the catalog, and nothing else. So it needs no way back.
#pragma once

#include "adapter/coordinator/coordinator.h"
#include "adapter/options.h"
#include "sql/ddl/alter_table.h"

namespace tideline::adapter {

/// A catalog that is being changed, and all else that planning may consult or make.
struct Draft {
    sql::Environment environment() const { return environment_on(catalog); }
    /// For the names and the times in the statement itself.
    sql::Environment session_environment() const;
    sql::Environment environment_for(const catalog::Definition& definition) const;

    const Coordinator& coordinator;
    catalog::Catalog catalog;
    PreparedObjects& prepared;
    std::function<sql::Environment(const catalog::Catalog&)> environment_on;
    std::function<void(std::string)> notify = [](const std::string&) {};
    std::string cluster{catalog::kMainCluster};  ///< For an object that names none.
    /// Whether a table has rows, counting the transaction's own writes. The commit fails if another
    /// transaction writes the table meanwhile.
    std::function<bool(const catalog::Object& table)> has_rows{};
    /// Where the values of each table that has been altered come from.
    std::map<ObjectId, std::vector<sql::ColumnSource>> column_sources{};
    /// The sequences that are to start again, each from its number.
    std::vector<std::pair<catalog::SequenceUse, Word>> restarts{};
    // These are the session's.
    catalog::SearchPath search_path{};
    std::string time_zone{};  ///< Empty for UTC.
    bool checks_function_bodies = true;
    Task note_no_effect = [] {};
};

}  // namespace tideline::adapter
