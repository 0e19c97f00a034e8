// A database's collations and styles change what a query means. Tideline has one of each, so it refuses a
// query wherever the difference could show.
#pragma once

#include <set>

#include "connectors/postgres/upstream.h"

namespace tideline::connectors::postgres {

/// Each check throws, with the fix. A collation of zero is none, and passes.
class LocaleValidator {
public:
    LocaleValidator(Connection& connection, std::string zone)
        : connection_(connection), zone_(std::move(zone)) {}

    void check_order(Oid collation);
    void check_equality(Oid collation);
    /// For a built-in function, whose `symbol` in PostgreSQL's code tells it from its namesakes.
    void check_function(const std::string& name, const std::string& symbol, Oid collation);
    /// For a column that reaches Tideline as text, which was printed in UTC.
    void check_printed_zone(Oid type);
    /// For a cast from text, made as the query runs.
    void check_reading(Oid type);
    /// For a query that may turn values of these types into text, or text into them.
    void check_styles(const std::set<Oid>& types);

private:
    Result ask(const char* sql, Oid oid) { return connection_.run(sql, {std::to_string(oid)}); }
    void check_letters(const std::string& function, Oid collation);
    std::string setting(const char* name);

    Connection& connection_;
    std::string zone_;
};

}  // namespace tideline::connectors::postgres
