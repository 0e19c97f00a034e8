#include "export/dialects/flink_grammar.h"

#include "core/values/ascii.h"
#include "export/dialects/calcite_rules.h"
#include "export/query/syntax.h"

namespace tideline::exporting {

namespace flink {
namespace {

using calcite::literal;
using calcite::Values;

// Flink's own fields, differences and casts of timestamps drop fractions, or are wrong before 1970. Their
// text is right.
constexpr std::string_view kDay = "CAST(DATE_FORMAT($2, 'yyyy-MM-dd') AS DATE)";
constexpr std::string_view kSeconds = "UNIX_TIMESTAMP(DATE_FORMAT($1, 'yyyy-MM-dd HH:mm:ss'))";

std::string epoch_of(const Written& time) {
    if (time.type.is(TypeId::Date))
        return apply_spelling("(CAST(TIMESTAMPDIFF(DAY, DATE '1970-01-01', $1) AS BIGINT) * 86400)",
                              std::array{time});
    return apply_spelling(fmt::format("({} + CAST(DATE_FORMAT($1, '0.SSSSSS') AS DECIMAL(7, 6)))", kSeconds),
                          std::array{time});
}

std::string field(std::string_view name, Values values) {
    const std::map<std::string, std::string> fields{
        {"year", "DATE_FORMAT($2, 'yyyy')"},
        {"quarter", "DATE_FORMAT($2, 'Q')"},
        {"month", "DATE_FORMAT($2, 'M')"},
        {"day", "DATE_FORMAT($2, 'd')"},
        {"doy", "DATE_FORMAT($2, 'D')"},
        {"hour", "DATE_FORMAT($2, 'H')"},
        {"minute", "DATE_FORMAT($2, 'm')"},
        {"week", fmt::format("WEEK({})", kDay)},
        {"dow", fmt::format("DAYOFWEEK({}) - 1", kDay)},
        {"isodow", fmt::format("MOD(DAYOFWEEK({}) + 5, 7) + 1", kDay)}};
    const auto found = fields.find(ascii::lowered(*values[0].constant));
    if (found == fields.end()) return {};
    return apply_spelling(
        fmt::format("CAST({} AS {})", found->second, name == "extract" ? "BIGINT" : "DOUBLE"), values);
}

std::string date_bin(std::string_view /*name*/, Values values) {
    return calcite::binned(values, fmt::format("{} * 1000 + CAST(DATE_FORMAT($1, 'SSS') AS INT)", kSeconds),
                           values[1].type.is(TypeId::Timestamp)
                               ? "CAST(TO_TIMESTAMP_LTZ($1, 3) AS TIMESTAMP(6))"
                               : "TO_TIMESTAMP_LTZ($1, 3)");
}

std::string date_trunc(std::string_view /*name*/, Values values) {
    const std::string unit = ascii::lowered(*values[0].constant);
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kFormats{
        {{"year", "yyyy-01-01"},
         {"month", "yyyy-MM-01"},
         {"day", "yyyy-MM-dd"},
         {"hour", "yyyy-MM-dd HH:00:00"},
         {"minute", "yyyy-MM-dd HH:mm:00"},
         {"second", "yyyy-MM-dd HH:mm:ss"}}};
    const auto start_of = [&](std::string_view whole) {
        return fmt::format("CAST(DATE_FORMAT($2, '{}') AS {})",
                           std::ranges::find(kFormats, whole, &decltype(kFormats)::value_type::first)->second,
                           values[1].type.is(TypeId::Timestamp) ? "TIMESTAMP(6)" : "TIMESTAMP_LTZ(6)");
    };
    if (unit == "week") {
        return apply_spelling(fmt::format("TIMESTAMPADD(DAY, -CAST(MOD(DAYOFWEEK({}) + 5, 7) AS INT), {})",
                                          kDay, start_of("day")),
                              values);
    }
    if (unit == "quarter") {
        return apply_spelling(
            fmt::format("TIMESTAMPADD(MONTH, CAST(QUARTER({}) - 1 AS INT) * 3, {})", kDay, start_of("year")),
            values);
    }
    return apply_spelling(start_of(unit), values);
}

std::string formatted(std::string_view name, Values values) {
    constexpr std::array<std::string_view, 10> kFields{"yyyy", "yy", "MM", "dd",  "HH",
                                                       "hh",   "mm", "ss", "SSS", "SSSSSS"};
    const auto format = calcite::date_format(*values[1].constant, kFields, "'T'");
    if (!format) return {};
    return fmt::format("{}({}, {})", name == "to_char" ? "DATE_FORMAT" : "TO_DATE", values[0].text,
                       literal(*format));
}

/// Only a zone's full name means the same in Java.
std::string at_time_zone(std::string_view /*name*/, Values values) {
    const std::string& zone = *values[0].constant;
    const bool is_local = values[1].type.is(TypeId::Timestamp);
    const std::string_view type = is_local ? "TIMESTAMP_LTZ(6)" : "TIMESTAMP(6)";
    if (ascii::lowered(zone) == "utc") return fmt::format("CAST({} AS {})", values[1].text, type);
    if (zone.find('/') == std::string::npos || ascii::lowered(zone) == zone) return {};
    return apply_spelling(fmt::format("CAST(CONVERT_TZ(DATE_FORMAT($2, 'yyyy-MM-dd HH:mm:ss'), {}) || "
                                      "DATE_FORMAT($2, '.SSSSSS') AS {})",
                                      is_local ? "$1, 'UTC'" : "'UTC', $1", type),
                          values);
}

std::string matches(std::string_view name, Values values) {
    return fmt::format("({}REGEXP({}, {}))", name.starts_with('!') ? "NOT " : "", values[0].text,
                       literal((name.ends_with('*') ? "(?siu)" : "(?s)") + *values[1].constant));
}

/// Flink's replaces every match, and by plain text.
std::string regexp_replace(std::string_view /*name*/, Values values) {
    const std::string& pattern = *values[1].constant;
    const std::string& text = values[0].text;
    if (values.size() == 4)
        return fmt::format("REGEXP_REPLACE({}, {}, {})", text, literal("(?s)" + pattern), values[2].text);
    const std::string through_first = literal("(?s)^(.*?)(?:" + pattern + ")");
    return fmt::format(
        "COALESCE(REGEXP_EXTRACT({0}, {1}, 1) || {2} || SUBSTRING({0} FROM CHAR_LENGTH(REGEXP_EXTRACT({0}, "
        "{1}, 0)) + 1), {0})",
        text, through_first, values[2].text);
}

std::string read_json(const Written& json, const calcite::JsonPath& path, bool as_text) {
    std::string steps = "$";
    for (const auto& step : path) {
        const auto* key = std::get_if<std::string>(&step);
        steps += key != nullptr ? "['" + *key + "']" : fmt::format("[{}]", std::get<int>(step));
    }
    const std::string arguments = json.text + ", " + literal("lax " + steps);
    // It gives a scalar as JSON only inside an array.
    return as_text
               ? fmt::format("COALESCE(JSON_VALUE({0}), JSON_QUERY({0}))", arguments)
               : fmt::format(
                     R"(REGEXP_EXTRACT(JSON_QUERY({} WITH UNCONDITIONAL ARRAY WRAPPER), '(?s)^\[(.*)\]$', 1))",
                     arguments);
}

std::string json(std::string_view name, Values values) {
    return calcite::json_operator(name, values, read_json);
}

std::string json_object(std::string_view /*name*/, Values values) {
    std::vector<std::string> members;
    for (; values.size() > 1 && values[0].constant && values[0].type.is_string(); values = values.subspan(2))
        members.push_back(literal(*values[0].constant) + " VALUE " + values[1].at_least(Binding::Atom));
    return values.empty() ? "JSON_OBJECT(" + joined(members) + ")" : "";
}

/// Of more than two. Each NULL is replaced by some other argument.
std::string extreme(std::string_view name, Values values) {
    std::vector<std::string> present;
    for (const Written& value : values)
        present.push_back(fmt::format("COALESCE({}, {})", value.text, apply_spelling("$*", values)));
    return fmt::format("{}({})", ascii::uppered(name), joined(present));
}

std::vector<Rule> rules() {
    using calcite::kJsonAsText;
    return {
        {"sum", "nv", "SUM($1)"},
        {"bool_and every", "b", "MIN($1)"},
        {"percentile_cont", "nf ilnrf", "PERCENTILE($2, $1)"},
        {"bool_or", "b", "MAX($1)"},
        {.names = "greatest least", .arguments = "ilnrfsdtz * * ...", .spell = extreme},
        {.names = "-", .arguments = "tz tz", .spell = calcite::by_epoch<epoch_of>},
        {.names = "extract date_part", .arguments = "'epoch dtz", .spell = calcite::by_epoch<epoch_of>},
        {.names = "extract date_part", .arguments = "! tz", .spell = field},
        {"extract", "'second tz", "CAST(DATE_FORMAT($2, 'ss.SSSSSS') AS DECIMAL(8, 6))"},
        {.names = "date_bin", .arguments = "w tz tz", .spell = date_bin},
        {.names = "date_trunc",
         .arguments = "'year|quarter|month|week|day|hour|minute|second tz",
         .spell = date_trunc},
        {.names = "to_char", .arguments = "tz !", .spell = formatted},
        {.names = "to_date", .arguments = "s !", .caution = calcite::kExactFormat, .spell = formatted},
        {"make_date", "il il il",
         "TIMESTAMPADD(DAY, CAST($3 - 1 AS INT), TIMESTAMPADD(MONTH, CAST(($1 - 1970) * 12 + $2 - 1 AS INT), "
         "DATE '1970-01-01'))"},
        {.names = "timezone", .arguments = "! tz", .spell = at_time_zone},
        {"to_timestamp", "ilf", "TO_TIMESTAMP_LTZ(CAST(ROUND($1 * 1000, 0) AS BIGINT), 3)",
         "It is rounded to a millisecond."},
        {"cast", "tz d", "CAST(DATE_FORMAT($1, 'yyyy-MM-dd') AS DATE)"},
        {"date", "tz", "CAST(DATE_FORMAT($1, 'yyyy-MM-dd') AS DATE)"},
        {"cast", "d z", "CAST(CAST($1 AS TIMESTAMP(6)) AS $T)"},
        {"cast", "t s", R"(REGEXP_REPLACE(DATE_FORMAT($1, 'yyyy-MM-dd HH:mm:ss.SSSSSS'), '\.?0*$$', ''))"},
        {.names = "~ !~ ~* !~*", .arguments = "s ~", .caution = kOtherMatch, .spell = matches},
        {.names = "regexp_replace", .arguments = "s ~ %", .caution = kOtherMatch, .spell = regexp_replace},
        {.names = "regexp_replace", .arguments = "s ~ % 'g", .caution = kOtherMatch, .spell = regexp_replace},
        {"split_part", "s ! +",
         "CASE WHEN $1 IS NOT NULL THEN COALESCE(SPLIT_INDEX($1, $2, $3 - 1), '') END"},
        {"lpad", "s #", "LPAD($1, $2, ' ')"},
        {"rpad", "s #", "RPAD($1, $2, ' ')"},
        {"lpad", "s # !", "LPAD($*)"},
        {"rpad", "s # !", "RPAD($*)"},
        {"translate", "s s s", "TRANSLATE($*)"},
        {.names = "-> ->> #> #>> @>", .arguments = "j =", .caution = kJsonAsText, .spell = json},
        {.names = "jsonb_build_object json_build_object",
         .arguments = "bilns ...",
         .caution = kJsonAsText,
         .spell = json_object},
        {"jsonb_array_elements_text", "j", "UNNEST(JSON_QUERY($1, 'lax $$' RETURNING ARRAY<STRING>))",
         kJsonAsText},
        {"jsonb_array_length", "j", "CARDINALITY(JSON_QUERY($1, 'lax $$' RETURNING ARRAY<STRING>))"},
        {"generate_series", "il il", "UNNEST(SPLIT(REPEAT('x', CAST(GREATEST($2 - $1 + 1, 0) AS INT)), ''))"},
        {"string_to_array", "s !", "CASE WHEN $1 = '' THEN SPLIT($1, '') ELSE SPLIT($*) END"},
        {"array_to_string", "a s", "ARRAY_JOIN(CAST($1 AS ARRAY<STRING>), $2)"},
        {"array_to_string", "a s s", "ARRAY_JOIN(CAST($1 AS ARRAY<STRING>), $2, $3)"},
    };
}

}  // namespace
}  // namespace flink

// It takes OFFSET too, but with deletes gives wrong rows for it.
FlinkGrammar::FlinkGrammar()
    : CalciteGrammar("Flink",
                     {Feature::ThetaJoins, Feature::NotIn, Feature::GroupingSets, Feature::GlobalWindows,
                      Feature::CountedSets, Feature::OuterFunctions, Feature::Ordinality},
                     flink::rules(), '`') {}

std::string FlinkGrammar::type(const Type& type) const {
    if (type.array) return "ARRAY<" + this->type(array_element(type)) + ">";
    switch (type.id) {
        case TypeId::Real: return "FLOAT";
        case TypeId::Bytea: return "BYTES";
        case TypeId::Timestamp: return "TIMESTAMP(6)";
        case TypeId::TimestampTz: return "TIMESTAMP_LTZ(6)";
        default: break;
    }
    const std::string common = CalciteGrammar::type(type);
    return common == "VARCHAR" ? "STRING" : common;
}

std::string FlinkGrammar::constant(const Type& type, const std::string& value) const {
    if (!type.is(TypeId::TimestampTz)) return CalciteGrammar::constant(type, value);
    return fmt::format("CAST({} AS TIMESTAMP_LTZ(6))",
                       CalciteGrammar::constant(TypeId::Timestamp, in_utc(value)));
}

std::string FlinkGrammar::time_attribute(const Object& relation) const {
    return name(unused_name("event_time", [&](const std::string& each) {
        return std::ranges::count(relation.columns, each, &Field::name) > 0;
    }));
}

/// Its window functions need a watermark, and one of sessions always waits for that.
OwnWindows FlinkGrammar::windows(const TimeWindows& terms) const {
    using enum TimeWindows::Kind;
    const std::optional<Watermark> watermark = timestamp_watermark_of(*terms.relation);
    const std::string size = calcite::short_interval(terms.size);
    const std::string slide = calcite::short_interval(terms.slide);
    // Flink 2.1 loses rows when it aggregates windows that have an offset.
    if (!watermark || watermark->place != terms.place || size.empty() || slide.empty() || terms.offset != 0 ||
        terms.size % terms.slide != 0 || (terms.kind == Session && !terms.is_closing))
        return {};
    std::vector<std::string> key;
    key.reserve(terms.key.size());
    for (const std::string& column : terms.key) key.push_back(name(column));
    // Bounds that are cast are ordinary columns, whose groups are kept up to date as they are here.
    return {fmt::format("TABLE({}(TABLE {}{}, DESCRIPTOR({}), {}{}))", terms.function(),
                        relation(*terms.relation), key.empty() ? "" : " PARTITION BY (" + joined(key) + ")",
                        time_attribute(*terms.relation), terms.kind == Hop ? slide + ", " : "", size),
            terms.kind == Session
                ? "Flink goes by milliseconds, and puts rows that are exactly the gap apart in one session."
                : "",
            terms.is_closing, !terms.is_closing || terms.time.is(TypeId::TimestampTz)};
}

}  // namespace tideline::exporting
