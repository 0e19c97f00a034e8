#include "sql/parser/spans.h"

#include <algorithm>

#include "sql/parser/lexer.h"

namespace tideline::sql {
namespace {

using parser::Token;
using Part = SqlSpan::Part;

class SpanFinder {
public:
    explicit SpanFinder(const SqlSpan& span) : span_(span) {
        for (parser::Lexer lexer(*span.text); const auto token = lexer.next();) tokens_.push_back(*token);
    }

    TextSpan find() const {
        const auto after =
            std::ranges::upper_bound(tokens_, span_.text->data() + span_.anchor, {}, &Token::start);
        std::size_t first = walk_back(std::max<std::ptrdiff_t>(after - tokens_.begin(), 1) - 1);
        const std::size_t last = walk_on(first);
        while (span_.part == Part::Join && first > 0 && is_join_word(first - 1)) --first;
        if (tokens_[first].is_any({",", "and"}) && first < last) ++first;
        const std::size_t offset = tokens_[first].start - span_.text->data();
        return {offset, tokens_[last].start - span_.text->data() + tokens_[last].length - offset};
    }

private:
    int nesting(std::size_t at) const {
        return static_cast<int>(tokens_[at].is_any({"(", "[", "case"})) -
               static_cast<int>(tokens_[at].is_any({")", "]", "end"}));
    }
    bool follows(std::size_t at, std::string_view word) const { return at > 0 && tokens_[at - 1].is(word); }

    /// `left(…)` is a function.
    bool is_join_word(std::size_t at) const {
        const bool is_called = at + 1 < tokens_.size() && tokens_[at + 1].is("(");
        return tokens_[at].is("join") ||
               (!is_called &&
                tokens_[at].is_any({"left", "right", "full", "inner", "outer", "cross", "natural", "asof"}));
    }

    /// The AND of a BETWEEN does not part two conditions.
    bool parts_conditions(std::size_t at) const {
        if (!tokens_[at].is("and")) return false;
        for (int depth = 0; at-- > 0 && depth <= 0; depth += nesting(at)) {
            if (depth == 0 && tokens_[at].is_any({"and", "between", "where", "on"}))
                return !tokens_[at].is("between");
        }
        return true;
    }

    bool starts_part(std::size_t at) const {
        const Token& token = tokens_[at];
        switch (span_.part) {
            case Part::FromItem: return true;
            case Part::Join: return token.is_any({"join", ","});
            case Part::Condition: return token.is_any({"where", "on"}) || parts_conditions(at);
            case Part::Grouping: return token.is("group");
            case Part::Having: return token.is("having");
            case Part::SelectList: return token.is_any({"select", "values", "table"});
            case Part::SetOperation: return token.is_any({"union", "intersect", "except"});
            case Part::Limit: return token.is_any({"limit", "offset", "fetch"});
        }
        return false;
    }

    bool ends_part(std::size_t at) const {
        const Token& token = tokens_[at];
        if (span_.part == Part::SetOperation) return !token.is_any({"all", "distinct"});
        if (token.is_any({"limit", "offset", "fetch"})) return span_.part != Part::Limit;
        if (token.is("from")) return !follows(at, "distinct");
        if (token.is("group")) return !follows(at, "within");
        if (token.is("as")) return at + 1 < tokens_.size() && tokens_[at + 1].is("of");
        if (token.is_any({";", "emit", "where", "having", "window", "order", "union", "intersect", "except"}))
            return true;
        if (span_.part == Part::SelectList || span_.part == Part::Grouping || span_.part == Part::Having)
            return false;
        return token.is(",") || is_join_word(at) || (span_.part == Part::Condition && parts_conditions(at)) ||
               (span_.part == Part::FromItem && token.is_any({"on", "using"}));
    }

    /// It passes over whole brackets, and steps out of any that it starts within.
    std::size_t walk_back(std::size_t at) const {
        for (int depth = 0; at > 0 && (depth > 0 || !starts_part(at));)
            depth = std::max(depth - nesting(--at), 0);
        return at;
    }

    std::size_t walk_on(std::size_t at) const {
        for (int depth = nesting(at); at + 1 < tokens_.size(); depth += nesting(++at)) {
            if (depth == 0 && (nesting(at + 1) < 0 || ends_part(at + 1))) break;
        }
        return at;
    }

    const SqlSpan& span_;
    std::vector<Token> tokens_;
};

}  // namespace

TextSpan locate(const SqlSpan& span) {
    return SpanFinder(span).find();
}

std::string_view text_of(const SqlSpanPtr& span) {
    if (!span) return {};
    const auto [offset, length] = locate(*span);
    return std::string_view(*span->text).substr(offset, length);
}

}  // namespace tideline::sql
