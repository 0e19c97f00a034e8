// SQL/JSON paths, as PostgreSQL's `jsonpath` has them.
#pragma once

#include <string>
#include <vector>

#include "core/values/json/json.h"

namespace tideline::expr::jsonpath {

struct Node {
    enum class Kind : std::uint8_t {
        Constant,  ///< Its text is a jsonb value.
        Root,
        Current,
        Last,
        Variable,
        // Each of these applies to the items of its first operand.
        Member,
        AllMembers,
        AllElements,
        Elements,     ///< The other operands are the first and the last index of each range.
        Descendants,  ///< The other operands are the least and the greatest depth.
        Method,
        Filter,
        Sign,
        Arithmetic,
        // These are predicates.
        Comparison,
        StartsWith,
        LikeRegex,  ///< Its text is the flags.
        Exists,
        IsUnknown,
        Not,
        And,
        Or,
    };

    bool is_predicate() const { return kind >= Kind::Comparison; }

    Kind kind;
    std::string text{};  ///< A name, or an operator's symbol.
    std::vector<Node> operands{};
};

struct Path {
    /// Throws for one that is not well formed.
    static Path parse(std::string_view text);

    bool is_strict = false;
    Node root;
};

/// The items that the path finds, each a jsonb value. If it is `silent`, an error in the data ends the
/// search, and `has_failed` is set in place of throwing that.
struct Found {
    std::vector<std::string> items;
    bool has_failed = false;
};
Found evaluate(const Path& path, Json target, Json variables, bool silent);

}  // namespace tideline::expr::jsonpath
