// A table's or a domain's definition in pieces that can be changed, and then written out again.
#pragma once

#include "sql/ast/statement.h"
#include "sql/environment.h"

namespace tideline::sql {

struct TableText {
    struct Column {
        std::string to_sql(const std::string& table) const;

        Field field;
        std::string type;  ///< Its domain, if it has one.
        bool not_null = false;
        std::string default_text{};
        std::string generated_text{};
        std::optional<catalog::Identity> identity{};  ///< With no name for the usual one.
    };

    struct Constraint {
        bool mentions(const std::string& column) const { return std::ranges::count(columns, column) > 0; }
        std::string to_sql() const;

        ast::Constraint::Kind kind = ast::Constraint::Kind::Check;
        std::string name;  ///< Empty for a new one that is to get the usual name.
        std::vector<std::string> columns;
        std::string check{};
        bool is_valid = true;
        bool nulls_are_equal = false;
        catalog::ForeignKey reference{};  ///< Without its own columns.
    };

    TableText(const catalog::Object& table, const catalog::Catalog& catalog);

    /// With `names_sequences`, even those that have the usual name.
    std::string to_sql(bool names_sequences = false) const;

    catalog::Name name;
    bool is_domain = false;
    std::vector<Column> columns;
    std::vector<Constraint> constraints;
    std::optional<catalog::Partition> partition;
    std::string partition_by;
    std::string options;  ///< All that follows those, after a space.
};

/// A column's type as a definition writes it. `domain` is null for a column that has none.
std::string written_type(const Type& type, const catalog::Object* domain);

}  // namespace tideline::sql
