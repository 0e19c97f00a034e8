// Operators and functions, each of which the grammar must allow.
#include "core/values/ascii.h"
#include "export/query/expansions.h"
#include "export/query/query_writer.h"
#include "expr/calls.h"
#include "expr/coercion.h"
#include "expr/registry.h"
#include "expr/scalars/quoting.h"
#include "plan/calls.h"
#include "sql/binder/level.h"

namespace tideline::exporting {

namespace {

using expr::is_comparison;

bool unifies_arguments(std::string_view name) {
    return is_comparison(name) || is_among(name, {"coalesce", "nullif", "greatest", "least"});
}

bool is_keyword_call(std::string_view name) {
    return is_among(name, {"current_date", "current_timestamp", "localtime", "localtimestamp"});
}

/// The functions of the reference are PostgreSQL's, but for those about Tideline itself.
bool is_in_postgres(std::string_view name) {
    if (name == "datediff") return false;
    if (is_among(name, {"json_to_record", "jsonb_to_record", "json_to_recordset", "jsonb_to_recordset"}))
        return true;
    if (expr::is_operator(name) || unifies_arguments(name) || is_keyword_call(name) ||
        plan::window_function_named(name) ||
        is_among(name, {"cast", "grouping", "now", "random", "gen_random_uuid"}))
        return true;
    return std::ranges::any_of(
        expr::Registry::instance().chapters(), [&](const expr::Registry::Chapter& chapter) {
            return !chapter.title.ends_with("system") &&
                   std::ranges::count(chapter.functions, name, &expr::Function::name) > 0;
        });
}

bool has_call(const Grammar& grammar, std::string_view name, std::span<const Written> arguments) {
    return find_rule(grammar.rules(), name, arguments) != nullptr ||
           (grammar.has(Feature::Everything) && is_in_postgres(name));
}

bool depends_on_zone(std::string_view name, std::span<const Written> arguments, const Type& result) {
    const auto is_zoned = [](const Written& value) { return value.type.id == TypeId::TimestampTz; };
    if (is_among(name, {"timezone", "to_timestamp", "count", "min", "max", "lag", "lead", "first_value",
                        "last_value", "date_bin"}))
        return name == "to_timestamp" && arguments.size() > 1;
    // Hours are as long in one zone as in another, and days are not.
    if (is_among(name, {"+", "-"}) && arguments.back().type.is(TypeId::Interval) &&
        arguments.back().literal && std::ranges::none_of(*arguments.back().literal, ascii::is_letter))
        return false;
    if (unifies_arguments(name) || name == "-") {
        if (std::ranges::all_of(arguments, is_zoned)) return false;
    }
    return std::ranges::any_of(arguments, is_zoned) ||
           (result.id == TypeId::TimestampTz && !arguments.empty());
}

bool may_be_zero(const ast::Expr& source, const Written& value) {
    const auto* call = source.as<ast::Call>();
    return !value.constant && !value.literal && (call == nullptr || call->name != "nullif");
}

std::string describe_call(std::string_view name, std::span<const Written> arguments) {
    std::vector<std::string> types;
    for (const Written& argument : arguments) types.push_back(argument.type.without_modifiers().short_name());
    if (name == "cast") return fmt::format("a cast from {} to {}", types[0], types[1]);
    if (!expr::is_operator(name)) return fmt::format("{}({})", name, joined(types));
    return types.size() == 1 ? fmt::format("{} {}", name, types[0])
                             : fmt::format("{} {} {}", types[0], name, types[1]);
}

Binding binding_of(std::string_view symbol) {
    if (is_among(symbol, {"*", "/", "%"})) return Binding::Product;
    if (is_among(symbol, {"+", "-"})) return Binding::Sum;
    return is_comparison(symbol) || symbol.find("LIKE") != std::string_view::npos ? Binding::Comparison
                                                                                  : Binding::Other;
}

std::string_view keyword_for(std::string_view symbol) {
    constexpr std::array<std::string_view, 4> kSymbols{"~~", "!~~", "~~*", "!~~*"};
    constexpr std::array kKeywords{"LIKE", "NOT LIKE", "ILIKE", "NOT ILIKE"};
    const auto* const found = std::ranges::find(kSymbols, symbol);
    return found == kSymbols.end() ? symbol : kKeywords.at(found - kSymbols.begin());
}

/// Whether PostgreSQL asks the database's locale what is a letter, and what its other case is.
bool depends_on_letters(std::string_view name, std::span<const Written> arguments) {
    return (is_among(name, {"upper", "lower", "initcap", "~~*", "!~~*", "~", "!~", "~*", "!~*"}) ||
            name.starts_with("regexp_")) &&
           arguments.front().type.is_string() && arguments.front().type.collation == nullptr;
}

}  // namespace

std::string QueryWriter::spelled(std::string_view name, std::span<const Written> arguments,
                                 const Type& result) {
    if (target_ != nullptr) return {};
    if (!arguments.empty() && depends_on_letters(name, arguments)) job_.note_letters();
    const Rule* rule = find_rule(grammar_.rules(), name, arguments);
    const bool is_postgres = grammar_.has(Feature::Everything);
    if (rule == nullptr && !has_call(grammar_, name, arguments))
        throw grammar_.lacks(describe_call(name, arguments));
    if ((is_postgres || zone_ != "UTC") && depends_on_zone(name, arguments, result)) {
        const std::string construct = describe_call(name, arguments);
        if (!is_postgres) throw grammar_.lacks(construct + " in the time zone " + zone_);
        job_.caution(construct,
                     fmt::format("It gives the same only while the session's time zone is {}.", zone_));
    }
    if (rule == nullptr) return {};
    if (!rule->caution.empty()) job_.caution(describe_call(name, arguments), std::string(rule->caution));
    std::string text = rule->applied_to(name, arguments);
    if (text.size() > kLongestRewrite) throw grammar_.lacks(fmt::format("{} nested so deeply", name));
    return text;
}

/// A literal gets the type that it was resolved to here.
std::vector<Written> QueryWriter::arguments(std::string_view name, const ast::Exprs& sources,
                                            const ast::Expr& whole, Level& level) {
    if (unifies_arguments(name)) return comparable(sources, level, false);
    const expr::Expr* bound = facts_.value(whole);
    const bool is_resolved =
        bound != nullptr && bound->calls(name) && bound->arguments.size() == sources.size();
    const Type otherwise = grammar_.has(Feature::Everything) ? TypeId::Unknown : TypeId::Text;
    const bool has_real = std::ranges::any_of(
        sources, [&](const ast::ExprPtr& source) { return facts_.type(*source).is(TypeId::Real); });
    std::vector<Written> values;
    for (const ast::ExprPtr& source : sources) {
        const Type resolved = is_resolved ? bound->arguments[values.size()]->type : Type();
        Written& value = values.emplace_back(
            expression_as_literal(*source, resolved.is(TypeId::Unknown) ? otherwise : resolved, level));
        if (grammar_.has(Feature::Coercion)) continue;
        // The target would choose another overload, or has none for these types.
        if (is_among(name, {"||", "concat", "concat_ws"}) &&
            (value.type.is_number() || value.type.has_date()) && facts_.type(whole).is_string()) {
            value = cast(value, TypeId::Text);
        } else if (value.type.is(TypeId::Real) && facts_.type(whole).is(TypeId::Double)) {
            value = cast(value, TypeId::Double);
        } else if (value.type.id != resolved.id && (!value.constant || has_real) &&
                   ((resolved.is(TypeId::Double) && value.type.is_number()) ||
                    (resolved.has_date() && value.type.has_date()))) {
            value = cast(value, resolved);
        }
    }
    if (grammar_.has_transient_rows() && is_among(name, {"/", "%", "mod"}) &&
        may_be_zero(*sources.back(), values.back())) {
        caution("a division",
                "By zero it gives NULL, since a row that was never true could otherwise stop the job.");
        values.back() = {fmt::format("NULLIF({}, 0)", values.back().text), values.back().type};
    }
    return values;
}

Written QueryWriter::write(const ast::Operator& operation, const ast::Expr& source, Level& level) {
    const ast::Expr& last = *operation.operands.back();
    const sql::Override shifting(is_shifting_,
                                 is_among(operation.symbol, {"+", "-"}) && facts_.type(source).has_date() &&
                                     (last.as<ast::Cast>() != nullptr || last.as<ast::Literal>() != nullptr));
    std::vector<Written> operands = temporal_operands(operation, level);
    if (operands.empty()) {
        const sql::Override by_order(orders_fields_, orders(operation.symbol));
        operands = arguments(operation.symbol, operation.operands, source, level);
        if (orders(operation.symbol)) order_alike(operands);
        if (std::string own = spelled(operation.symbol, operands, facts_.type(source)); !own.empty())
            return {std::move(own)};
    }
    const std::string_view symbol = keyword_for(operation.symbol);
    if (operands.size() == 1)
        return {fmt::format("{} {}", symbol, operands.front().at_least(Binding::Atom)), {}, Binding::Other};
    const Binding binding = binding_of(symbol);
    // Targets agree on the order of arithmetic, and of little else.
    const bool is_arithmetic = binding >= Binding::Sum;
    const Binding plain = binding == Binding::Comparison ? Binding::Sum : Binding::Atom;
    const Binding tighter = binding == Binding::Sum ? Binding::Product : Binding::Atom;
    return {fmt::format("{} {} {}", operands[0].at_least(is_arithmetic ? binding : plain), symbol,
                        operands[1].at_least(is_arithmetic ? tighter : plain)),
            {},
            binding};
}

std::string QueryWriter::plain_call(const ast::Call& call, const Object* routine,
                                    std::span<const Written> arguments, Level& level) {
    std::string list = call.star ? "*" : apply_spelling("$*", arguments);
    if (call.is_variadic) list.insert(list.size() - arguments.back().text.size(), "VARIADIC ");
    if (is_keyword_call(call.name) && arguments.empty()) return ascii::uppered(call.name);
    const bool is_word = !arguments.empty() && arguments.front().constant &&
                         std::ranges::all_of(*arguments.front().constant, ascii::is_letter);
    if (call.name == "extract" && is_word) return apply_spelling("EXTRACT(@1 FROM $2)", arguments);
    if (call.name == "position") return apply_spelling("POSITION($2 IN $1)", arguments);
    const bool is_syntax = unifies_arguments(call.name) || is_keyword_call(call.name) ||
                           is_among(call.name, {"grouping", "left", "right", "substring"});
    std::string name = is_syntax ? call.name : expr::quote_name_if_needed(call.name);
    if (routine != nullptr)
        name = grammar_.has(Feature::Everything) ? grammar_.Grammar::relation(*routine)
                                                 : grammar_.relation(*routine);
    if (call.order_by.empty()) return fmt::format("{}({})", name, list);
    return call.within_group
               ? fmt::format("{}({}) WITHIN GROUP ({})", name, list, sort_keys(call.order_by, level))
               : fmt::format("{}({} {})", name, list, sort_keys(call.order_by, level));
}

Written QueryWriter::write(const ast::Call& call, const ast::Expr& source, Level& level) {
    const Object* routine = routine_of(call, source);
    if (const auto drawn = routine == nullptr ? sequence_call(call, level) : std::nullopt) return *drawn;
    if (must_inline(routine)) return inlined_value(*routine, call, facts_.type(source), level);
    if (routine != nullptr && !grammar_.has(Feature::Everything)) {
        if (!job_.is_declared(*routine)) throw grammar_.lacks(routine->title());
        std::vector<Written> values;
        for (const NamedValue& each : placed_arguments(*routine, call, level)) values.push_back(each.value);
        return {plain_call(call, routine, values, level)};
    }
    if (call.is_variadic) grammar_.require(Feature::Everything, "VARIADIC");
    if (routine == nullptr && call.arguments.size() == 1 && !expr::function_kind(call.name) &&
        expr::is_type_name(call.name))
        return write(ast::Cast{call.arguments.front(), {call.name}}, source, level);
    if (call.over || is_aggregate(source)) return aggregate(call, source, routine, level);
    if (routine != nullptr || call.is_variadic)
        return {plain_call(call, routine, routine_arguments(call, level), level)};

    if (std::string part = part_of_age(call, facts_.type(source), level); !part.empty())
        return {std::move(part)};

    std::vector<Written> values = arguments(call.name, call.arguments, source, level);
    if (may_rewrite() && !has_call(*target_, call.name, values)) {
        if (std::string simpler = expanded_call(call.name, values); !simpler.empty())
            return {rewritten(std::move(simpler))};
    }
    const bool is_by_order = is_among(call.name, {"greatest", "least"});
    if (is_by_order) order_alike(values);
    std::string text = spelled(call.name, values, facts_.type(source));
    if (text.empty()) text = plain_call(call, nullptr, values, level);
    if (expr::function_kind(call.name) != expr::FunctionKind::Table || level.query == nullptr)
        return {is_by_order ? unordered(text, facts_.type(source)) : text};
    grammar_.require(Feature::SetFunctions, "a function of several rows, outside FROM");
    // Several in one list would be read side by side, which a join does not do.
    if (!must_rewrite(Feature::SetFunctions) || !level.may_add || level.is_aggregated) return {text};
    if (std::exchange(level.has_set_function, true))
        throw target_->lacks("several functions of several rows");
    const std::string alias = new_alias("elements");
    level.joins += rewritten(fmt::format("\nCROSS JOIN {} AS {} (element)", text, alias));
    return {alias + ".element"};
}

}  // namespace tideline::exporting
