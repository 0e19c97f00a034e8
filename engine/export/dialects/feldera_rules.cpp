#include "export/dialects/feldera_rules.h"

#include "core/values/ascii.h"
#include "export/dialects/calcite_rules.h"

namespace tideline::exporting {

namespace feldera {
namespace {

using calcite::literal;
using calcite::Values;

/// Its own is in whole seconds.
std::string epoch_of(const Written& time) {
    return apply_spelling(
        "(EXTRACT(EPOCH FROM TIMESTAMP_TRUNC($1, SECOND)) + "
        "MOD(EXTRACT(MICROSECOND FROM $1), 1000000) * 0.000001)",
        std::array{time});
}

std::string date_bin(std::string_view /*name*/, Values values) {
    const bool is_local = values[1].type.is(TypeId::Timestamp);
    return calcite::binned(
        values, is_local ? "CAST($1 AS BIGINT)" : "CAST(CAST($1 AS TIMESTAMP) AS BIGINT)",
        is_local ? "CAST($1 AS TIMESTAMP)" : "CAST(CAST($1 AS TIMESTAMP) AS TIMESTAMP WITH TIME ZONE)");
}

std::string formatted(std::string_view name, Values values) {
    constexpr std::array<std::string_view, 10> kFields{"%Y", "%y", "%m", "%d",  "%H",
                                                       "%I", "%M", "%S", "%3f", "%6f"};
    const auto format = calcite::date_format(*values[1].constant, kFields, "T");
    if (!format) return {};
    if (name == "to_date") return fmt::format("PARSE_DATE({}, {})", literal(*format), values[0].text);
    return fmt::format("FORMAT_TIMESTAMP({}, CAST({} AS TIMESTAMP))", literal(*format), values[0].text);
}

std::string at_time_zone(std::string_view /*name*/, Values values) {
    const std::string& zone = *values[0].constant;
    if (zone != "UTC" && (zone.find('/') == std::string::npos || ascii::lowered(zone) == zone)) return {};
    return apply_spelling(values[1].type.is(TypeId::Timestamp)
                              ? "CAST(CONVERT_TIMEZONE($1, 'UTC', $2) AS TIMESTAMP WITH TIME ZONE)"
                              : "CONVERT_TIMEZONE('UTC', $1, CAST($2 AS TIMESTAMP))",
                          values);
}

std::string matches(std::string_view name, Values values) {
    return fmt::format("({}RLIKE({}, {}))", name.starts_with('!') ? "NOT " : "", values[0].text,
                       literal((name.ends_with('*') ? "(?si)" : "(?s)") + *values[1].constant));
}

/// Feldera's replaces every match, so the first alone is matched together with all before it.
std::string regexp_replace(std::string_view /*name*/, Values values) {
    const std::string& pattern = *values[1].constant;
    const std::string& replacement = *values[2].constant;
    if (replacement.find('$') != std::string::npos) return {};
    const bool is_global = values.size() == 4;
    return fmt::format("REGEXP_REPLACE({}, {}, {})", values[0].text,
                       literal(is_global ? "(?s)" + pattern : "(?s)^(.*?)(?:" + pattern + ")"),
                       literal(is_global ? replacement : "${1}" + replacement));
}

std::string read_json(const Written& json, const calcite::JsonPath& path, bool as_text) {
    std::string variant = "PARSE_JSON(" + json.text + ")";
    for (const auto& step : path) {
        const auto* key = std::get_if<std::string>(&step);
        variant += "[" + (key != nullptr ? literal(*key) : std::to_string(std::get<int>(step) + 1)) + "]";
    }
    if (!as_text) return "TO_JSON(" + variant + ")";
    return fmt::format(
        "CASE WHEN TYPEOF({0}) = 'VARCHAR' THEN CAST({0} AS VARCHAR) ELSE NULLIF(TO_JSON({0}), 'null') END",
        variant);
}

std::string json(std::string_view name, Values values) {
    return calcite::json_operator(name, values, read_json);
}

}  // namespace
}  // namespace feldera

std::vector<Rule> feldera_rules() {
    using calcite::kJsonAsText;
    return {
        {"sum", "nv", "SUM(CAST($1 AS DECIMAL(38, 6)))"},
        {"bool_and every", "b", "BOOL_AND($1)"},
        {"bool_or", "b", "BOOL_OR($1)"},
        {"rank dense_rank", ""},
        {"lag lead", "*"},
        {"lag lead", "* #"},
        {"lag lead", "* # *"},
        {"greatest", "ilnrfsdtz ...", "GREATEST_IGNORE_NULLS($*)"},
        {"least", "ilnrfsdtz ...", "LEAST_IGNORE_NULLS($*)"},
        {.names = "-", .arguments = "tz tz", .spell = calcite::by_epoch<feldera::epoch_of>},
        {.names = "extract date_part",
         .arguments = "'epoch tz",
         .spell = calcite::by_epoch<feldera::epoch_of>},
        {"extract", "'second tz", "(EXTRACT(MICROSECOND FROM $2) * 0.000001)"},
        {.names = "date_bin", .arguments = "w tz tz", .spell = feldera::date_bin},
        {"date_trunc", "'year|quarter|month|day|hour|minute|second tz", "TIMESTAMP_TRUNC($2, @1)"},
        {"date_trunc", "'week tz",
         "TIMESTAMPADD(DAY, 1 - EXTRACT(ISODOW FROM $2), TIMESTAMP_TRUNC($2, DAY))"},
        {.names = "to_char", .arguments = "tz !", .spell = feldera::formatted},
        {.names = "to_date",
         .arguments = "s !",
         .caution = calcite::kExactFormat,
         .spell = feldera::formatted},
        {.names = "timezone", .arguments = "! tz", .spell = feldera::at_time_zone},
        {"cast", "t s", R"(REGEXP_REPLACE(FORMAT_TIMESTAMP('%Y-%m-%d %H:%M:%S.%6f', $1), '\.?0+$$', ''))"},
        {"make_date", "i i i", "MAKE_DATE($*)"},
        {"date", "tz", "CAST($1 AS DATE)"},
        {.names = "~ !~ ~* !~*", .arguments = "s ~", .caution = kOtherMatch, .spell = feldera::matches},
        {.names = "regexp_replace",
         .arguments = "s ~ %",
         .caution = kOtherMatch,
         .spell = feldera::regexp_replace},
        {.names = "regexp_replace",
         .arguments = "s ~ % 'g",
         .caution = kOtherMatch,
         .spell = feldera::regexp_replace},
        {"ascii", "s", "ASCII($1)"},
        {"split_part", "s s i", "SPLIT_PART($*)"},
        {"lpad", "s # !", "(LEFT(REPEAT($3, $2), GREATEST($2 - CHAR_LENGTH($1), 0)) || LEFT($1, $2))"},
        {"rpad", "s # !", "LEFT($1 || REPEAT($3, $2), $2)"},
        {.names = "-> ->> #> #>> @>", .arguments = "j =", .caution = kJsonAsText, .spell = feldera::json},
        {"jsonb_array_elements_text", "j", "UNNEST(CAST(PARSE_JSON($1) AS VARCHAR ARRAY))", kJsonAsText},
        {"jsonb_array_length", "j", "CARDINALITY(CAST(PARSE_JSON($1) AS VARIANT ARRAY))"},
        {"generate_series", "il il", "UNNEST(ARRAY_REPEAT(0, CAST($2 - $1 + 1 AS INT)))"},
        {"string_to_array", "s !", "SPLIT($*)"},
        {"array_to_string", "a s ...", "ARRAY_TO_STRING($*)"},
    };
}

}  // namespace tideline::exporting
