// LIKE and ILIKE.
#include "core/values/ascii.h"
#include "core/values/collation.h"
#include "expr/library.h"
#include "expr/scalars/regex_syntax.h"
#include "expr/scalars/slicing.h"

namespace tideline::expr {
namespace {

/// On a mismatch only the latest `%` need take more text, so no pattern can take exponential time.
template <class Units>
bool is_like(Text text, Text pattern) {
    std::optional<std::pair<Text, Text>> retry;
    while (!text.empty()) {
        if (pattern == "%") return true;
        if (pattern == "\\")
            throw Error(sqlstate::kInvalidEscapeSequence, "LIKE pattern must not end with escape character");
        const std::size_t escape = pattern.starts_with('\\') ? 1 : 0;
        if (pattern.starts_with('%')) {
            pattern.remove_prefix(1);
            // Only a place where the plain text that follows matches is worth trying.
            Text ahead = pattern;
            const Text plain =
                ascii::take_while(ahead, [](char c) { return c != '%' && c != '_' && c != '\\'; });
            const std::size_t place = text.find(plain);
            if (place == Text::npos) return false;
            text.remove_prefix(place);
            retry = {text, Text(pattern.data() - 1, pattern.size() + 1)};
        } else if (pattern.starts_with('_')) {
            text.remove_prefix(Units::first(text, 1).size());
            pattern.remove_prefix(1);
        } else if (!pattern.empty() && pattern[escape] == text.front()) {
            text.remove_prefix(1);
            pattern.remove_prefix(escape + 1);
        } else if (retry) {
            text = Slicing<Units>::from(retry->first, 2);
            pattern = retry->second;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('%') == Text::npos;
}

template <class Units>
bool is_like_exactly(Any text, Text pattern) {
    return is_like<Units>(text.value.bytes, pattern);
}

bool is_like_ignoring_case(Any text, Text pattern) {
    const Collation& collation = Collation::or_default(text.type.collation);
    return is_like<Characters>(collation.lower(text.value.bytes), collation.lower(pattern));
}

bool has_safe_like_pattern(const Exprs& arguments) {
    const Value* pattern = known_value(arguments[1]);
    return pattern != nullptr && !pattern->bytes().ends_with('\\');
}

/// Rewrites a pattern so that its escape character is the backslash.
std::string with_backslash_escapes(Text pattern, Text escape) {
    check_pattern_escape(escape);
    std::string rewritten;
    for (bool escaped = false; !pattern.empty();) {
        const Text character = utf8::take(pattern);
        const bool escapes = !escaped && character == escape;
        if (escapes || (!escaped && character == "\\")) rewritten += '\\';
        if (!escapes) rewritten += character;
        escaped = escapes;
    }
    return rewritten;
}

template <bool (*Matches)(Any, Text)>
void add_like_operator(Registry& r, const std::string& declaration, std::string_view keyword) {
    r.partial(declaration, lift<Matches>().safe_with(has_safe_like_pattern),
              fmt::format("The operator behind `{}`.", keyword));
    r.partial("!" + declaration, lift([](Any text, Text pattern) {
                                     return !Matches(text, pattern);
                                 }).safe_with(has_safe_like_pattern),
              fmt::format("The operator behind `NOT {}`.", keyword));
}

}  // namespace

void add_like(Registry& r) {
    add_like_operator<is_like_exactly<Characters>>(r, "~~(T, text) -> bool for text bpchar", "LIKE");
    add_like_operator<is_like_exactly<Octets>>(r, "~~(bytea, bytea) -> bool", "LIKE");
    add_like_operator<is_like_ignoring_case>(r, "~~*(T, text) -> bool for text bpchar", "ILIKE");
    r.partial("like_escape(text, text) -> text", lift<with_backslash_escapes>(),
              "Rewrites a pattern for `LIKE … ESCAPE`.");
}

}  // namespace tideline::expr
