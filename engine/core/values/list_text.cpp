#include "core/values/list_text.h"

#include <absl/strings/str_replace.h>
#include "core/values/ascii.h"
#include "core/values/failures.h"
#include "core/values/list.h"
#include "core/values/text_form.h"

namespace tideline {
namespace {

bool needs_quotes(std::string_view member, std::string_view brackets) {
    return member.empty() || std::ranges::any_of(member, [&](char c) {
               return c == '"' || c == '\\' || c == ',' || c == brackets[0] || c == brackets[1] ||
                      ascii::is_space(c);
           });
}

/// An array escapes a quote with a backslash, and a record by doubling it.
void append_quoted_member(std::string& out, std::string_view member, bool doubling) {
    out += '"';
    for (const char c : member) {
        if (c == '"' || c == '\\') out += doubling ? c : '\\';
        out += c;
    }
    out += '"';
    check_value_size(out.size());
}

Error malformed_literal(std::string_view kind, std::string_view text, std::string detail) {
    return Error(sqlstate::kInvalidTextRepresentation, "malformed {} literal: \"{}\"", kind, text)
        .with_detail(std::move(detail));
}

/// Reads up to the comma or brace that ends an element. Nothing stands for NULL.
std::optional<std::string> take_array_element(std::string_view& rest, std::string_view text) {
    ascii::take_while(rest, ascii::is_space);
    if (rest.starts_with('{')) throw nested_array();
    const bool quoted = ascii::take(rest, '"');
    const std::string_view enders = quoted ? "\"" : ",{}\"";
    std::string element;
    std::size_t significant = 0;
    bool literal = quoted;
    while (!rest.empty() && enders.find(rest.front()) == std::string_view::npos) {
        const bool escaped = rest.size() > 1 && ascii::take(rest, '\\');
        literal |= escaped;
        element += rest.front();
        if (quoted || escaped || !ascii::is_space(rest.front())) significant = element.size();
        rest.remove_prefix(1);
    }
    if (quoted && ascii::take(rest, '"')) ascii::take_while(rest, ascii::is_space);
    if (rest.empty()) throw malformed_literal("array", text, "Unexpected end of input.");
    if (rest.starts_with('{') || (element.empty() && !quoted)) {
        throw malformed_literal("array", text, fmt::format("Unexpected \"{}\" character.", rest.front()));
    }
    if (rest.front() != ',' && rest.front() != '}')
        throw malformed_literal("array", text, "Unexpected array element.");
    element.resize(significant);
    if (!literal && ascii::equal_ignoring_case(element, "null")) return std::nullopt;
    return element;
}

/// Reads up to the comma or parenthesis that ends a field. Nothing stands for NULL.
std::optional<std::string> take_record_field(std::string_view& rest) {
    const auto at_end = [&] { return rest.starts_with(',') || rest.starts_with(')'); };
    if (at_end()) return std::nullopt;
    std::string field;
    for (bool quoted = false; !rest.empty() && (quoted || !at_end()); rest.remove_prefix(1)) {
        if ((rest.size() > 1 && rest.front() == '\\') || (quoted && rest.starts_with("\"\""))) {
            rest.remove_prefix(1);
        } else if (rest.front() == '"') {
            quoted = !quoted;
            continue;
        }
        field += rest.front();
    }
    return field;
}

void push_parsed(ListBuilder& list, const Type& type, const std::optional<std::string>& text) {
    list.push(text ? parse_value(type, *text) : Value(), type.physical());
}

}  // namespace

std::string format_array(const Type& type, std::string_view bytes) {
    const Members elements(type, bytes);
    std::string out = "{";
    for (std::size_t i = 0; i < elements.size(); ++i) {
        if (i > 0) out += type.is_vector ? ' ' : ',';
        const std::string text = elements[i].null ? "NULL" : format_value(elements.type(i), elements[i]);
        if (!elements[i].null && (needs_quotes(text, "{}") || ascii::equal_ignoring_case(text, "null"))) {
            append_quoted_member(out, text, false);
        } else {
            out += text;
        }
    }
    return type.is_vector ? out.substr(1) : out + '}';
}

std::string parse_array(const Type& type, std::string_view text) {
    std::string_view rest = ascii::trimmed(text);
    if (type.is_vector && !rest.starts_with('{'))
        return parse_array(type, "{" + absl::StrReplaceAll(std::string(rest), {{" ", ","}}) + "}");
    if (rest.starts_with('[') && rest.find("]=") != std::string_view::npos)
        throw unsupported("an array with explicit bounds");
    if (!ascii::take(rest, '{')) {
        throw malformed_literal("array", text,
                                R"(Array value must start with "{" or dimension information.)");
    }
    const Type element = type.element();
    ListBuilder list;
    ascii::take_while(rest, ascii::is_space);
    for (bool more = !rest.starts_with('}'); more; more = ascii::take(rest, ',')) {
        push_parsed(list, element, take_array_element(rest, text));
    }
    if (rest != "}") throw malformed_literal("array", text, "Junk after closing right brace.");
    return list.finish();
}

std::string format_record(const Type& type, std::string_view bytes) {
    const Members fields(type, bytes);
    std::string out = "(";
    for (std::size_t i = 0; i < fields.size(); ++i) {
        if (i > 0) out += ',';
        if (fields[i].null) continue;
        const std::string text = format_value(fields.type(i), fields[i]);
        if (needs_quotes(text, "()")) {
            append_quoted_member(out, text, true);
        } else {
            out += text;
        }
    }
    return out + ')';
}

std::string parse_record(const Type& type, std::string_view text) {
    if (!type.fields)
        throw Error(sqlstate::kFeatureNotSupported, "input of anonymous composite types is not implemented");
    std::string_view rest = ascii::trimmed(text);
    if (!ascii::take(rest, '(')) throw malformed_literal("record", text, "Missing left parenthesis.");
    ListBuilder list;
    for (const Field& field : *type.fields) {
        if (list.size() > 0 && !ascii::take(rest, ','))
            throw malformed_literal("record", text, "Too few columns.");
        const std::optional<std::string> member = take_record_field(rest);
        if (rest.empty()) throw malformed_literal("record", text, "Unexpected end of input.");
        push_parsed(list, field.type, member);
    }
    if (!ascii::take(rest, ')')) throw malformed_literal("record", text, "Too many columns.");
    if (!rest.empty()) throw malformed_literal("record", text, "Junk after right parenthesis.");
    return list.finish();
}

}  // namespace tideline
