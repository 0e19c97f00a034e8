// Conditions on the present time, series of times, and ages.
#include "core/values/ascii.h"
#include "core/values/times/interval.h"
#include "export/query/expansions.h"
#include "export/query/query_writer.h"
#include "expr/calls.h"
#include "sql/binder/level.h"

namespace tideline::exporting {

namespace {

bool is_the_time(const ast::Expr& source) {
    const auto* call = source.as<ast::Call>();
    return call != nullptr && is_among(call->name, {"mz_now", "now", "current_timestamp"});
}

/// Null unless it adds to the time, or takes from it.
const ast::Operator* shift_of_time(const ast::Expr& source) {
    const auto* sum = source.as<ast::Operator>();
    return sum != nullptr && is_among(sum->symbol, {"+", "-"}) && sum->operands.size() == 2 &&
                   is_the_time(*sum->operands.front()) &&
                   sum->operands.back()->as<ast::ColumnRef>() == nullptr
               ? sum
               : nullptr;
}

}  // namespace

/// None unless it compares the time, which a target that has it allows only so.
std::vector<Written> QueryWriter::temporal_operands(const ast::Operator& operation, Level& level) {
    const auto* whole = level.whole_condition != nullptr && !level.is_negated
                            ? level.whole_condition->as<ast::Operator>()
                            : nullptr;
    if (!(grammar_.has(Feature::MzNow) || grammar_.has(Feature::Now)) || whole != &operation ||
        !expr::is_comparison(operation.symbol) || operation.symbol == "<>")
        return {};
    const auto now = std::ranges::find_if(operation.operands, [](const ast::ExprPtr& side) {
        return is_the_time(*side) || shift_of_time(*side) != nullptr;
    });
    if (now == operation.operands.end()) return {};
    const bool is_first = now == operation.operands.begin();
    Written other = expression(*operation.operands.at(is_first ? 1 : 0), level);
    const bool is_timestamp = other.type.is(TypeId::Timestamp) || other.type.is(TypeId::TimestampTz);
    const ast::Operator* shift = shift_of_time(**now);
    const bool is_number = other.type.is_integer() || other.type.is(TypeId::Numeric);
    if (is_timestamp ? zone_ != "UTC" && other.type.is(TypeId::Timestamp)
                     : !is_number || !grammar_.has(Feature::MzNow))
        throw grammar_.lacks("mz_now() compared with " + other.type.short_name());
    // The time must stand alone, so what is added to it is taken from the other side.
    if (shift != nullptr) {
        const sql::Override shifting(is_shifting_, true);
        const std::array operands{other,
                                  expression_as_literal(*shift->operands.back(), TypeId::Interval, level)};
        if (operands[1].literal && operands[1].type.is(TypeId::Interval) &&
            Interval::parse(*operands[1].literal).months != 0)
            caution("the time plus or minus months",
                    "It is moved to the other side, which differs at a month's end.");
        const std::string_view opposite = shift->symbol == "+" ? "-" : "+";
        other.text = spelled(opposite, operands, other.type);
        if (other.text.empty()) other.text = apply_spelling(fmt::format("($1 {} $2)", opposite), operands);
    }
    if (!is_on_the_clock_)
        caution("mz_now() off the system timeline", "There it is the time of day, in Unix milliseconds.");
    const Written time{grammar_.has(Feature::MzNow) ? "mz_now()" : "NOW()"};
    return is_first ? std::vector{time, other} : std::vector{other, time};
}

std::string QueryWriter::series_of_times(const ast::Expr& source, Level& level) {
    const ast::Call& call = *source.as<ast::Call>();
    if (!must_rewrite(Feature::SetFunctions) || call.name != "generate_series" || call.arguments.size() != 3)
        return {};
    const Written step = expression_as_literal(*call.arguments[2], TypeId::Interval, level);
    if (!step.type.is(TypeId::Interval) || !step.literal) return {};
    const Interval length = Interval::parse(*step.literal);
    if (length.months != 0 || length.span() <= 0 || length.span() % 1'000'000 != 0) return {};
    const Type type =
        facts_.type(*call.arguments[0]).is(TypeId::Timestamp) ? TypeId::Timestamp : TypeId::TimestampTz;
    const std::string first = cast(expression(*call.arguments[0], level), type).text;
    const std::string last = cast(expression(*call.arguments[1], level), type).text;
    const std::string steps = new_alias("steps");
    return rewritten(
        fmt::format("SELECT {0} + {1}.step * {2} AS moment\nFROM generate_series(0, "
                    "CAST(floor(CAST(extract(epoch FROM {3} - {0}) "
                    "AS float8) / {4}) AS integer)) AS {1} (step)",
                    first, steps, step.text, last, static_cast<Word>(length.span() / 1'000'000)));
}

std::string QueryWriter::part_of_age(const ast::Call& call, const Type& result, Level& level) {
    if (!must_rewrite(Feature::Everything) || !is_among(call.name, {"extract", "date_part"})) return {};
    const ast::Expr& interval = *call.arguments.back();
    const auto* age = interval.as<ast::Call>();
    if (age == nullptr || age->name != "age" || routine_of(*age, interval) != nullptr) return {};
    const Written field = expression(*call.arguments.front(), level);
    const std::string number = field_of_age(ascii::lowered(field.constant.value_or("")),
                                            arguments(age->name, age->arguments, interval, level));
    return number.empty() ? "" : rewritten(fmt::format("CAST({} AS {})", number, grammar_.type(result)));
}

}  // namespace tideline::exporting
