// jsonb as text, and SQL values as jsonb.
#include "core/values/failures.h"
#include "core/values/json/json.h"
#include "core/values/text_form.h"
#include "core/values/times/datetime.h"

namespace tideline {
namespace {

void write_json_string(std::string& out, std::string_view text) {
    constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
    constexpr std::string_view kLetters = "\"\\bfnrt";
    out += '"';
    for (const char c : text) {
        if (c != '"' && c != '\\' && static_cast<unsigned char>(c) >= ' ') {
            out += c;
        } else if (const std::size_t place = kEscaped.find(c); place != std::string_view::npos) {
            out += {'\\', kLetters[place]};
        } else {
            out += fmt::format("\\u{:04x}", static_cast<int>(c));
        }
    }
    out += '"';
}

/// Without a `level`, everything goes on one line.
void write_json(std::string& out, Json value, std::optional<std::size_t> level) {
    check_value_size(out.size());
    switch (value.kind()) {
        case Json::Kind::Null: out += "null"; return;
        case Json::Kind::String: write_json_string(out, value.string()); return;
        case Json::Kind::Number: out += value.number().to_string(); return;
        case Json::Kind::Boolean: out += value.boolean() ? "true" : "false"; return;
        case Json::Kind::Array:
        case Json::Kind::Object: break;
    }
    const bool object = value.is(Json::Kind::Object);
    const auto inner = level ? std::optional(*level + 1) : std::nullopt;
    const auto break_line = [&](std::size_t indent) { out.append(1, '\n').append(indent * 4, ' '); };
    out += object ? '{' : '[';
    for (std::size_t i = 0; i < value.size(); ++i) {
        if (i > 0) out += level ? "," : ", ";
        if (inner) break_line(*inner);
        if (object) {
            write_json_string(out, value.key(i));
            out += ": ";
        }
        write_json(out, value[i], inner);
    }
    if (level) break_line(*level);
    out += object ? '}' : ']';
}

std::string members_to_json(const Type& type, const Members& members) {
    if (type.array) {
        JsonArrayBuilder array;
        for (std::size_t i = 0; i < members.size(); ++i) array.push(to_json(members.type(i), members[i]));
        return array.finish();
    }
    JsonObjectBuilder object;
    for (std::size_t i = 0; i < members.size(); ++i)
        object.set((*type.fields)[i].name, to_json(members.type(i), members[i]));
    return object.finish();
}

}  // namespace

std::string Json::to_string() const {
    std::string out;
    write_json(out, *this, std::nullopt);
    return out;
}

std::string Json::to_indented_string() const {
    std::string out;
    write_json(out, *this, 0);
    return out;
}

std::optional<std::string> Json::to_text() const {
    if (is(Kind::Null)) return std::nullopt;
    return is(Kind::String) ? std::string(string()) : to_string();
}

std::string to_json(const Type& type, Datum value) {
    if (value.null) return json_null();
    if (type.array || type.is(TypeId::Record)) return members_to_json(type, Members(type, value.bytes));
    if (type.is(TypeId::Jsonb)) return std::string(value.bytes);
    if (type.is(TypeId::Json)) return parse_json(value.bytes);
    if (type.is(TypeId::Boolean)) return json_boolean(value.word != 0);
    std::string text = format_value(type, value);
    if (type.is_number()) {
        const Numeric number = Numeric::parse(text);
        if (number.is_finite()) return json_number(number);
    } else if ((type.is(TypeId::Timestamp) || type.is(TypeId::TimestampTz)) && is_finite_time(value.word)) {
        text[text.find(' ')] = 'T';
        // An offset always shows its minutes here.
        const std::size_t zone = text.find_first_of("+-", text.find('T'));
        if (zone != std::string::npos && text.find(':', zone) == std::string::npos)
            text.insert(zone + 3, ":00");
    }
    return json_string(text);
}

std::string quoted_json(std::string_view text) {
    std::string quoted;
    write_json_string(quoted, text);
    return quoted;
}

}  // namespace tideline
