// Allow-lists of the operators, functions and casts that mean the same in a target, and how it spells them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/type.h"

namespace tideline::exporting {

/// How tightly an expression's outermost operator binds.
enum class Binding : std::uint8_t { Or, And, Not, Comparison, Other, Sum, Product, Atom };

/// An expression in the target's SQL.
struct Written {
    /// In parentheses, unless it binds at least that tightly.
    std::string at_least(Binding needed) const { return binding >= needed ? text : "(" + text + ")"; }

    std::string text;
    Type type{};  ///< The one that it has in Tideline.
    Binding binding = Binding::Atom;
    std::optional<std::string> constant{};  ///< The value, if it is written as a literal.
};

/// `names` and `arguments` have spaces between them. A cast is "cast", with the value and the type as
/// arguments.
///
/// An argument is a set of letters, one of which must stand for its type:
///
///     b boolean   i smallint, integer   l bigint   n numeric   r real   f double   s text, varchar   y bytea
///     d date   c time   t timestamp   z timestamptz   v interval   u uuid   j jsonb   a array   * any
///
/// or else a constant: `#` a whole number, `+` one above zero, `%` text with no backslash, `!` text that is
/// not empty, `'a|b` one of these words. After the last, `...` repeats it.
///
/// In `spelling`, `$1` is an argument, `$*` all of them, `$T` a cast's type, and `@1` a word in capitals.
/// With none, it is spelled as in PostgreSQL. That of an aggregate must be one call.
struct Rule {
    std::string_view names;
    std::string_view arguments;
    std::string_view spelling{};
    std::string_view caution{};
};

inline constexpr std::string_view kFloatSum = "Tideline adds floats exactly, so the last digits may differ.";

/// The first that fits; null if none does.
const Rule* find_rule(std::span<const Rule> rules, std::string_view name, std::span<const Written> arguments);
std::string apply_spelling(std::string_view spelling, std::span<const Written> arguments);

}  // namespace tideline::exporting
