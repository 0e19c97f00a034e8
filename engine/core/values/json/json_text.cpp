#include "core/values/json/json_text.h"

#include "core/values/failures.h"
#include "core/values/text_form.h"

namespace tideline {
namespace {

constexpr std::string_view kJsonSpaces = " \t\n\r";

/// Cuts a container's text at its own commas and colons.
std::vector<std::string_view> split_container(std::string_view text) {
    std::vector<std::string_view> parts;
    if (text.find_first_not_of(kJsonSpaces, 1) == text.size() - 1) return parts;
    std::size_t start = 1;
    std::size_t depth = 0;
    for (std::size_t i = 1; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '"') {
            while (text[++i] != '"') i += text[i] == '\\' ? 1 : 0;
        } else if (i == text.size() - 1 || (depth == 0 && (c == ',' || c == ':'))) {
            parts.push_back(text.substr(start, i - start));
            start = i + 1;
        } else if (c == '[' || c == '{') {
            ++depth;
        } else if (c == ']' || c == '}') {
            --depth;
        }
    }
    return parts;
}

}  // namespace

JsonText::JsonText(std::string_view text) : text_(text.substr(0, text.find_last_not_of(kJsonSpaces) + 1)) {
    text_.remove_prefix(text_.find_first_not_of(kJsonSpaces));
}

Json::Kind JsonText::kind() const {
    switch (text_.front()) {
        case '{': return Json::Kind::Object;
        case '[': return Json::Kind::Array;
        case '"': return Json::Kind::String;
        case 'n': return Json::Kind::Null;
        case 't':
        case 'f': return Json::Kind::Boolean;
        default: return Json::Kind::Number;
    }
}

const std::vector<std::string_view>& JsonText::parts() const {
    if (!parts_) parts_ = is_container() ? split_container(text_) : std::vector<std::string_view>{};
    return *parts_;
}

std::optional<JsonText> JsonText::find(std::string_view wanted) const {
    for (std::size_t i = is(Json::Kind::Object) ? size() : 0; i-- > 0;) {
        if (key(i) == wanted) return (*this)[i];
    }
    return std::nullopt;
}

std::optional<std::string> JsonText::to_text() const {
    if (is(Json::Kind::Null)) return std::nullopt;
    return is(Json::Kind::String) ? Json(parse_json(text_)).to_text() : to_string();
}

void JsonTextBuilder::push(std::string_view json) {
    if (text_.size() > style_.open.size()) text_ += style_.comma;
    check_value_size(text_.append(json).size());
}

void JsonTextBuilder::set(std::string_view key, std::string_view json) {
    push(quoted_json(key).append(style_.colon).append(json));
}

std::string to_json_text(const Type& type, Datum value, std::string_view comma) {
    if (value.null) return "null";
    if (type.is(TypeId::Json)) return std::string(value.bytes);
    if (type.array || type.is(TypeId::Record)) {
        const Members members(type, value.bytes);
        JsonTextBuilder container({type.array ? "[" : "{", comma, type.array ? "]" : "}", ":"});
        for (std::size_t i = 0; i < members.size(); ++i) {
            const std::string member = to_json_text(members.type(i), members[i]);
            type.array ? container.push(member) : container.set((*type.fields)[i].name, member);
        }
        return container.finish();
    }
    // A float keeps its exponent, where jsonb would spell out every digit.
    const std::string json = to_json(type, value);
    return type.is_float() && Json(json).is(Json::Kind::Number) ? format_value(type, value)
                                                                : Json(json).to_string();
}

}  // namespace tideline
