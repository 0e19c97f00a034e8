// PostgreSQL's pattern languages, rewritten into the ones that they are run as.
#pragma once

#include <string>
#include <string_view>

namespace tideline::expr {

struct Re2Pattern {
    std::string text;
    /// In PostgreSQL the first quantifier decides whether the whole match is the longest or the shortest.
    bool prefers_shortest = false;
    bool needs_backtracking = false;  ///< It looks around or refers back, which RE2 cannot.
};

/// PCRE2 reads the result alike. `negation_excludes_newline` keeps `[^x]` within a line.
Re2Pattern to_re2_syntax(std::string_view pattern, bool negation_excludes_newline);

/// Throws unless it will do as the ESCAPE of LIKE or SIMILAR TO.
void check_pattern_escape(std::string_view escape);

/// A SIMILAR TO pattern as a regular expression. It captures only what escaped double quotes enclose.
std::string similar_to_regex(std::string_view pattern, std::string_view escape);

}  // namespace tideline::expr
