#include "export/dialects/calcite.h"

#include "core/spelling.h"
#include "core/values/times/datetime.h"

namespace tideline::exporting {

namespace {

constexpr int kMostDecimalDigits = 38;
/// When a result would need more digits than that, it loses decimal places, but never these.
constexpr int kSureDecimalPlaces = 6;

std::vector<Rule> with_calcite_rules(std::vector<Rule> own) {
    constexpr std::string_view kSixPlaces = "The result may be rounded to 6 decimal places.";
    own.insert(own.end(), {
                              {"= <> < <= > >=", "ilnf ilnf"},
                              {"= <> < <= > >=", "bsdtzu bsdtzu"},
                              {"+ -", "ilnf ilnf"},
                              {"* /", "ilf ilf"},
                              {"* /", "f n"},
                              {"* /", "n f"},
                              {"*", "n il"},
                              {"*", "il n"},
                              {"*", "n n", "", kSixPlaces},
                              {"/", "iln iln", "(CAST($1 AS DECIMAL(38, 6)) / $2)", kSixPlaces},
                              {"% mod", "il il", "MOD($*)"},
                              {"- +", "ilnf"},
                              {"abs", "ilnf", "ABS($1)"},
                              {"floor", "nf", "FLOOR($1)"},
                              {"ceil ceiling", "nf", "CEIL($1)"},
                              {"round", "n", "ROUND($1, 0)"},
                              {"round", "n #", "ROUND($*)"},
                              {"+ -", "t v"},
                              {"extract", "'year|quarter|month|day|hour|minute t"},
                              {"extract", "'year|quarter|month|day d"},
                              {"||", "s s"},
                              {"~~ !~~", "s %"},
                              {"~~*", "s %", "(LOWER($1) LIKE LOWER($2))"},
                              {"lower", "s", "LOWER($1)"},
                              {"upper", "s", "UPPER($1)"},
                              {"length char_length character_length", "s", "CHAR_LENGTH($1)"},
                              {"btrim", "s", "TRIM($1)"},
                              {"position strpos", "s s", "POSITION($2 IN $1)"},
                              {"substr substring", "s +", "SUBSTRING($1 FROM $2)"},
                              {"substr substring", "s + #", "SUBSTRING($1 FROM $2 FOR $3)"},
                              {"left", "s #", "SUBSTRING($1 FROM 1 FOR $2)"},
                              {"coalesce", "* * ...", "COALESCE($*)"},
                              {"nullif", "bilnfsdt bilnfsdt", "NULLIF($*)"},
                              // Theirs give NULL if any argument is.
                              {"greatest", "ilnfsdt ilnfsdt", "COALESCE(GREATEST($*), $*)"},
                              {"least", "ilnfsdt ilnfsdt", "COALESCE(LEAST($*), $*)"},
                              {"count", "", "COUNT(*)"},
                              {"count", "*", "COUNT($1)"},
                              {"min", "ilnfsdt", "MIN($1)"},
                              {"max", "ilnfsdt", "MAX($1)"},
                              // Their sums and means have the type of what is added.
                              {"sum", "i", "SUM(CAST($1 AS BIGINT))"},
                              {"sum", "l", "SUM(CAST($1 AS DECIMAL(38, 0)))"},
                              {"sum", "f", "SUM($1)", kFloatSum},
                              {"avg", "iln", "AVG(CAST($1 AS DECIMAL(38, 6)))", kSixPlaces},
                              {"avg", "f", "AVG($1)", kFloatSum},
                              {"grouping", "* ...", "GROUPING($*)"},
                              {"row_number", "", "ROW_NUMBER()"},
                              // Theirs cut a fraction off.
                              {"cast", "n il", "CAST(ROUND($1, 0) AS $T)"},
                              {"cast", "il ilnfs"},
                              {"cast", "nr f"},
                              {"cast", "s s"},
                              {"cast", "dt dt"},
                              {"cast", "d s"},
                          });
    return own;
}

}  // namespace

CalciteGrammar::CalciteGrammar(std::string_view title, std::set<Feature> features, std::vector<Rule> own,
                               char quote)
    : Grammar(title, std::move(features), with_calcite_rules(std::move(own))), quote_(quote) {}

std::string CalciteGrammar::name(std::string_view name) const {
    check_one_line(name);
    std::string quoted(1, quote_);
    for (const char c : name) quoted.append(c == quote_ ? 2 : 1, c);
    return quoted + quote_;
}

std::string CalciteGrammar::text(std::string_view text) const {
    if (text.find_first_of("\r\n") == std::string_view::npos) return quote_literal(text);
    std::string escaped;
    for (const char c : text)
        escaped += c == '\n' || c == '\r' || c == '\\' ? fmt::format("\\{:04X}", int{c}) : std::string(1, c);
    return "U&" + quote_literal(escaped);
}

std::string CalciteGrammar::type(const Type& type) const {
    if (type.array) return this->type(type.element()) + " ARRAY";
    switch (type.id) {
        using enum TypeId;
        case Boolean: return "BOOLEAN";
        case SmallInt: return "SMALLINT";
        case Integer: return "INT";
        case BigInt: return "BIGINT";
        case Double: return "DOUBLE";
        case Date: return "DATE";
        case Text:
        case Varchar:
        case Uuid:
        case Json:
        case Jsonb: return "VARCHAR";
        case Numeric:
            if (type.precision < 0 || type.precision > kMostDecimalDigits || type.scale < 0 ||
                type.scale > type.precision)
                return fmt::format("DECIMAL({}, {})", kMostDecimalDigits, kSureDecimalPlaces);
            return fmt::format("DECIMAL({}, {})", type.precision, type.scale);
        default: throw lacks("the type " + type.short_name());
    }
}

std::string_view CalciteGrammar::loss(const Type& type) const {
    if (type.id == TypeId::Json || type.id == TypeId::Jsonb) return "It is held as text.";
    if (type.id != TypeId::Numeric) return "";
    const bool is_held =
        type.precision >= 0 && type.precision <= kMostDecimalDigits && type.scale <= kSureDecimalPlaces;
    return is_held ? "" : "It may be rounded to 6 decimal places, and can have at most 38 digits.";
}

std::string CalciteGrammar::interval(const std::string& value) const {
    const Interval span = Interval::parse(value);
    const Int128 seconds = span.span() / 1'000'000;
    if (span.months > 0 && span.months < 100 && span.days == 0 && span.micros == 0)
        return fmt::format("INTERVAL '{}' MONTH", span.months);
    if (span.months != 0 || span.micros % 1'000'000 != 0 || seconds < 0 || seconds >= Int128{1000} * 86'400)
        throw lacks("the interval " + value);
    const auto whole = static_cast<Word>(seconds);
    return fmt::format("INTERVAL '{} {:02}:{:02}:{:02}' DAY(3) TO SECOND", whole / 86'400, whole / 3600 % 24,
                       whole / 60 % 60, whole % 60);
}

std::string CalciteGrammar::constant(const Type& type, const std::string& value) const {
    if (type.is(TypeId::Boolean)) return value == "t" ? "TRUE" : "FALSE";
    if (type.is(TypeId::Uuid)) return text(value);
    if (type.is(TypeId::Interval)) return interval(value);
    // That leaves out NaN, the infinities, and years that are not of four digits.
    const bool is_plain = value.find_first_not_of("0123456789-:. e+") == std::string::npos;
    if (is_plain && type.is(TypeId::Numeric)) return value.starts_with('-') ? "(" + value + ")" : value;
    if (is_plain && (type.is_integer() || type.is(TypeId::Double)))
        return fmt::format("CAST({} AS {})", value, this->type(type));
    if (is_plain && value.find('-') == 4 && (type.is(TypeId::Date) || type.is(TypeId::Timestamp)))
        return (type.is(TypeId::Date) ? "DATE " : "TIMESTAMP ") + text(value);
    throw lacks(fmt::format("the {} {}", type.short_name(), value));
}

}  // namespace tideline::exporting
