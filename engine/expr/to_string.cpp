// Expressions as SQL, for people to read in EXPLAIN.
#include "core/spelling.h"
#include "core/values/text_form.h"
#include "core/values/utf8.h"
#include "expr/quantified.h"
#include "expr/registry.h"

namespace tideline::expr {
namespace {

/// From the loosest, as in PostgreSQL's grammar.
enum class Binding : std::uint8_t {
    Or,
    And,
    Not,
    Is,
    Comparison,
    Like,
    Operator,
    Sum,
    Product,
    Power,
    Sign,
    Atom
};

struct Phrase {
    std::string text;
    Binding binding = Binding::Atom;
};

Binding tighter(Binding binding) {
    return static_cast<Binding>(static_cast<int>(binding) + 1);
}

/// What an operand must bind as. A test inside a test gets parentheses even where the grammar needs
/// none, since few readers know how `NOT`, `IS`, `=` and `LIKE` rank.
Binding operand_of(Binding binding) {
    return std::max(tighter(binding), Binding::Operator);
}

struct Infix {
    std::string_view spelling;
    Binding binding;
};

Infix infix_form(std::string_view name) {
    using enum Binding;
    static const std::map<std::string_view, Infix> forms{{"~~", {"LIKE", Like}},
                                                         {"!~~", {"NOT LIKE", Like}},
                                                         {"~~*", {"ILIKE", Like}},
                                                         {"!~~*", {"NOT ILIKE", Like}},
                                                         {"$not_distinct", {"IS NOT DISTINCT FROM", Is}}};
    static const std::map<std::string_view, Binding> bindings{
        {"=", Comparison}, {"<>", Comparison}, {"<", Comparison}, {"<=", Comparison},
        {">", Comparison}, {">=", Comparison}, {"+", Sum},        {"-", Sum},
        {"*", Product},    {"/", Product},     {"%", Product},    {"^", Power}};
    if (forms.contains(name)) return forms.at(name);
    return {name, bindings.contains(name) ? bindings.at(name) : Operator};
}

Phrase literal_phrase(const Type& type, const Value& value) {
    constexpr std::size_t kLongest = 48;
    if (value.is_null()) return {"NULL"};
    if (type.is(TypeId::Boolean)) return {value.word() != 0 ? "true" : "false"};
    std::string text = format_value(type, value);
    const bool plain_number = type.is_number() && text.back() <= '9';
    if (utf8::length(text) > kLongest) text = std::string(utf8::prefix(text, kLongest)) + "…";
    if (plain_number) return {text, text.front() == '-' ? Binding::Sign : Binding::Atom};
    const bool obvious =
        type.is_string() || type.is(TypeId::Unknown) || type.array || type.is(TypeId::Record);
    return {(obvious ? "" : type.without_modifiers().short_name() + " ") + quote_literal(text)};
}

class SqlWriter {
public:
    explicit SqlWriter(const std::function<std::string(std::uint32_t)>& column_name)
        : column_name_(column_name) {}

    /// In parentheses, if it binds more loosely than its place demands.
    std::string write(const Expr& node, Binding least = Binding::Or) const {
        const Phrase result = phrase(node);
        return result.binding < least ? "(" + result.text + ")" : result.text;
    }

private:
    std::string list(const Exprs& nodes, std::string_view separator = ", ",
                     Binding least = Binding::Or) const {
        std::vector<std::string> items;
        for (const ExprPtr& node : nodes) items.push_back(write(*node, least));
        return fmt::format("{}", fmt::join(items, separator));
    }

    Phrase phrase(const Expr& node) const {
        switch (node.kind) {
            case Kind::Column: return {column_name_(node.column)};
            case Kind::Literal: return literal_phrase(node.type, node.literal);
            case Kind::Parameter: return {"?"};
            case Kind::Now: return {"mz_now()"};
            case Kind::Watermark: return {"current_watermark()"};
            case Kind::And: return {list(node.arguments, " AND ", Binding::And), Binding::And};
            case Kind::Or: return {list(node.arguments, " OR "), Binding::Or};
            case Kind::Coalesce: return {"coalesce(" + list(node.arguments) + ")"};
            case Kind::Case: return case_phrase(node.arguments);
            case Kind::InSet: return set_phrase(node);
            case Kind::ErrorOf: return {"error_of(" + list(node.arguments) + ")"};
            case Kind::Try: return {"try(" + list(node.arguments) + ")"};
            case Kind::Call: break;
        }
        if (node.closure) return {node.closure->name + "(" + list(node.arguments) + ")"};
        if (node.function->relabels) return phrase(*node.arguments.front());
        if (is_operator(node.function->name)) return operator_phrase(node);
        if (node.function->name.starts_with('$')) return syntax_phrase(node);
        return {node.function->name + "(" + list(node.arguments) + ")"};
    }

    Phrase case_phrase(const Exprs& parts) const {
        std::string text = "CASE";
        for (std::size_t i = 0; i + 1 < parts.size(); i += 2)
            text += " WHEN " + write(*parts[i]) + " THEN " + write(*parts[i + 1]);
        const Expr& otherwise = *parts.back();
        if (!otherwise.is(Kind::Literal) || !otherwise.literal.is_null()) text += " ELSE " + write(otherwise);
        return {text + " END"};
    }

    Phrase set_phrase(const Expr& node) const {
        constexpr std::size_t kMostShown = 8;
        const Expr& needle = *node.arguments.front();
        std::vector<std::string> items;
        for (const Value& member : *node.members) {
            if (items.size() == kMostShown) {
                items.push_back(fmt::format("… {} more", node.members->size() - kMostShown));
                break;
            }
            items.push_back(literal_phrase(needle.type, member).text);
        }
        return {fmt::format("{} IN ({})", write(needle, Binding::Operator), fmt::join(items, ", ")),
                Binding::Like};
    }

    Phrase operator_phrase(const Expr& node) const {
        const std::string& name = node.function->name;
        const Expr& last = *node.arguments.back();
        if (node.arguments.size() == 1) {
            const bool sign = name == "-" || name == "+";
            return {name + (sign ? "" : " ") + write(last, Binding::Atom),
                    sign ? Binding::Sign : Binding::Operator};
        }
        const auto [spelling, binding] = infix_form(name);
        const Binding left = std::max(binding, Binding::Operator);
        return {fmt::format("{} {} {}", write(*node.arguments.front(), left), spelling,
                            write(last, operand_of(binding))),
                binding};
    }

    Phrase negation_phrase(const Expr& negated) const {
        if (!negated.calls("$not_distinct"))
            return {"NOT " + write(negated, operand_of(Binding::Not)), Binding::Not};
        return {list(negated.arguments, " IS DISTINCT FROM ", operand_of(Binding::Is)), Binding::Is};
    }

    Phrase syntax_phrase(const Expr& node) const {
        static const std::map<std::string_view, std::string_view> tests{{"$is_null", " IS NULL"},
                                                                        {"$is_not_null", " IS NOT NULL"},
                                                                        {"$is_true", " IS TRUE"},
                                                                        {"$is_false", " IS FALSE"}};
        const std::string& name = node.function->name;
        const auto argument = [&](std::size_t i, Binding least = Binding::Or) {
            return write(*node.arguments[i], least);
        };
        if (tests.contains(name))
            return {argument(0, operand_of(Binding::Is)) + std::string(tests.at(name)), Binding::Is};
        if (name == "$not") return negation_phrase(*node.arguments.front());
        if (name == "$not_distinct") return operator_phrase(node);
        if (name == "$cast") return {argument(0, Binding::Atom) + "::" + node.type.short_name()};
        if (name == "$array") return {"ARRAY[" + list(node.arguments) + "]"};
        if (name == "$record") return {"ROW(" + list(node.arguments) + ")"};
        if (name == "$subscript") return {argument(0, Binding::Atom) + "[" + argument(1) + "]"};
        if (name == "$slice")
            return {argument(0, Binding::Atom) + "[" + argument(1) + ":" + argument(2) + "]"};
        if (name == "$field")
            return {"(" + argument(0) + ")." +
                    (*node.arguments[0]->type.fields)[node.arguments[1]->literal.word()].name};
        if (name == "$any" || name == "$all") {
            const auto [spelling, binding] = infix_form(quantified_operator(node).name);
            return {fmt::format("{} {} {} ({})", argument(0, operand_of(binding)), spelling,
                                name == "$any" ? "ANY" : "ALL", argument(1)),
                    binding};
        }
        return {name.substr(1) + "(" + list(node.arguments) + ")"};
    }

    const std::function<std::string(std::uint32_t)>& column_name_;
};

}  // namespace

std::string to_string(const Expr& root, const std::function<std::string(std::uint32_t)>& column_name) {
    return SqlWriter(column_name).write(root);
}

}  // namespace tideline::expr
