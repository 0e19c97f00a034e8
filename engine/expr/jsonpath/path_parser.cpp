#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/values/ascii.h"
#include "core/values/utf8.h"
#include "expr/jsonpath/path.h"

namespace tideline::expr::jsonpath {
namespace {

using Kind = Node::Kind;

class PathParser {
public:
    explicit PathParser(std::string_view text) : rest_(text) {}

    Path parse() {
        const bool is_strict = accept_word("strict");
        if (!is_strict) accept_word("lax");
        Path path{is_strict, disjunction()};
        if (!skip_spaces().empty()) throw syntax_error();
        return path;
    }

private:
    static bool is_in_word(char c) {
        return ascii::is_letter(c) || ascii::is_digit(c) || c == '_' || !ascii::is_ascii(c);
    }

    Error syntax_error() const {
        if (rest_.empty()) return {sqlstate::kSyntaxError, "syntax error at end of jsonpath input"};
        return {sqlstate::kSyntaxError, "syntax error at or near \"{}\" of jsonpath input",
                utf8::prefix(rest_, 10)};
    }

    std::string_view skip_spaces() {
        ascii::take_while(rest_, ascii::is_space);
        return rest_;
    }

    bool accept(std::string_view symbol) {
        if (!skip_spaces().starts_with(symbol)) return false;
        rest_.remove_prefix(symbol.size());
        return true;
    }

    void expect(std::string_view symbol) {
        if (!accept(symbol)) throw syntax_error();
    }

    bool accept_word(std::string_view word) {
        std::string_view ahead = skip_spaces();
        if (!ascii::equal_ignoring_case(ascii::take_while(ahead, is_in_word), word)) return false;
        rest_ = ahead;
        return true;
    }

    /// Evaluation recurses over the tree, so its size is limited.
    template <class... Operands>
    Node make(Kind kind, std::string_view text, Operands... operands) {
        count_term();
        Node node{kind, std::string(text)};
        (node.operands.push_back(std::move(operands)), ...);
        return node;
    }

    void count_term() {
        constexpr std::size_t kMostTerms = 1000;
        if (++terms_ > kMostTerms)
            throw Error(sqlstate::kStatementTooComplex, "a jsonpath has more than {} terms", kMostTerms);
    }

    Node predicate(Node node) const {
        if (!node.is_predicate()) throw syntax_error();
        return node;
    }

    Node disjunction() {
        count_term();
        Node left = conjunction();
        while (accept("||")) left = make(Kind::Or, {}, predicate(std::move(left)), predicate(conjunction()));
        return left;
    }

    Node conjunction() {
        Node left = test();
        while (accept("&&")) left = make(Kind::And, {}, predicate(std::move(left)), predicate(test()));
        return left;
    }

    Node test() {
        if (accept("!")) return make(Kind::Not, {}, predicate(accessors()));
        Node left = sum();
        for (const std::string_view symbol : {"==", "!=", "<>", "<=", ">=", "<", ">"}) {
            if (accept(symbol))
                return make(Kind::Comparison, symbol == "<>" ? "!=" : symbol, std::move(left), sum());
        }
        if (accept_word("is")) {
            if (!accept_word("unknown")) throw syntax_error();
            return make(Kind::IsUnknown, {}, predicate(std::move(left)));
        }
        if (accept_word("starts")) {
            if (!accept_word("with")) throw syntax_error();
            return make(Kind::StartsWith, {}, std::move(left), primary());
        }
        if (!accept_word("like_regex")) return left;
        Node pattern = make(Kind::Constant, json_string(quoted()));
        return make(Kind::LikeRegex, regex_flags(accept_word("flag") ? quoted() : ""), std::move(left),
                    std::move(pattern));
    }

    /// XQuery's flags, as those of PostgreSQL's own functions.
    static std::string regex_flags(std::string_view given) {
        if (given.find_first_not_of("ismxq") != std::string_view::npos)
            throw Error(sqlstate::kSyntaxError, "invalid input syntax for type jsonpath")
                .with_detail("A flag of like_regex is not recognized.");
        const auto has = [&](char flag) { return given.find(flag) != std::string_view::npos; };
        std::string flags = has('s') ? "s" : "p";
        if (has('m')) flags = has('s') ? "w" : "n";
        std::ranges::copy_if(given, std::back_inserter(flags),
                             [](char flag) { return flag != 's' && flag != 'm'; });
        return flags;
    }

    Node chain(std::string_view symbols, Node (PathParser::*operand)()) {
        Node left = (this->*operand)();
        while (!skip_spaces().empty() && symbols.find(rest_.front()) != std::string_view::npos) {
            const std::string_view symbol = utf8::take(rest_);
            left = make(Kind::Arithmetic, symbol, std::move(left), (this->*operand)());
        }
        return left;
    }

    Node sum() { return chain("+-", &PathParser::product); }
    Node product() { return chain("*/%", &PathParser::signed_value); }

    Node signed_value() {
        count_term();
        for (const std::string_view sign : {"-", "+"}) {
            if (accept(sign)) return make(Kind::Sign, sign, signed_value());
        }
        return accessors();
    }

    Node accessors() {
        for (Node node = primary();;) {
            if (accept(".")) {
                node = after_dot(std::move(node));
            } else if (accept("[")) {
                node = subscripts(std::move(node));
            } else if (accept("?")) {
                ++filters_;
                node = make(Kind::Filter, {}, std::move(node), predicate(parenthesized()));
                --filters_;
            } else {
                return node;
            }
        }
    }

    Node after_dot(Node operand) {
        if (accept("**")) return descendants(std::move(operand));
        if (accept("*")) return make(Kind::AllMembers, {}, std::move(operand));
        if (rest_.starts_with('"')) return make(Kind::Member, quoted(), std::move(operand));
        const std::string_view name = ascii::take_while(rest_, is_in_word);
        if (name.empty()) throw syntax_error();
        if (!accept("(")) return make(Kind::Member, name, std::move(operand));
        const std::string method = ascii::lowered(name);
        if (method == "datetime" || method == "keyvalue")
            throw unsupported(fmt::format("the jsonpath method .{}()", method));
        constexpr std::array kMethods{"type", "size", "double", "ceiling", "floor", "abs"};
        if (std::ranges::count(kMethods, method) == 0) throw syntax_error();
        expect(")");
        return make(Kind::Method, method, std::move(operand));
    }

    Node descendants(Node operand) {
        const auto level = [&] { return accept_word("last") ? make(Kind::Last, {}) : number(); };
        if (!accept("{"))
            return make(Kind::Descendants, {}, std::move(operand),
                        make(Kind::Constant, json_number(Numeric())), make(Kind::Last, {}));
        const Node least = level();
        Node node =
            make(Kind::Descendants, {}, std::move(operand), least, accept_word("to") ? level() : least);
        expect("}");
        return node;
    }

    Node subscripts(Node operand) {
        Node node = make(accept("*") ? Kind::AllElements : Kind::Elements, {}, std::move(operand));
        ++subscripts_;
        for (bool more = node.kind == Kind::Elements; more; more = accept(",")) {
            const std::string_view start = rest_;
            node.operands.push_back(sum());
            if (!accept_word("to")) rest_ = start;
            node.operands.push_back(sum());
        }
        --subscripts_;
        expect("]");
        return node;
    }

    Node parenthesized() {
        expect("(");
        Node inner = disjunction();
        expect(")");
        return inner;
    }

    Node primary() {
        if (skip_spaces().starts_with('(')) return parenthesized();
        if (rest_.starts_with('"')) return make(Kind::Constant, json_string(quoted()));
        if (accept("$")) {
            if (rest_.starts_with('"')) return make(Kind::Variable, quoted());
            const std::string_view name = ascii::take_while(rest_, is_in_word);
            return make(name.empty() ? Kind::Root : Kind::Variable, name);
        }
        if (accept("@")) {
            if (filters_ == 0) throw Error(sqlstate::kSyntaxError, "@ is not allowed in root expressions");
            return make(Kind::Current, {});
        }
        if (accept_word("last")) {
            if (subscripts_ == 0)
                throw Error(sqlstate::kSyntaxError, "LAST is allowed only in array subscripts");
            return make(Kind::Last, {});
        }
        if (accept_word("exists")) return make(Kind::Exists, {}, parenthesized());
        for (const std::string_view word : {"true", "false", "null"}) {
            if (accept_word(word)) return make(Kind::Constant, parse_json(word));
        }
        return number();
    }

    Node number() {
        const std::string_view start = skip_spaces();
        ascii::take_while(rest_, ascii::is_digit);
        if (ascii::take(rest_, '.')) ascii::take_while(rest_, ascii::is_digit);
        if (std::ranges::none_of(start.begin(), rest_.begin(), ascii::is_digit)) throw syntax_error();
        if (ascii::take(rest_, 'e') || ascii::take(rest_, 'E')) {
            ascii::take_sign(rest_);
            ascii::take_while(rest_, ascii::is_digit);
        }
        return make(Kind::Constant, json_number(Numeric::parse({start.begin(), rest_.begin()})));
    }

    /// A string has JSON's escapes.
    std::string quoted() {
        if (!skip_spaces().starts_with('"')) throw syntax_error();
        std::string json = "\"";
        for (rest_.remove_prefix(1); !ascii::take(rest_, '"');) {
            const bool is_escaped = ascii::take(rest_, '\\');
            if (rest_.empty()) throw syntax_error();
            if (is_escaped && std::string_view("\"\\bfnrtu").find(rest_.front()) != std::string_view::npos)
                json += '\\';
            json += utf8::take(rest_);
        }
        return std::string(Json(parse_json(json + '"')).string());
    }

    std::string_view rest_;
    std::size_t terms_ = 0;
    int filters_ = 0;
    int subscripts_ = 0;
};

}  // namespace

Path Path::parse(std::string_view text) {
    return PathParser(text).parse();
}

}  // namespace tideline::expr::jsonpath
