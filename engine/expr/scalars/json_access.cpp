// Reading from json and jsonb, and searching it.
#include "expr/scalars/json_access.h"

#include <charconv>

#include "expr/library.h"
#include "expr/lift.h"

namespace tideline::expr {
namespace {

template <class J>
std::optional<J> json_element(const J& array, Word index) {
    const Word position = json_position(array, index);
    if (!array.is(Json::Kind::Array) || position < 0 || position >= static_cast<Word>(array.size()))
        return std::nullopt;
    return array[position];
}

/// To jsonb's operators, though not to paths, a scalar is an array of itself.
std::optional<Json> json_element_or_scalar(Json value, Word index) {
    return !value.is_container() && (index == 0 || index == -1) ? value : json_element(value, index);
}

template <class J>
std::optional<J> json_member(const J& object, Text key) {
    return object.find(key);
}

template <class J>
std::optional<J> json_step(const J& value, Text step) {
    if (!value.is(Json::Kind::Array)) return value.find(step);
    const std::optional<Word> index = parse_json_index(step);
    return index ? json_element(value, *index) : std::nullopt;
}

template <class J>
std::optional<J> json_at_path(const J& root, const Members& path) {
    std::optional<J> value = root;
    for (std::size_t i = 0; value && i < path.size(); ++i)
        value = path[i].null ? std::nullopt : json_step(*value, path[i].bytes);
    return value;
}

template <class J>
std::optional<J> json_at_steps(const J& root, Rest steps) {
    return json_at_path(root, {Type::array_of(TypeId::Text), pack_list(steps)});
}

template <class J, auto Find, class Step>
std::optional<std::string> found_as_text(const J& value, Step step) {
    const std::optional<J> found = Find(value, step);
    return found ? found->to_text() : std::nullopt;
}

template <class Test>
bool any_json_element(Json array, Test test) {
    for (std::size_t i = 0; i < array.size(); ++i) {
        if (test(array[i])) return true;
    }
    return false;
}

bool json_covers(Json whole, Json part) {
    if (whole.kind() != part.kind()) return false;
    if (!whole.is_container()) return whole.compare(part) == 0;
    for (std::size_t i = 0; i < part.size(); ++i) {
        const auto covers = [&](Json candidate) { return json_covers(candidate, part[i]); };
        if (whole.is(Json::Kind::Array)) {
            if (!any_json_element(whole, covers)) return false;
        } else if (const auto member = whole.find(part.key(i)); !member || !covers(*member)) {
            return false;
        }
    }
    return true;
}

/// At the top level alone, an array contains the scalars in it.
bool json_contains(Json whole, Json part) {
    if (!whole.is(Json::Kind::Array) || part.is_container()) return json_covers(whole, part);
    return any_json_element(whole, [&](Json element) { return json_covers(element, part); });
}

bool json_has_key(Json value, Text key) {
    if (value.is(Json::Kind::Object)) return value.find(key).has_value();
    return json_contains(value, Json(json_string(key)));
}

template <bool All>
bool json_has_keys(Json value, const Members& keys) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (!keys[i].null && json_has_key(value, keys[i].bytes) != All) return !All;
    }
    return All;
}

template <class J>
std::size_t json_array_size(const J& array) {
    if (array.is(Json::Kind::Array)) return array.size();
    throw Error(sqlstate::kInvalidParameterValue, "cannot get array length of a {}",
                array.is_container() ? "non-array" : "scalar");
}

/// What json and jsonb both have. `Element` is what an operator takes an array's element with.
template <class J, auto Element>
void add_readers(Registry& r, const std::string& type) {
    const std::string family = " for " + type;
    r.total("->(T, text) -> T" + family, lift<json_member<J>>(),
            "An object's member, or an array's element counting from 0.");
    r.total("->(T, int4) -> T" + family, lift<Element>());
    r.total("->>(T, text) -> text" + family, lift<found_as_text<J, json_member<J>, Text>>(),
            "A member or an element, as text.");
    r.total("->>(T, int4) -> text" + family, lift<found_as_text<J, Element, Word>>());
    r.total("#>(T, text[]) -> T" + family, lift<json_at_path<J>>(), "The value at a path.");
    r.total(type + "_extract_path(T, text...) -> T" + family, lift<json_at_steps<J>>());
    r.total("#>>(T, text[]) -> text" + family, lift<found_as_text<J, json_at_path<J>, const Members&>>(),
            "The value at a path, as text.");
    r.total(type + "_extract_path_text(T, text...) -> text" + family,
            lift<found_as_text<J, json_at_steps<J>, Rest>>());
    r.total(type + "_typeof(T) -> text" + family,
            lift([](const J& value) { return Json::name_of(value.kind()); }),
            "`object`, `array`, `string`, `number`, `boolean` or `null`.");
    r.partial(type + "_array_length(T) -> int4" + family, lift<json_array_size<J>>(),
              "The number of elements.");
}

}  // namespace

std::optional<Word> parse_json_index(std::string_view step) {
    std::int32_t index = 0;
    const auto [end, problem] = std::from_chars(step.begin(), step.end(), index);
    return problem == std::errc() && end == step.end() ? std::optional(index) : std::nullopt;
}

void add_json_access(Registry& r) {
    r.total("$subscript(jsonb, text) -> jsonb", lift<json_step<Json>>());
    r.total("$subscript(jsonb, int8) -> jsonb",
            lift([](Json value, Word index) { return json_step(value, std::to_string(index)); }));
    add_readers<Json, json_element_or_scalar>(r, "jsonb");
    add_readers<JsonText, json_element<JsonText>>(r, "json");
    r.total("@>(jsonb, jsonb) -> bool", lift<json_contains>(), "Whether the first contains the second.");
    r.total("<@(jsonb, jsonb) -> bool",
            lift([](Json part, Json whole) { return json_contains(whole, part); }),
            "Whether the second contains the first.");
    r.total("?(jsonb, text) -> bool", lift<json_has_key>(), "Whether the text is a key or an element.");
    r.total("?|(jsonb, text[]) -> bool", lift<json_has_keys<false>>(),
            "Whether any of the texts is a key or an element.");
    r.total("?&(jsonb, text[]) -> bool", lift<json_has_keys<true>>(),
            "Whether all of the texts are keys or elements.");
    r.total("jsonb_pretty(jsonb) -> text", lift([](Json value) { return value.to_indented_string(); }),
            "The value as indented text.");
}

void add_json_operator_names(Registry& r) {
    for (const char* type : {"json", "jsonb"}) {
        r.name_operator(fmt::format("{0}_object_field({0}, text) -> {0}", type), "->");
        r.name_operator(fmt::format("{0}_array_element({0}, int4) -> {0}", type), "->");
        r.name_operator(fmt::format("{0}_object_field_text({0}, text) -> text", type), "->>");
        r.name_operator(fmt::format("{0}_array_element_text({0}, int4) -> text", type), "->>");
    }
    r.name_operator("jsonb_contains(jsonb, jsonb) -> bool", "@>");
    r.name_operator("jsonb_contained(jsonb, jsonb) -> bool", "<@");
    r.name_operator("jsonb_exists(jsonb, text) -> bool", "?");
    r.name_operator("jsonb_exists_any(jsonb, text[]) -> bool", "?|");
    r.name_operator("jsonb_exists_all(jsonb, text[]) -> bool", "?&");
    r.name_operator("jsonb_concat(jsonb, jsonb) -> jsonb", "||");
    r.name_operator("jsonb_delete(jsonb, text) -> jsonb", "-");
    r.name_operator("jsonb_delete(jsonb, int4) -> jsonb", "-");
    r.name_operator("jsonb_delete_path(jsonb, text[]) -> jsonb", "#-");
}

}  // namespace tideline::expr
