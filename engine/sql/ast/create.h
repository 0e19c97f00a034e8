// What the CREATE statements have in common.
#pragma once

#include "sql/ast/query.h"

namespace tideline::sql::ast {

/// `name = value`, `name value` or a bare `name`, whose value is "true". The name is in lower case,
/// with single spaces between its words: "tail", "tick interval". `RETAIN HISTORY FOR 'x'` is
/// "retain history".
struct Option {
    std::string name;
    std::string value;
    Position position;
};
using Options = std::vector<Option>;

struct Create {
    Name name;  ///< Empty for an index that was given none.
    bool if_not_exists = false;
    bool or_replace = false;
    Options options;
};

/// `WATERMARK FOR column AS value`
struct Watermark {
    Name column;
    ExprPtr value;
    std::string text;  ///< The whole clause.
};

struct ColumnDefinition {
    /// A serial type arrives as its integer type, with an identity by default.
    enum class Identity : std::uint8_t { None, ByDefault, Always };
    Name name;
    std::optional<TypeName> type;  ///< A source's columns may leave it out.
    bool not_null = false;
    ExprPtr default_value;
    Identity identity = Identity::None;
    std::string default_text{};
};

}  // namespace tideline::sql::ast
