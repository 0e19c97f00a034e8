#include "connectors/postgres/collations.h"

namespace tideline::connectors::postgres {
namespace {

constexpr Oid kDefaultCollation = 100;

/// They differ between libraries and their versions in case, punctuation, digits, accents and scripts.
constexpr auto kProbes = std::to_array<std::string_view>(
    {"",   " ",  "_",  "-",  ",",  "$",  "@",   "~",    "1",    "2",    "10",   "11", "1-1", "1.5",
     "a",  "A",  "aa", "ab", "aB", "Ab", "a b", "a c",  "a-b",  "a_b",  "a'b",  " a", "-a",  "_b",
     "ae", "b",  "B",  "ch", "ci", "cz", "d",   "e",    "E",    "h",    "i",    "I",  "ll",  "lz",
     "n",  "o",  "ss", "st", "v",  "wa", "vb",  "y",    "j",    "t",    "z",    "Z",  "ä",   "Ä",
     "å",  "æ",  "ç",  "é",  "É",  "è",  "ê",   "cote", "côte", "coté", "côté", "ı",  "İ",   "ł",
     "ñ",  "ö",  "ø",  "ß",  "š",  "ü",  "ž",   "ǆ",    "ΟΔΟΣ", "ω",    "е",    "ё",  "Я",   "א",
     "ب",  "あ", "カ", "一", "中", "啊", "가",  "€",    "🙂"});

/// The columns have changed their names between versions.
constexpr const char* kDescribeCollation = R"(
    SELECT collname, collisdeterministic, coalesce(j->>'provider', j->>'locprovider', 'c'), j->>'collate', j->>'ctype',
           coalesce(j->>'locale', j->>'iculocale', j->>'collate'), j->>'icurules' IS NOT NULL
    FROM pg_collation c, pg_database d, LATERAL (
        SELECT jsonb_object_agg(regexp_replace(key, '^(dat|coll)', ''), value) AS j
        FROM jsonb_each(CASE WHEN collprovider = 'd' THEN to_jsonb(d) ELSE to_jsonb(c) END)) settings
    WHERE datname = current_database() AND c.oid = )";

const Collation* installed_collation(const std::string& name) try {
    return Collation::named(name);
} catch (const Error&) {
    return nullptr;
}

bool is_c_locale(std::string_view name) {
    return name == "C" || name == "POSIX";
}

/// Empty for Tideline's own.
std::string likely_name(std::string_view provider, const std::string& order, const std::string& letters,
                        std::string locale) {
    if (provider == "i") {
        std::ranges::replace(locale, '_', '-');
        return (locale.empty() ? "und" : locale) + "-x-icu";
    }
    if (provider == "b") return is_c_locale(locale) ? "C" : "";
    if (is_c_locale(order) || order.starts_with("C.")) return is_c_locale(letters) ? "C" : "";
    return order.substr(0, order.find('.')) + ".UTF-8";
}

}  // namespace

const Collation* Collations::of_database() {
    return of(kDefaultCollation);
}

const Collation* Collations::of(Oid collation) {
    if (collation == 0) return nullptr;
    if (!matches_.contains(collation)) matches_.emplace(collation, find_match(collation));
    const Collation* match = matches_.at(collation);
    // Text with no collation would be given the database's.
    const bool must_be_named = match == nullptr && collation != kDefaultCollation && of_database() != nullptr;
    return must_be_named ? Collation::named("C.utf8") : match;
}

const Collation* Collations::find_match(Oid collation) {
    const Result found = connection_.run(kDescribeCollation + std::to_string(collation));
    const std::string name =
        likely_name(found.text(0, 2), found.text(0, 3), found.text(0, 4), found.text(0, 5));
    if (found.flag(0, 1) && !found.flag(0, 6)) {
        const Collation* likely = name.empty() ? nullptr : installed_collation(name);
        if (likely != nullptr && agrees(collation, *likely)) return likely;
        if (agrees(collation, Collation::or_default(nullptr))) return nullptr;
    }
    return Collation::named(
        Collation::foreign_name(name.empty() ? found.text(0, 5) : name, found.flag(0, 1)));
}

bool Collations::means_the_same(Oid collation) {
    const Result found = connection_.run(kDescribeCollation + std::to_string(collation));
    const Collation* namesake = installed_collation(found.text(0, 0));
    return namesake != nullptr && found.flag(0, 1) && agrees(collation, *namesake);
}

bool Collations::agrees(Oid collation, const Collation& local) {
    const Result found =
        connection_.run(fmt::format("SELECT oid::regcollation, has_schema_privilege(collnamespace, 'USAGE'), "
                                    "getdatabaseencoding() = 'UTF8' "
                                    "FROM pg_collation WHERE oid = {}",
                                    collation));
    if (!found.flag(0, 1)) return false;
    std::set<std::string> probes;
    for (const std::string_view probe : kProbes) {
        if (found.flag(0, 2) || std::ranges::all_of(probe, [](unsigned char c) { return c < 0x80; }))
            probes.emplace(probe);
    }
    const Result sorted = connection_.run(
        fmt::format("SELECT t, upper(t), lower(t) FROM (SELECT unnest({}) COLLATE {}) probes (t) ORDER BY t",
                    text_array(probes), found.text(0, 0)));
    for (int row = 0; row < sorted.size(); ++row) {
        const std::string text = sorted.text(row, 0);
        if ((row > 0 && local.compare(sorted.text(row - 1, 0), text) >= 0) ||
            local.upper(text) != sorted.text(row, 1) || local.lower(text) != sorted.text(row, 2))
            return false;
    }
    return true;
}

const Collation* collation_named(const std::string& name) {
    if (name.empty() || name == "default") return nullptr;
    const Collation* installed = installed_collation(name);
    return installed != nullptr ? installed : Collation::named(Collation::foreign_name(name, true));
}

}  // namespace tideline::connectors::postgres
