// The values of foreign keys that a transaction has yet to check. One check serves a new child and a lost
// parent alike: either the parent has the key, or no child does.
#pragma once

#include <set>

#include "adapter/session/table_access.h"
#include "catalog/references.h"

namespace tideline::adapter {

Error still_referenced(const catalog::Reference& reference, const Row& key);

class ForeignKeyChecks {
public:
    struct Check {
        ObjectId child{};
        std::string constraint;
        std::set<Row> keys;  ///< In the order of the foreign key's columns.
        bool are_lost = false;
    };

    /// What SET CONSTRAINTS has said, by name and for all.
    struct Modes {
        std::map<std::string, bool> deferred;
        std::optional<bool> all;
    };

    /// For a savepoint.
    struct Mark {
        std::size_t added = 0;
        std::size_t passed = 0;
        Modes modes;
    };

    /// Throws at once for a key that MATCH FULL forbids.
    void add(Check check, const catalog::ForeignKey& key);
    void run_immediate(const catalog::Catalog& catalog, TableAccess& tables);
    bool has_deferred() const { return passed_ < deferred_.size(); }
    /// Those that are still deferred stay, unless `all` are wanted.
    void run_deferred(const catalog::Catalog& catalog, TableAccess& tables, bool all = true);
    /// Those on the foreign keys that the table has, and on those that refer to it.
    void run_deferred_for(const catalog::Catalog& catalog, const catalog::Object& table,
                          TableAccess& tables) const;
    /// With no names, for all.
    void set_deferred(const std::vector<std::string>& names, bool are_deferred);
    Mark mark() const { return {deferred_.size(), passed_, modes_}; }
    void roll_back_to(const Mark& mark);

    static void run(const Check& check, const catalog::Catalog& catalog, TableAccess& tables);

private:
    bool is_deferred(const std::string& name, bool initially) const;

    std::vector<Check> immediate_;
    std::vector<std::pair<Check, bool>> deferred_;  ///< Each with whether it is so initially.
    std::size_t passed_ = 0;                        ///< How many of those need no further check.
    Modes modes_;
};

}  // namespace tideline::adapter
