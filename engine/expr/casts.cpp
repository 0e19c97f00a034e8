#include "expr/casts.h"

#include "core/values/modifiers.h"
#include "core/values/padding.h"
#include "core/values/text_form.h"
#include "core/values/times/datetime.h"
#include "core/values/times/time_zone.h"
#include "expr/evaluator.h"
#include "expr/lift.h"

namespace tideline::expr {
namespace {

ScalarFunction total_cast(Implementation code) {
    return {{"$cast"}, code.kernel, true, false};
}

ScalarFunction partial_cast(Implementation code) {
    return {{"$cast"}, code.kernel, true, true};
}

Word float_to_integer(double value, ResultType to) {
    const double whole = std::rint(value);
    if (std::isnan(whole) || whole < -0x1p63 || whole >= 0x1p63) throw_integer_overflow(to.type.id);
    return checked_integer(to.type.id, static_cast<Word>(whole));
}

Value json_to_scalar(Json json, ResultType to) {
    const TypeId id = to.type.id;
    if (!json.is(id == TypeId::Boolean ? Json::Kind::Boolean : Json::Kind::Number)) {
        throw Error(sqlstate::kInvalidParameterValue, "cannot cast jsonb {} to type {}",
                    json.is(Json::Kind::Number) ? "numeric" : Json::name_of(json.kind()), to.type.name());
    }
    if (id == TypeId::Boolean) return Value(Word{json.boolean()});
    if (id == TypeId::Numeric) return Value(json.number().encode());
    return Value(to.type.is_float() ? to_word(json.number().to_float(id)) : json.number().to_integer(id));
}

std::string json_to_text(Json json) {
    return json.to_string();
}

std::optional<Word> timestamp_to_time(Word timestamp) {
    return is_finite_time(timestamp) ? std::optional(time_of_day(timestamp)) : std::nullopt;
}

Word to_local_clock(Word utc) {
    return TimeZone::local().to_wall_clock(utc);
}

Word from_local_clock(Word local) {
    return TimeZone::local().from_wall_clock(local);
}

template <CastContext Context>
std::string cast_members(const Members& members, ResultType to) {
    ListBuilder list;
    for (std::size_t i = 0; i < members.size(); ++i) {
        const Type type = to.type.array ? to.type.element() : (*to.type.fields)[i].type;
        list.push(evaluate_row(coerce(literal(Value(members[i]), members.type(i)), type, Context)),
                  type.physical());
    }
    return list.finish();
}

/// The first row for a pair of types is the one that counts.
class CastTable {
public:
    explicit CastTable(bool in_utc) {
        using enum CastContext;
        using enum TypeId;
        add_number_casts();
        add_time_casts(in_utc);
        add({Text, Varchar}, {Text, Varchar}, Implicit, relabelling_cast());
        // Not a relabelling, since it changes which values are equal.
        add({Text, Varchar}, {Char}, Implicit, total_cast(identity()));
        add({Char}, {Text, Varchar}, Implicit, total_cast(lift<without_padding>()));
        add({Boolean}, {Text, Varchar, Char}, Assignment,
            total_cast(lift([](bool b) { return b ? "true" : "false"; })));
        add({Boolean}, {Integer}, Explicit, total_cast(identity()));
        add({Integer}, {Boolean}, Explicit, total_cast(lift([](Word x) { return x != 0; })));
        add({TypeId::Json}, {Jsonb}, Assignment, partial_cast(lift<parse_json>()));
        add({Jsonb}, {TypeId::Json}, Assignment, total_cast(lift<json_to_text>()));
        add({Jsonb}, {Boolean, SmallInt, Integer, BigInt, Real, Double, Numeric}, Explicit,
            partial_cast(lift<json_to_scalar>()));
    }

    std::optional<Cast> find(TypeId from, TypeId to) const {
        const auto found = casts_.find({from, to});
        return found == casts_.end() ? std::nullopt : std::optional(found->second);
    }

private:
    using TypeIds = std::initializer_list<TypeId>;

    void add(TypeIds sources, TypeIds targets, CastContext context, const ScalarFunction& function) {
        const Cast cast{context, &functions_.emplace_back(function)};
        for (const TypeId from : sources) {
            for (const TypeId to : targets) casts_.try_emplace({from, to}, cast);
        }
    }

    void add_number_casts() {
        using enum CastContext;
        const TypeIds integers{TypeId::SmallInt, TypeId::Integer, TypeId::BigInt};
        const TypeIds floats{TypeId::Real, TypeId::Double};
        const TypeIds numeric{TypeId::Numeric};
        add({TypeId::SmallInt}, {TypeId::Integer}, Implicit, relabelling_cast());
        add(integers, {TypeId::BigInt}, Implicit, relabelling_cast());
        add(integers, {TypeId::Reference}, Implicit, relabelling_cast());
        add({TypeId::Reference}, {TypeId::BigInt}, Implicit, relabelling_cast());
        add({TypeId::Reference}, {TypeId::Integer, TypeId::Reference}, Assignment, relabelling_cast());
        add(integers, integers, Assignment,
            partial_cast(lift([](Word x, ResultType to) { return checked_integer(to.type.id, x); })));
        add(integers, {TypeId::Real}, Implicit,
            total_cast(lift([](Word x) { return static_cast<float>(x); })));
        add(integers, {TypeId::Double}, Implicit,
            total_cast(lift([](Word x) { return static_cast<double>(x); })));
        add(integers, numeric, Implicit, total_cast(lift([](Word x) { return Int128{x}; })));
        add(floats, integers, Assignment, partial_cast(lift<float_to_integer>()));
        add({TypeId::Real}, {TypeId::Double}, Implicit, relabelling_cast());
        add({TypeId::Double}, {TypeId::Real}, Assignment, partial_cast(lift<narrow_to_real>()));
        add(floats, numeric, Assignment,
            total_cast(lift([](Any x) { return Numeric::from_float(x.type.id, to_double(x.value.word)); })));
        add(numeric, integers, Assignment,
            partial_cast(lift([](const Numeric& x, ResultType to) { return x.to_integer(to.type.id); })));
        add(numeric, floats, Implicit,
            partial_cast(lift([](const Numeric& x, ResultType to) { return x.to_float(to.type.id); })));
    }

    void add_time_casts(bool in_utc) {
        using enum CastContext;
        const TypeIds plain{TypeId::Timestamp};
        const TypeIds zoned{TypeId::TimestampTz};
        add({TypeId::Date}, plain, Implicit, partial_cast(lift<date_to_timestamp>()));
        add({TypeId::Date}, zoned, Implicit,
            partial_cast(lift([](Word days) { return from_local_clock(date_to_timestamp(days)); })));
        add(plain, zoned, Implicit, in_utc ? relabelling_cast() : partial_cast(lift<from_local_clock>()));
        add(zoned, plain, Assignment, in_utc ? relabelling_cast() : total_cast(lift<to_local_clock>()));
        add(plain, {TypeId::Date}, Assignment, total_cast(lift<timestamp_to_date>()));
        add(zoned, {TypeId::Date}, Assignment,
            total_cast(lift([](Word utc) { return timestamp_to_date(to_local_clock(utc)); })));
        add(plain, {TypeId::TimeOfDay}, Assignment, total_cast(lift<timestamp_to_time>()));
        add(zoned, {TypeId::TimeOfDay}, Assignment,
            total_cast(lift([](Word utc) { return timestamp_to_time(to_local_clock(utc)); })));
        add({TypeId::TimeOfDay}, {TypeId::Interval}, Implicit,
            total_cast(lift([](Word time) { return Interval{time}; })));
        add({TypeId::Interval}, {TypeId::TimeOfDay}, Assignment,
            total_cast(lift([](Interval x) { return time_of_day(x.micros); })));
    }

    std::deque<ScalarFunction> functions_;
    std::map<std::pair<TypeId, TypeId>, Cast> casts_;
};

}  // namespace

std::optional<Cast> find_cast(const Type& from, const Type& to) {
    static const CastTable in_utc(true);
    static const CastTable elsewhere(false);
    const CastTable& table = LocalZone::current() == nullptr ? in_utc : elsewhere;
    static const ScalarFunction print = total_cast(lift([](Any x) { return format_value(x.type, x.value); }));
    static const ScalarFunction parse =
        partial_cast(lift([](Text text, ResultType result) { return parse_value(result.type, text); }));
    if (from.is(TypeId::Unknown))
        return Cast{CastContext::Implicit, to.is_string() ? &relabelling_cast() : &parse};
    if (!from.array && !to.array) {
        if (const auto cast = table.find(from.id, to.id)) return cast;
    }
    // Unlike its printed form, an address that is cast always has the length of its mask.
    static const ScalarFunction with_mask = total_cast(lift([](Any x) {
        std::string address(x.value.bytes);
        if (address.find('/') == std::string::npos)
            address += address.find(':') != std::string::npos ? "/128" : "/32";
        return address;
    }));
    if (to.is_string() && from.is(TypeId::Opaque) && from.named->qualified_name == "inet")
        return Cast{CastContext::Assignment, &with_mask};
    if (to.is_string()) return Cast{CastContext::Assignment, &print};
    if (from.is_string())
        return Cast{to.is(TypeId::Reference) ? CastContext::Implicit : CastContext::Explicit, &parse};
    return std::nullopt;
}

const ScalarFunction& relabelling_cast() {
    static const ScalarFunction cast{{"$cast"}, identity().kernel, true, false, false, true};
    return cast;
}

const ScalarFunction& modifier_cast(const Type& to, CastContext context) {
    static const ScalarFunction truncate = total_cast(
        lift([](Text text, ResultType result) { return utf8::prefix(text, result.type.precision); }));
    static const ScalarFunction pad =
        total_cast(lift([](Text text, ResultType result) { return padded(text, result.type.precision); }));
    static const ScalarFunction round = partial_cast(lift([](const Numeric& x, ResultType result) {
        return x.constrained(result.type.precision, result.type.scale);
    }));
    static const ScalarFunction fit =
        partial_cast(lift([](Any x, ResultType result) { return apply_modifiers(result.type, x.value); }));
    if (to.is(TypeId::Varchar) && context == CastContext::Explicit) return truncate;
    if (to.is(TypeId::Char) && context == CastContext::Explicit) return pad;
    return to.is(TypeId::Numeric) ? round : fit;
}

const ScalarFunction& memberwise_cast(CastContext context) {
    static const ScalarFunction written = partial_cast(lift<cast_members<CastContext::Explicit>>());
    static const ScalarFunction implied = partial_cast(lift<cast_members<CastContext::Assignment>>());
    return context == CastContext::Explicit ? written : implied;
}

const ScalarFunction& comparable_date_cast() {
    static const ScalarFunction cast = total_cast(lift([](Word days) {
        if (!is_finite_time(days)) return days;
        const Word midnight = std::min(days, kLastTimestampDay + 1) * kMicrosPerDay;
        return days > kLastTimestampDay ? midnight : midnight - TimeZone::local().offset_at_local(midnight);
    }));
    return cast;
}

}  // namespace tideline::expr
