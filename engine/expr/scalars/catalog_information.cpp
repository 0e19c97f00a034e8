// The functions that PostgreSQL's clients call on what they find in pg_catalog.
#include "expr/library.h"
#include "expr/lift.h"
#include "expr/scalars/quoting.h"

namespace tideline::expr {
namespace {

std::string pretty_size(Word bytes) {
    constexpr std::array kUnits{"bytes", "kB", "MB", "GB", "TB", "PB"};
    std::size_t unit = 0;
    auto size = static_cast<double>(bytes);
    for (; std::abs(size) >= (unit == 0 ? 10240 : 10239.5) && unit + 1 < kUnits.size(); ++unit) size /= 1024;
    return fmt::format("{} {}", std::llround(size), kUnits.at(unit));
}

std::optional<Word> absent_number(Rest /*arguments*/) {
    return std::nullopt;
}

std::optional<Text> absent_text(Rest /*arguments*/) {
    return std::nullopt;
}

}  // namespace

void add_catalog_information(Registry& r) {
    r.total("pg_get_userbyid(int8) -> text", lift([](Word) { return kOnlyName; }),
            "The name of the only user.");
    r.total("pg_encoding_to_char(int4) -> text", lift([](Word code) { return code == 6 ? "UTF8" : ""; }),
            "The name of the only encoding, whose number is 6.");
    r.total("pg_relation_is_publishable(int8) -> bool", lift([](Word) { return false; }),
            "False: there are no publications.");
    r.total("pg_is_in_recovery() -> bool", lift([] { return false; }), "False: the database is no standby.");
    r.total("pg_advisory_unlock_all() -> text", lift([] { return ""; }),
            "Does nothing: there are no advisory locks.");
    for (const char* what : {"collation", "operator", "opclass", "opfamily"})
        r.total(fmt::format("pg_{}_is_visible(int8) -> bool", what), lift([](Word) { return true; }),
                "True: all of these are built in.");
    r.total("getdatabaseencoding() -> text", lift([] { return "UTF8"; }), "The name of the only encoding.");
    r.total("pg_char_to_encoding(text) -> int4",
            lift([](Text name) { return Word{name == "UTF8" ? 6 : -1}; }),
            "The number of the only encoding, and -1 for any other.");
    for (const char* what : {"table", "column", "any_column", "sequence", "schema", "database", "function"}) {
        r.total(fmt::format("has_{}_privilege(any, any...) -> bool", what), lift([](Rest) { return true; }),
                "True: the only user may do anything.");
    }
    r.total("pg_has_role(any, any...) -> bool", lift([](Rest) { return true; }));
    r.total("pg_size_pretty(int8) -> text", lift<pretty_size>(),
            "A number of bytes, in a unit that suits it.");
    r.total("pg_table_size(int8) -> int8", lift<absent_number>(), "NULL: a relation has no file of its own.");
    r.total("pg_relation_size(int8) -> int8", lift<absent_number>());
    r.total("pg_total_relation_size(int8) -> int8", lift<absent_number>());
    r.total("pg_database_size(text) -> int8", lift<absent_number>());
    r.total("acldefault(text, int8) -> text[]", lift<absent_text>(),
            "NULL: there are no privileges, rules, triggers, tablespaces or statistics objects.");
    r.total("pg_get_ruledef(int8, bool = false) -> text", lift<absent_text>());
    r.total("pg_get_triggerdef(int8, bool = false) -> text", lift<absent_text>());
    r.total("pg_get_function_sqlbody(int8) -> text", lift<absent_text>());
    r.total("pg_get_partition_constraintdef(int8) -> text", lift<absent_text>());
    r.total("pg_tablespace_location(int8) -> text", lift<absent_text>());
    r.total("shobj_description(int8, text) -> text", lift<absent_text>());
    r.total("pg_get_statisticsobjdef(int8) -> text", lift<absent_text>());
    r.total("pg_get_statisticsobjdef_columns(int8) -> text", lift<absent_text>());
}

}  // namespace tideline::expr
