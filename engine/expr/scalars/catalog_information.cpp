// The functions that PostgreSQL's clients call on what they find in pg_catalog.
#include "core/values/text_form.h"
#include "core/values/type_oids.h"
#include "expr/library.h"
#include "expr/lift.h"
#include "expr/scalars/quoting.h"

namespace tideline::expr {
namespace {

std::optional<std::string> format_type(std::optional<Word> oid, std::optional<Word> modifiers) {
    if (!oid) return std::nullopt;
    const PgType* known = std::in_range<Oid>(*oid) ? find_pg_type(static_cast<Oid>(*oid)) : nullptr;
    if (known == nullptr) return *oid == 0 ? "-" : "???";
    const Type type =
        with_packed_modifiers(known->held_as, static_cast<std::int32_t>(modifiers.value_or(-1)));
    const std::string name = &pg_type_of(type) == known ? type.name() : std::string(known->name);
    return *oid == known->oid ? name : name + "[]";
}

Value current_schemas(bool with_implicit) {
    return parse_value(Type::array_of(TypeId::Text), with_implicit ? "{pg_catalog,public}" : "{public}");
}

std::optional<Text> absent_text(Rest /*arguments*/) {
    return std::nullopt;
}

}  // namespace

void add_catalog_information(Registry& r) {
    r.total("format_type(int8, int4) -> text", lift<format_type>(),
            "The name of the type with this number and modifier.");
    r.total("current_schemas(bool) -> text[]", lift<current_schemas>(),
            "The schemas that names are looked up in.");
    r.total("pg_get_expr(text, int8, bool = false) -> text", lift([](Text text, Word, bool) { return text; }),
            "Its first argument, since the catalogs hold expressions as text.");
    r.total("pg_get_userbyid(int8) -> text", lift([](Word) { return kOnlyName; }),
            "The name of the only user.");
    r.total("pg_encoding_to_char(int4) -> text", lift([](Word code) { return code == 6 ? "UTF8" : ""; }),
            "The name of the only encoding, whose number is 6.");
    r.total("pg_relation_is_publishable(int8) -> bool", lift([](Word) { return false; }),
            "False: there are no publications.");
    r.total("obj_description(int8, text = '') -> text", lift<absent_text>(),
            "NULL: there are no comments, rules or statistics objects.");
    r.total("col_description(int8, int4) -> text", lift<absent_text>());
    r.total("pg_get_ruledef(int8, bool = false) -> text", lift<absent_text>());
    r.total("pg_get_statisticsobjdef_columns(int8) -> text", lift<absent_text>());
}

}  // namespace tideline::expr
