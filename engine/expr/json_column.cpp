#include "expr/json_column.h"

#include "core/values/failures.h"
#include "core/values/json/json_text.h"
#include "core/values/text_form.h"
#include "expr/lift.h"

namespace tideline::expr {
namespace {

template <class J>
Value json_as(const Type& type, const J& json) {
    if (json.is(Json::Kind::Null)) return {};
    if (type.is(TypeId::Json) || type.is(TypeId::Jsonb)) return parse_value(type, json.to_string());
    if (!type.array || json.is(Json::Kind::String)) return parse_value(type, *json.to_text());
    if (!json.is(Json::Kind::Array)) throw Error(sqlstate::kInvalidTextRepresentation, "expected JSON array");
    const Type element = type.element();
    ListBuilder array;
    for (std::size_t i = 0; i < json.size(); ++i) {
        if (json[i].is(Json::Kind::Array)) throw nested_array();
        array.push(json_as(element, json[i]), element.physical());
    }
    return Value(array.finish());
}

template <class J>
Value json_member_as(const J& object, Text key, ResultType result) {
    if (!object.is(Json::Kind::Object)) {
        throw Error(sqlstate::kInvalidParameterValue, "cannot make a record of a JSON {}",
                    Json::name_of(object.kind()));
    }
    const std::optional<J> member = object.find(key);
    return member ? json_as(result.type, *member) : Value();
}

}  // namespace

ExprPtr json_column(ExprPtr object, const Field& column) {
    static const ScalarFunction of_json{{"json_column"}, lift<json_member_as<JsonText>>().kernel};
    static const ScalarFunction of_jsonb{{"jsonb_column"}, lift<json_member_as<Json>>().kernel};
    const ScalarFunction& function = object->type.is(TypeId::Json) ? of_json : of_jsonb;
    return apply(function, {std::move(object), literal(Value(column.name), TypeId::Text)}, column.type);
}

}  // namespace tideline::expr
