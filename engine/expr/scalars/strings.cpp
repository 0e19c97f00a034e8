// Functions of text.
#include "core/values/collation.h"
#include "core/values/text_form.h"
#include "expr/library.h"
#include "expr/scalars/slicing.h"
#include "expr/scalars/splitting.h"

namespace tideline::expr {
namespace {

using TextSlicing = Slicing<Characters>;

/// As a cast to text writes it, which for a boolean is not how it is output.
std::string cast_to_text(Any x) {
    if (x.type.is(TypeId::Boolean)) return x.value.word != 0 ? "true" : "false";
    return format_value(x.type, x.value);
}

std::string concat_separated(Text separator, Rest values) {
    std::string joined;
    Text before;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i].value.null) continue;
        joined.append(std::exchange(before, separator)).append(format_value(values[i].type, values[i].value));
        check_value_size(joined.size());
    }
    return joined;
}

std::string repeat_text(Text text, Word count) {
    std::string repeated;
    if (count <= 0 || text.empty()) return repeated;
    const std::size_t size = text.size() * count;
    check_value_size(size);
    repeated.reserve(size);
    repeated = text;
    while (repeated.size() < size) repeated.append(repeated, 0, size - repeated.size());
    return repeated;
}

template <bool OnLeft>
std::string pad_text(Text text, Word length, Text fill) {
    const Word missing = length - Characters::count(text);
    if (missing <= 0 || fill.empty()) return std::string(Characters::first(text, std::max<Word>(length, 0)));
    const Word unit = Characters::count(fill);
    const std::string padding =
        concatenate(repeat_text(fill, missing / unit), Characters::first(fill, missing % unit));
    return OnLeft ? concatenate(padding, text) : concatenate(text, padding);
}

bool has_modest_count(const Exprs& arguments) {
    const Value* count = known_value(arguments[1]);
    return count != nullptr && count->word() <= 10'000;
}

Text left_part(Text text, Word count) {
    return Characters::first(text, count >= 0 ? count : std::max<Word>(Characters::count(text) + count, 0));
}

Text right_part(Text text, Word count) {
    return TextSlicing::from(text, (count >= 0 ? Characters::count(text) - count : -count) + 1);
}

std::string replace_text(Text text, Text from, Text to) {
    std::string replaced;
    for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != Text::npos;
         text.remove_prefix(at + from.size())) {
        replaced.append(text.substr(0, at)).append(to);
        check_value_size(replaced.size());
    }
    return replaced += text;
}

std::string translate_text(Text text, Text from, Text to) {
    std::string translated;
    while (!text.empty()) {
        const Text character = utf8::take(text);
        const Word place = TextSlicing::position(from, character);
        translated += place == 0 ? character : TextSlicing::part(to, place, 1);
    }
    return translated;
}

std::string reverse_text(Text text) {
    std::string reversed;
    for (; !text.empty(); text.remove_suffix(Characters::last(text).size()))
        reversed += Characters::last(text);
    return reversed;
}

template <std::string (Collation::*Change)(Text) const>
std::string change_case(Any text) {
    return (Collation::or_default(text.type.collation).*Change)(text.value.bytes);
}

Text nth_field(Text text, Text delimiter, Word number) {
    if (number == 0) throw Error(sqlstate::kInvalidParameterValue, "field position must not be zero");
    const std::vector<Text> fields = split_fields(text, delimiter);
    const Word index = number > 0 ? number - 1 : std::ssize(fields) + number;
    return index >= 0 && index < std::ssize(fields) ? fields[index] : "";
}

bool has_field_number(const Exprs& arguments) {
    const Value* number = known_value(arguments[2]);
    return number != nullptr && number->word() != 0;
}

std::string character_of(Word code) {
    if (code < 0) throw Error(sqlstate::kInvalidParameterValue, "character number must be positive");
    if (code == 0) throw Error(sqlstate::kProgramLimitExceeded, "null character not permitted");
    if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
        throw Error(sqlstate::kProgramLimitExceeded, "requested character {} for encoding: {}",
                    code > 0x10FFFF ? "too large" : "not valid", code);
    }
    std::string character;
    utf8::append(character, static_cast<char32_t>(code));
    return character;
}

}  // namespace

void add_strings(Registry& r) {
    TextSlicing::add_to(r, "text", "text = ' '");
    r.total("||(text, anynonarray) -> text",
            lift([](Text a, Any b) { return concatenate(a, cast_to_text(b)); }), "Joins two strings.");
    r.total("||(anynonarray, text) -> text",
            lift([](Any a, Text b) { return concatenate(cast_to_text(a), b); }));
    r.total("octet_length(bpchar) -> int4", lift<Octets::count>(), "The number of bytes.");
    r.total("concat(any...) -> text", lift([](Rest values) { return concat_separated("", values); }),
            "Joins the values that are not NULL.");
    r.total("concat_ws(text, any...) -> text", lift<concat_separated>(),
            "Joins the values that are not NULL, with the first between them.");
    for (const std::string name : {"length", "char_length", "character_length"}) {
        r.total(name + "(text) -> int4", lift<Characters::count>(), "The number of characters.");
    }
    r.total("lower(text) -> text", lift<change_case<&Collation::lower>>(), "Converts to lower case.");
    r.total("upper(text) -> text", lift<change_case<&Collation::upper>>(), "Converts to upper case.");
    r.total("initcap(text) -> text", lift<change_case<&Collation::capitalised>>(),
            "Gives each word a capital, and the rest lower case.");
    r.total("left(text, int4) -> text", lift<left_part>(),
            "The first n characters; for a negative n, all but the last.");
    r.total("right(text, int4) -> text", lift<right_part>(),
            "The last n characters; for a negative n, all but the first.");
    r.total("strpos(text, text) -> int4", lift<TextSlicing::position>(),
            "Where the second first occurs in the first, or 0.");
    for (const std::string name : {"starts_with", "^@"}) {
        r.total(name + "(text, text) -> bool",
                lift([](Text text, Text start) { return text.starts_with(start); }),
                "Whether the first starts with the second.");
    }
    r.partial("lpad(text, int4, text = ' ') -> text", lift<pad_text<true>>().safe_with(has_modest_count),
              "Fills on the left, or cuts, to a length.");
    r.partial("rpad(text, int4, text = ' ') -> text", lift<pad_text<false>>().safe_with(has_modest_count),
              "Fills on the right, or cuts, to a length.");
    r.partial("repeat(text, int4) -> text", lift<repeat_text>(), "Repeats a string.");
    r.total("replace(text, text, text) -> text", lift<replace_text>(),
            "Replaces each occurrence of the second with the third.");
    r.total("translate(text, text, text) -> text", lift<translate_text>(),
            "Replaces each character of the second with its counterpart in the third.");
    r.total("reverse(text) -> text", lift<reverse_text>(), "Reverses the characters.");
    r.partial("split_part(text, text, int4) -> text", lift<nth_field>().safe_with(has_field_number),
              "The nth field between delimiters; from the end for a negative n.");
    r.total("ascii(text) -> int4",
            lift([](Text text) { return text.empty() ? U'\0' : utf8::code_point(text); }),
            "The code point of the first character.");
    r.partial("chr(int4) -> text", lift<character_of>(), "The character with a code point.");
    r.total("to_hex(int4) -> text", lift([](std::uint32_t x) { return fmt::format("{:x}", x); }),
            "The number in hexadecimal.");
    r.total("to_hex(int8) -> text", lift([](std::uint64_t x) { return fmt::format("{:x}", x); }));
}

}  // namespace tideline::expr
