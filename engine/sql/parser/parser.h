// Text to syntax trees. Only this folder knows libpg_query.
#pragma once

#include <string_view>

#include "core/error.h"
#include "sql/ast/statement.h"

namespace tideline::sql {

inline constexpr std::size_t kMaxStatementBytes = std::size_t{256} << 20;
/// Counts parentheses, and the links of a chain of operators, joins or set operations. AND and OR are free.
inline constexpr std::size_t kMaxNestingDepth = 1100;
/// Longer names are cut short, as in PostgreSQL.
inline constexpr std::size_t kMaxNameBytes = 63;

struct TextSpan {
    std::size_t offset = 0;
    std::size_t length = 0;
};

/// Each statement of a script, from its first token to its last, without the semicolon.
/// The rows that follow a COPY FROM STDIN, up to their `\.`, are part of it.
/// Never throws: text that cannot be scanned becomes the last statement, which then fails to parse.
std::vector<TextSpan> split_statements(std::string_view script);

/// Parses exactly one statement. Positions, in the tree and in errors, are byte offsets into `text`.
ast::StatementPtr parse_statement(std::string_view text);
/// A name that was given as a string, read as SQL would. Neither it nor an error has a position.
ast::Name parse_name(std::string_view text);

Error repeated_option(std::string_view name);

}  // namespace tideline::sql
