// Operators, functions, aggregates and windows, each of which the grammar must allow.
#include "core/values/ascii.h"
#include "export/query/query_writer.h"
#include "expr/calls.h"
#include "expr/coercion.h"
#include "expr/registry.h"
#include "expr/scalars/quoting.h"
#include "plan/calls.h"

namespace tideline::exporting {

namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
}

using expr::is_comparison;

bool unifies_arguments(std::string_view name) {
    return is_comparison(name) || is_among(name, {"coalesce", "nullif", "greatest", "least"});
}

bool is_keyword_call(std::string_view name) {
    return is_among(name, {"current_date", "current_timestamp", "localtime", "localtimestamp"});
}

/// The functions of the reference are PostgreSQL's, but for those about Tideline itself.
bool is_in_postgres(std::string_view name) {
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

bool depends_on_zone(std::string_view name, std::span<const Written> arguments, const Type& result) {
    const auto is_zoned = [](const Written& value) { return value.type.id == TypeId::TimestampTz; };
    if (is_among(name, {"timezone", "to_timestamp", "count", "min", "max", "lag", "lead", "first_value",
                        "last_value"}))
        return name == "to_timestamp" && arguments.size() > 1;
    if (unifies_arguments(name) || name == "-") {
        if (std::ranges::all_of(arguments, is_zoned)) return false;
    }
    return std::ranges::any_of(arguments, is_zoned) ||
           (result.id == TypeId::TimestampTz && !arguments.empty());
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

/// With what it takes from the window that it names.
ast::Window whole_window(ast::Window window, const std::vector<ast::Window>& named) {
    if (window.base.empty()) return window;
    ast::Window base = whole_window(*std::ranges::find(named, window.base, &ast::Window::name), named);
    if (!window.order_by.empty()) base.order_by = window.order_by;
    if (window.frame) base.frame = window.frame;
    return base;
}

}  // namespace

std::string_view QueryWriter::spelling(std::string_view name, std::span<const Written> arguments,
                                       const Type& result) {
    const Rule* rule = find_rule(grammar_.rules(), name, arguments);
    const bool is_postgres = grammar_.has(Feature::Everything);
    if (rule == nullptr && !(is_postgres && is_in_postgres(name)))
        throw grammar_.lacks(describe_call(name, arguments));
    if ((is_postgres || zone_ != "UTC") && depends_on_zone(name, arguments, result)) {
        const std::string construct = describe_call(name, arguments);
        if (!is_postgres) throw grammar_.lacks(construct + " in the time zone " + zone_);
        job_.caution(construct,
                     fmt::format("It gives the same only while the session's time zone is {}.", zone_));
    }
    if (rule == nullptr) return {};
    if (!rule->caution.empty()) job_.caution(describe_call(name, arguments), std::string(rule->caution));
    return rule->spelling;
}

/// A literal gets the type that it was resolved to here.
std::vector<Written> QueryWriter::arguments(std::string_view name, const ast::Exprs& sources,
                                            const ast::Expr& whole, Level& level) {
    if (unifies_arguments(name)) return comparable(sources, level, false);
    const expr::Expr* bound = facts_.value(whole);
    const bool is_resolved =
        bound != nullptr && bound->calls(name) && bound->arguments.size() == sources.size();
    const Type otherwise = grammar_.has(Feature::Everything) ? TypeId::Unknown : TypeId::Text;
    std::vector<Written> values;
    for (const ast::ExprPtr& source : sources) {
        const Type resolved = is_resolved ? bound->arguments[values.size()]->type : Type();
        values.push_back(
            expression_as_literal(*source, resolved.is(TypeId::Unknown) ? otherwise : resolved, level));
    }
    return values;
}

Written QueryWriter::write(const ast::Operator& operation, const ast::Expr& source, Level& level) {
    std::vector<Written> operands = temporal_operands(operation, level);
    if (operands.empty()) {
        operands = arguments(operation.symbol, operation.operands, source, level);
        if (const std::string_view own = spelling(operation.symbol, operands, facts_.type(source));
            !own.empty())
            return {apply_spelling(own, operands)};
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

/// None unless it compares mz_now(), which a target that has it allows only so.
std::vector<Written> QueryWriter::temporal_operands(const ast::Operator& operation, Level& level) {
    const auto is_now = [](const ast::ExprPtr& side) {
        const auto* call = side->as<ast::Call>();
        return call != nullptr && call->name == "mz_now";
    };
    const auto* whole = level.whole_condition != nullptr && !level.is_negated
                            ? level.whole_condition->as<ast::Operator>()
                            : nullptr;
    if (!grammar_.has(Feature::MzNow) || whole != &operation || !is_comparison(operation.symbol) ||
        operation.symbol == "<>" || std::ranges::count_if(operation.operands, is_now) != 1)
        return {};
    std::vector<Written> operands;
    for (const ast::ExprPtr& side : operation.operands)
        operands.push_back(is_now(side) ? Written{"mz_now()", TypeId::BigInt} : expression(*side, level));
    for (const Written& side : operands) {
        if (!side.type.is_integer() && !side.type.is(TypeId::Numeric) && !side.type.is(TypeId::Timestamp) &&
            !side.type.is(TypeId::TimestampTz))
            throw grammar_.lacks("mz_now() compared with " + side.type.short_name());
    }
    if (!is_on_the_clock_)
        job_.caution("mz_now() off the system timeline",
                     "There it is the time of day, in Unix milliseconds.");
    return operands;
}

std::string QueryWriter::sort_keys(const std::vector<ast::SortKey>& keys, Level& level) {
    std::vector<std::string> written;
    written.reserve(keys.size());
    for (const ast::SortKey& key : keys)
        written.push_back(expression(*key.value, level).text + direction(key));
    return "ORDER BY " + joined(written);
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
    if (routine != nullptr) name = grammar_.Grammar::relation(*routine);
    if (call.order_by.empty()) return fmt::format("{}({})", name, list);
    return call.within_group
               ? fmt::format("{}({}) WITHIN GROUP ({})", name, list, sort_keys(call.order_by, level))
               : fmt::format("{}({} {})", name, list, sort_keys(call.order_by, level));
}

Written QueryWriter::write(const ast::Call& call, const ast::Expr& source, Level& level) {
    const Object* routine = routine_of(call, source);
    if (const auto drawn = routine == nullptr ? sequence_call(call, level) : std::nullopt) return *drawn;
    if (routine != nullptr) grammar_.require(Feature::Everything, routine->title());
    if (call.is_variadic) grammar_.require(Feature::Everything, "VARIADIC");
    if (routine == nullptr && call.arguments.size() == 1 && !expr::function_kind(call.name) &&
        expr::is_type_name(call.name))
        return write(ast::Cast{call.arguments.front(), {call.name}}, source, level);
    const bool is_aggregate = routine != nullptr
                                  ? routine->kind() == Kind::Aggregate
                                  : expr::function_kind(call.name) == expr::FunctionKind::Aggregate;
    const bool was_in_aggregate = std::exchange(level.is_in_aggregate, level.is_in_aggregate || is_aggregate);
    const std::vector<Written> values = routine != nullptr || call.is_variadic
                                            ? routine_arguments(call, level)
                                            : arguments(call.name, call.arguments, source, level);
    const std::string_view own =
        routine != nullptr ? std::string_view() : spelling(call.name, values, facts_.type(source));
    if (call.within_group) grammar_.require(Feature::Everything, "WITHIN GROUP");
    // An aggregate that has a spelling of its own takes no heed of order.
    std::string text = own.empty() ? plain_call(call, routine, values, level) : apply_spelling(own, values);
    if (call.distinct && !call.order_by.empty() && own.empty())
        grammar_.require(Feature::Everything, "an aggregate with both DISTINCT and ORDER BY");
    if (call.distinct) text.insert(text.find('(') + 1, "DISTINCT ");
    if (call.filter)
        text += fmt::format(" FILTER (WHERE {})", expression_as(*call.filter, TypeId::Boolean, level).text);
    if ((routine != nullptr ? is_aggregate : call.name.ends_with("_agg")) && call.order_by.empty())
        job_.caution(call.name + " with no ORDER BY", "Its elements may be in another order.");
    level.is_in_aggregate = was_in_aggregate;
    if (call.over) return {text + over(call, source, level)};
    level.is_aggregated |= is_aggregate;
    return {text};
}

std::string QueryWriter::over(const ast::Call& call, const ast::Expr& source, Level& level) {
    const ast::Window window = whole_window(*call.over, std::get<ast::Select>(level.query->body).windows);
    if (call.name != "row_number" || !top_row_numbers_.contains(&source) || window.order_by.empty())
        grammar_.require(Feature::Windows, "a window function, other than a row_number() that WHERE bounds");
    if (window.partition_by.empty())
        grammar_.require(Feature::GlobalWindows, "a window with no PARTITION BY");
    const bool is_framed = !is_among(call.name, {"row_number", "rank", "dense_rank", "lag", "lead"});
    if (!is_framed && window.order_by.empty())
        grammar_.require(Feature::Everything, call.name + " with no ORDER BY");
    if (is_framed && !window.frame && !window.order_by.empty())
        grammar_.require(Feature::PeerFrames, "a window's default frame");
    const bool counts_rows = window.frame && window.frame->unit == ast::Frame::Unit::Rows;
    if (counts_rows ||
        is_among(call.name, {"row_number", "ntile", "lag", "lead", "first_value", "last_value", "nth_value"}))
        job_.caution(call.name + " over a window",
                     "Rows that tie in its ORDER BY may be taken in another order.");

    std::vector<std::string> keys;
    for (const ast::ExprPtr& key : window.partition_by) keys.push_back(expression(*key, level).text);
    std::vector<std::string> clauses;
    if (!keys.empty()) clauses.push_back("PARTITION BY " + joined(keys));
    if (!window.order_by.empty()) clauses.push_back(sort_keys(window.order_by, level));
    if (window.frame && is_framed) clauses.push_back(frame(*window.frame, level));
    return " OVER (" + joined(clauses, " ") + ")";
}

std::string QueryWriter::frame(const ast::Frame& frame, Level& level) {
    constexpr std::array kUnits{"ROWS", "RANGE", "GROUPS"};
    constexpr std::array kBounds{"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING",
                                 "UNBOUNDED FOLLOWING"};
    constexpr std::array kExclusions{"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"};
    if (frame.unit != ast::Frame::Unit::Rows || frame.exclusion != ast::Frame::Exclusion::None)
        grammar_.require(Feature::Everything, "a frame of RANGE or GROUPS, or with EXCLUDE");
    const auto bound = [&](const ast::FrameBound& edge) {
        return (edge.offset ? count(*edge.offset, level) : "") +
               kBounds.at(static_cast<std::size_t>(edge.kind));
    };
    return fmt::format("{} BETWEEN {} AND {}{}", kUnits.at(static_cast<std::size_t>(frame.unit)),
                       bound(frame.start), bound(frame.end),
                       kExclusions.at(static_cast<std::size_t>(frame.exclusion)));
}

}  // namespace tideline::exporting
