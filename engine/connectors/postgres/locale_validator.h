// A database's styles change what a query means. Tideline has one of each, so it refuses a query wherever the
// difference could show.
#pragma once

#include "connectors/postgres/connection.h"

namespace tideline::connectors::postgres {

/// Each check throws, with the fix.
class LocaleValidator {
public:
    explicit LocaleValidator(Connection& connection) : connection_(connection) {}

    /// The database's own, and not what this connection has set.
    std::string setting(const std::string& name);

    /// For a function that reads or writes a number by a template.
    void check_number_format();
    /// For an opaque column, which was printed in UTC.
    void check_printed_zone(Oid type);
    /// For a cast from text, made as the query runs.
    void check_reading(Oid type);
    /// For a query that may turn values of these types into text, or text into them.
    void check_styles(const std::set<Oid>& types);

private:
    Connection& connection_;
};

}  // namespace tideline::connectors::postgres
