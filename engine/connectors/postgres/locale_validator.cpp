#include "connectors/postgres/locale_validator.h"

#include <algorithm>
#include <array>
#include "core/values/type_oids.h"

namespace tideline::connectors::postgres {
namespace {

bool is_dated(Oid type) {
    return std::ranges::any_of(std::array{TypeId::Date, TypeId::Timestamp, TypeId::TimestampTz},
                               [&](TypeId id) { return oid_of(id) == type; });
}

}  // namespace

void LocaleValidator::check_number_format() {
    if (connection_.run("SELECT to_char(1234.5, 'FM9G999D9') = '1,234.5'").flag(0, 0)) return;
    throw Error(sqlstate::kFeatureNotSupported, "the database's lc_numeric is {}, and Tideline's is C",
                setting("lc_numeric"))
        .with_hint("Leave the writing and reading of numbers to the result table's readers.");
}

void LocaleValidator::check_printed_zone(Oid type) {
    const std::string zone = setting("TimeZone");
    if (zone == "UTC" || zone == "Etc/UTC") return;
    const Result found = connection_.run(R"(
        WITH RECURSIVE parts (whole, part) AS (
            SELECT oid, unnest(ARRAY[typelem, typbasetype]) FROM pg_type
            UNION ALL SELECT t.oid, atttypid FROM pg_type t JOIN pg_attribute ON attrelid = typrelid
            UNION ALL SELECT unnest(ARRAY[rngtypid, (to_jsonb(r)->>'rngmultitypid')::oid]), rngsubtype FROM pg_range r
        ), held (type) AS (SELECT $1::oid UNION SELECT part FROM parts JOIN held ON whole = type)
        SELECT format_type($1, NULL) FROM held WHERE type = 'timestamptz'::regtype)",
                                         {std::to_string(type)});
    if (found.size() == 0) return;
    throw Error(sqlstate::kFeatureNotSupported,
                "a column of type {} reaches Tideline as text in UTC, and the database's time zone is {}",
                found.text(0, 0), zone)
        .with_hint("Keep its moments in timestamptz columns.");
}

void LocaleValidator::check_reading(Oid type) {
    if (!is_dated(type) || setting("DateStyle").ends_with("MDY")) return;
    throw Error(sqlstate::kFeatureNotSupported,
                "the query casts text to a date or timestamp, and the database's DateStyle is {}",
                setting("DateStyle"))
        .with_hint("Use to_date or to_timestamp, with a template.");
}

void LocaleValidator::check_styles(const std::set<Oid>& types) {
    const auto has = [&](TypeId id) {
        return types.contains(oid_of(id)) || types.contains(oid_of(Type::array_of(id)));
    };
    const auto require = [&](const char* name, bool matters, std::initializer_list<std::string_view> usual) {
        if (!matters) return;
        const std::string value = setting(name);
        if (std::ranges::count(usual, value.substr(0, value.find(','))) > 0) return;
        throw Error(sqlstate::kFeatureNotSupported,
                    "the query may turn values into text, and the database's {} is {}", name, value)
            .with_hint("Use to_char, or leave that to the result table's readers.");
    };
    require("DateStyle", has(TypeId::Date) || has(TypeId::Timestamp) || has(TypeId::TimestampTz), {"ISO"});
    require("IntervalStyle", has(TypeId::Interval), {"postgres"});
    require("bytea_output", has(TypeId::Bytea), {"hex"});
    require("extra_float_digits", has(TypeId::Real) || has(TypeId::Double), {"1", "2", "3"});
}

std::string LocaleValidator::setting(const std::string& name) {
    return connection_.run("SELECT reset_val FROM pg_settings WHERE name = $1", {name}).text(0, 0);
}

}  // namespace tideline::connectors::postgres
