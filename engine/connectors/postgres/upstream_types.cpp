#include "connectors/postgres/upstream_types.h"

namespace tideline::connectors::postgres {
namespace {

/// The elements of an array of boxes or geometries are not separated by commas, so it stays one opaque value.
constexpr Oid kBoxArray = 1020;
constexpr const char* kDescribeTypes = R"(
    WITH RECURSIVE reached (oid) AS (
        SELECT unnest({}) UNION SELECT unnest(ARRAY[typbasetype, typelem]) FROM reached JOIN pg_type USING (oid))
    SELECT t.oid, nspname, typname, typtype = 'e', typbasetype, typtypmod,
           (SELECT oid FROM pg_type WHERE oid = t.typelem AND typarray = t.oid AND typdelim = ','), e.oid, enumlabel
    FROM reached JOIN pg_type t USING (oid) JOIN pg_namespace n ON n.oid = typnamespace
         LEFT JOIN pg_enum e ON enumtypid = t.oid
    ORDER BY t.oid, enumsortorder)";

const PgType* find_builtin_opaque(Oid oid) {
    const PgType* known = find_pg_type(oid);
    return known != nullptr && known->held_as == TypeId::Opaque && oid != kBoxArray ? known : nullptr;
}

/// How many digits it can have before its point.
int whole_digits(const Type& number) {
    if (number.id == TypeId::Numeric)
        return number.precision < 0 ? INT32_MAX : number.precision - number.scale;
    if (number.id == TypeId::SmallInt) return 5;
    return number.id == TypeId::Integer ? 10 : 19;
}

}  // namespace

UpstreamTypes::UpstreamTypes(Connection& connection, std::set<Oid> wanted) {
    std::erase_if(wanted, is_native_type);
    if (wanted.empty()) return;
    const Result rows = connection.run(fmt::format(fmt::runtime(kDescribeTypes), oid_array(wanted)));
    for (int row = 0; row < rows.size(); ++row) {
        const Oid oid = rows.oid(row, 0);
        const std::string name = shown_name(rows.text(row, 1), rows.text(row, 2));
        Described& type = described_
                              .try_emplace(oid, Described{{oid, 0, name, name},
                                                          rows.flag(row, 3),
                                                          rows.oid(row, 4),
                                                          rows.oid(row, 6),
                                                          static_cast<std::int32_t>(rows.number(row, 5))})
                              .first->second;
        if (!rows.cell(row, 7)) continue;
        type.named.labels.push_back({rows.text(row, 8), ""});
        type.labels[rows.oid(row, 7)] = rows.text(row, 8);
    }
}

Type UpstreamTypes::type(Oid oid, std::int32_t modifiers) const {
    if (is_native_type(oid)) return native_type(oid, modifiers);
    if (const PgType* builtin = find_builtin_opaque(oid)) return type_of(*builtin, oid);
    const auto found = described_.find(oid);
    if (found == described_.end())
        throw Error(sqlstate::kSerializationFailure,
                    "a type was dropped while PostgreSQL's catalog was being read");
    const Described& described = found->second;
    if (described.base != 0) return type(described.base, described.base_modifiers);
    if (described.element != 0) {
        if (const Type element = type(described.element, modifiers); !element.array)
            return Type::array_of(element);
    }
    NamedType named = described.named;
    // A number that Tideline knows would make it pass for a type that needs no declaring.
    if (find_pg_type(oid) != nullptr) named.oid = ~oid;
    return Type::of(described.is_enum ? TypeId::Enum : TypeId::Opaque, std::move(named));
}

std::vector<std::string> UpstreamTypes::label_history(Oid oid) const {
    const Type held = type(oid);
    std::vector<std::string> history;
    if (held.id != TypeId::Enum) return history;
    for (const auto& [number, label] : described_.at(held.named->oid).labels)
        history.push_back(fmt::format("{}={}", number, label));
    return history;
}

bool is_native_type(Oid oid) {
    const PgType* known = find_pg_type(oid);
    return known != nullptr && known->held_as != TypeId::Opaque && known->held_as != TypeId::Reference &&
           known->held_as != TypeId::Record;
}

Type native_type(Oid oid, std::int32_t modifiers) {
    if (!is_native_type(oid)) return TypeId::Text;
    const PgType& known = *find_pg_type(oid);
    Type element = with_packed_modifiers(known.held_as, modifiers);
    // A definition does not spell an interval's fields, and PostgreSQL has applied them already.
    if (element.id == TypeId::Interval) element.scale = 0;
    return oid == known.array_oid ? Type::array_of(element) : element;
}

bool is_declared_type(const Type& type) {
    return type.named && find_pg_type(type.named->oid) == nullptr;
}

bool widens(const Type& from, const Type& to) {
    if (from.array != to.array || from.named || to.named) return false;
    const Type a = from.element();
    const Type b = to.element();
    if (a.is_integer() && (b.is_integer() || b.is(TypeId::Numeric)))
        return whole_digits(a) <= whole_digits(b) && b.scale >= 0;
    if (a.is(TypeId::Numeric) && b.is(TypeId::Numeric))
        return b.precision < 0 || (whole_digits(a) <= whole_digits(b) && a.scale <= b.scale);
    if (a.is(TypeId::Real) && b.is(TypeId::Double)) return true;
    const auto is_unpadded = [](const Type& type) {
        return type.is(TypeId::Text) || type.is(TypeId::Varchar);
    };
    return (a.id == b.id || (is_unpadded(a) && is_unpadded(b))) &&
           (b.precision < 0 || (a.precision >= 0 && a.precision <= b.precision));
}

}  // namespace tideline::connectors::postgres
