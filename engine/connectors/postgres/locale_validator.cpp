#include "connectors/postgres/locale_validator.h"

#include "connectors/postgres/upstream.h"
#include "core/values/type_oids.h"

namespace tideline::connectors::postgres {
namespace {

bool is_dated(Oid type) {
    return std::ranges::any_of(std::array{TypeId::Date, TypeId::Timestamp, TypeId::TimestampTz},
                               [&](TypeId id) { return oid_of(id) == type; });
}

bool classifies_letters(std::string_view symbol) {
    const auto has = [&](std::string_view part) { return symbol.find(part) != std::string_view::npos; };
    return has("lower") || has("upper") || has("initcap") || has("regex") || has("iclike") || has("icnlike");
}

}  // namespace

void LocaleValidator::check_order(Oid collation) {
    if (collation == 0) return;
    const Result found =
        ask("SELECT CASE WHEN collname <> 'default' THEN collname::text WHEN "
            "coalesce(to_jsonb(d)->>'datlocprovider', 'c') = 'i' "
            "THEN 'ICU' ELSE datcollate::text END FROM pg_collation c, pg_database d WHERE c.oid = $1 "
            "AND datname = current_database()",
            collation);
    constexpr std::array kByBytes{"C", "POSIX", "ucs_basic", "C.UTF-8", "C.utf8", "pg_c_utf8"};
    if (std::ranges::count(kByBytes, found.text(0, 0)) > 0) return;
    throw Error(sqlstate::kFeatureNotSupported,
                "the query orders text by collation {}, and Tideline orders it by bytes", found.text(0, 0))
        .with_hint(R"(Add COLLATE "C" to each text that is compared or sorted.)");
}

void LocaleValidator::check_equality(Oid collation) {
    if (collation == 0) return;
    const Result found =
        ask("SELECT collname FROM pg_collation WHERE oid = $1 AND NOT collisdeterministic", collation);
    if (found.size() == 0) return;
    throw Error(sqlstate::kFeatureNotSupported,
                "collation {} finds different texts equal, and Tideline does not", found.text(0, 0))
        .with_hint(R"(Add COLLATE "C" to each column that has it.)");
}

void LocaleValidator::check_function(const std::string& name, const std::string& symbol, Oid collation) {
    // The SIMILAR form of substring is written in SQL, and has no symbol.
    const bool is_similar = name == "substring" && !symbol.starts_with("text");
    if ((is_similar || classifies_letters(symbol)) && collation != 0) check_letters(name, collation);
    const bool formats_number = name == "to_number" || (name == "to_char" && !symbol.starts_with("time") &&
                                                        !symbol.starts_with("interval"));
    if (formats_number && !connection_.run("SELECT to_char(1234.5, 'FM9G999D9') = '1,234.5'").flag(0, 0)) {
        throw Error(sqlstate::kFeatureNotSupported, "the database's lc_numeric is {}, and Tideline's is C",
                    setting("lc_numeric"))
            .with_hint("Leave the writing and reading of numbers to the result table's readers.");
    }
}

/// It tries the letters that tell Unicode's simple rules from ASCII's, ICU's and Turkish ones.
void LocaleValidator::check_letters(const std::string& function, Oid collation) {
    const std::string name = ask("SELECT $1::oid::regcollation", collation).text(0, 0);
    const Result agrees = connection_.run(fmt::format(
        R"(SELECT upper(t) = 'ÉßI' AND t ~ '^\w+$' FROM (SELECT 'éßi' COLLATE {}) tried (t))", name));
    if (agrees.flag(0, 0)) return;
    throw Error(
        sqlstate::kFeatureNotSupported,
        "function {} depends on the letters of collation {}, which are not Unicode's as Tideline's are",
        function, name)
        .with_hint(R"(Add COLLATE "C.utf8" to its text.)");
}

void LocaleValidator::check_printed_zone(Oid type) {
    if (is_shared_type(type) || zone_ == "UTC" || zone_ == "Etc/UTC") return;
    const Result found = ask(R"(
        WITH RECURSIVE parts (whole, part) AS (
            SELECT oid, unnest(ARRAY[typelem, typbasetype]) FROM pg_type
            UNION ALL SELECT t.oid, atttypid FROM pg_type t JOIN pg_attribute ON attrelid = typrelid
            UNION ALL SELECT unnest(ARRAY[rngtypid, (to_jsonb(r)->>'rngmultitypid')::oid]), rngsubtype FROM pg_range r
        ), held (type) AS (SELECT $1::oid UNION SELECT part FROM parts JOIN held ON whole = type)
        SELECT format_type($1, NULL) FROM held WHERE type = 'timestamptz'::regtype)",
                             type);
    if (found.size() == 0) return;
    throw Error(sqlstate::kFeatureNotSupported,
                "a column of type {} reaches Tideline as text in UTC, and the database's time zone is {}",
                found.text(0, 0), zone_)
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

/// The database's own, and not what this connection has set.
std::string LocaleValidator::setting(const char* name) {
    return connection_.run("SELECT reset_val FROM pg_settings WHERE name = $1", {name}).text(0, 0);
}

}  // namespace tideline::connectors::postgres
