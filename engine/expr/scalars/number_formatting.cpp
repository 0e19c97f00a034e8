// to_char for numbers, and to_number, with templates such as 'FM9,990.00'.
#include "core/values/ascii.h"
#include "core/values/utf8.h"
#include "expr/library.h"
#include "expr/lift.h"
#include "expr/scalars/time_template.h"

namespace tideline::expr {
namespace {

struct NumberTemplate {
    enum class Part : std::uint8_t { Literal, Digit, Point, Group, Minus, Plus, Sign, Ordinal };
    /// Where the sign goes that clings to the digits.
    enum class SignStyle : std::uint8_t { Default, Elsewhere, Before, After, Brackets };
    struct Item {
        Part part;
        Text text;
    };

    explicit NumberTemplate(Text pattern) {
        for (bool quoted = false; !pattern.empty();) {
            if (ascii::take(pattern, '"')) {
                quoted = !quoted;
            } else if (quoted || !take_keyword(pattern)) {
                if (pattern.starts_with("\\\"")) pattern.remove_prefix(1);
                items.push_back({Part::Literal, utf8::take(pattern)});
            }
        }
    }

    bool take_keyword(Text& pattern) {
        const auto take = [&](Text keyword) {
            if (!pattern.starts_with(keyword) && !pattern.starts_with(ascii::lowered(keyword))) return false;
            written = pattern.substr(0, keyword.size());
            pattern.remove_prefix(keyword.size());
            return true;
        };
        if (take("9") || take("0")) {
            add_digit();
        } else if (take(".") || take("D")) {
            if (std::exchange(has_point, true))
                throw Error(sqlstate::kSyntaxError, "multiple decimal points");
            items.push_back({Part::Point});
        } else if (take(",") || take("G")) {
            items.push_back({Part::Group});
        } else if (take("MI") || take("SG")) {
            items.push_back({ascii::to_upper(written[0]) == 'M' ? Part::Minus : Part::Sign});
            sign_style = SignStyle::Elsewhere;
        } else if (take("PL")) {
            items.push_back({Part::Plus});
        } else if (take("PR")) {
            sign_style = SignStyle::Brackets;
        } else if (take("S")) {
            sign_style = whole_digits > 0 || has_point ? SignStyle::After : SignStyle::Before;
        } else if (take("FM")) {
            padded = false;
        } else if (take("TH")) {
            items.push_back({Part::Ordinal, written});
        } else if (take("L")) {
            items.push_back({Part::Literal, " "});
        } else if (take("RN") || take("EEEE") || take("V")) {
            throw unsupported(fmt::format("\"{}\" in a number's template", written));
        } else {
            return take("B") || take("C");
        }
        return true;
    }

    void add_digit() {
        items.push_back({Part::Digit});
        if (written == "0" && !has_point && !first_zero) first_zero = whole_digits;
        ++(has_point ? fraction_digits : whole_digits);
        if (written == "0") required_fraction_digits = fraction_digits;
    }

    std::vector<Item> items;
    Text written;  ///< The keyword last taken.
    int whole_digits = 0;
    int fraction_digits = 0;
    int required_fraction_digits = 0;
    std::optional<int> first_zero;
    bool has_point = false;
    bool padded = true;
    SignStyle sign_style = SignStyle::Default;
};

/// One character for each digit and point of the template: a space where nothing is to be shown.
std::string lay_out_digits(const Numeric& rounded, const NumberTemplate& layout) {
    const std::string text = rounded.abs().to_string();
    std::string whole = text.substr(0, text.find('.'));
    std::string fraction = text.substr(std::min(whole.size() + 1, text.size()));
    while (!layout.padded && std::ssize(fraction) > layout.required_fraction_digits && fraction.back() == '0')
        fraction.pop_back();
    if (whole == "0" && !fraction.empty() && layout.whole_digits > 0) whole.clear();
    if (std::ssize(whole) > layout.whole_digits || (!rounded.is_finite() && !rounded.is_nan())) {
        whole.assign(layout.whole_digits, '#');
        return whole + (layout.has_point ? "." : "") +
               std::string(
                   std::min(rounded.is_finite() ? rounded.scale() : INT32_MAX, layout.fraction_digits), '#');
    }
    const int zeros = layout.whole_digits - layout.first_zero.value_or(layout.whole_digits);
    const bool shows_point =
        layout.has_point && (!fraction.empty() || (!layout.padded && rounded.scale() > 0));
    return fmt::format("{:>{}}", fmt::format("{:0>{}}", whole, zeros), layout.whole_digits) +
           (shows_point ? "." : "") + fraction;
}

std::string write_number(const Numeric& rounded, const NumberTemplate& layout) {
    using Part = NumberTemplate::Part;
    using enum NumberTemplate::SignStyle;
    const bool negative = rounded.sign() < 0;
    const std::string digits = lay_out_digits(rounded, layout);
    const Text blank = layout.padded ? " " : "";
    const Text sign = negative ? "-" : "+";
    Text before;
    Text after;
    switch (layout.sign_style) {
        case Default: before = negative ? "-" : blank; break;
        case Before: before = sign; break;
        case After: after = sign; break;
        case Brackets:
            std::tie(before, after) = negative ? std::pair<Text, Text>("<", ">") : std::pair(blank, blank);
            break;
        case Elsewhere: break;
    }

    std::string out;
    std::size_t next = 0;
    bool started = false;
    for (const auto& [part, text] : layout.items) {
        switch (part) {
            case Part::Literal: out += text; break;
            case Part::Group: out += started ? "," : blank; break;
            case Part::Minus: out += negative ? "-" : blank; break;
            case Part::Plus: out += negative ? blank : "+"; break;
            case Part::Sign: out += sign; break;
            case Part::Ordinal:
                if (started && !negative && !layout.has_point && ascii::is_digit(digits.back()))
                    out += ordinal_suffix(digits, text);
                break;
            case Part::Digit:
            case Part::Point:
                if (next == digits.size()) break;
                if (digits[next] != ' ' && !std::exchange(started, true)) out += before;
                out += started ? Text(digits).substr(next, 1) : blank;
                if (++next == digits.size()) out += after;
                break;
        }
    }
    return out;
}

std::string write_any_number(Any x, Text pattern) {
    const NumberTemplate layout(pattern);
    if (!x.type.is_float()) {
        const Numeric number = x.type.is_integer() ? Numeric(x.value.word) : Numeric::decode(x.value.bytes);
        return write_number(number.rounded(layout.fraction_digits), layout);
    }
    // A float shows no more digits than its type is sure to hold.
    const double value = to_double(x.value.word);
    const auto whole_digits = static_cast<int>(fmt::formatted_size("{:.0f}", std::abs(value)));
    const int places =
        std::clamp((x.type.is(TypeId::Real) ? 6 : 15) - whole_digits, 0, layout.fraction_digits);
    return write_number(Numeric::parse(fmt::format("{:.{}f}", value, places)), layout);
}

std::optional<Numeric> read_number(Text text, Text pattern) {
    using Part = NumberTemplate::Part;
    if (pattern.empty()) return std::nullopt;
    const NumberTemplate layout(pattern);
    std::string digits;
    bool negative = false;
    const auto next_is = [&](Text characters) {
        return !text.empty() && characters.find(text.front()) != Text::npos;
    };
    for (const NumberTemplate::Item& item : layout.items) {
        if (item.part == Part::Group) {
            ascii::take(text, ',');
        } else if (item.part != Part::Digit && item.part != Part::Point) {
            negative |= item.part != Part::Literal && ascii::take(text, '-');
            if (!next_is("0123456789.,+-")) utf8::take(text);
        } else {
            ascii::take(text, ' ');
            const bool has_brackets = layout.sign_style == NumberTemplate::SignStyle::Brackets;
            if (digits.empty())
                negative |= ascii::take_sign(text) || (has_brackets && ascii::take(text, '<'));
            const bool point = layout.has_point && next_is(".") && digits.find('.') == std::string::npos;
            if (point || next_is("0123456789")) digits += text.front();
            negative |= next_is("-") && layout.sign_style != NumberTemplate::SignStyle::Default;
            utf8::take(text);
        }
    }
    negative |= next_is("-") && layout.sign_style == NumberTemplate::SignStyle::After;
    Numeric number = Numeric::parse((negative ? "-" : " ") + digits);
    if (number.scale() > layout.fraction_digits)
        number = number.rounded(layout.fraction_digits, Numeric::Rounding::TowardsZero);
    return number;
}

std::string write_size(const Numeric& bytes) {
    const Numeric step(1024);
    const Numeric limit(10240);
    Numeric amount = bytes;
    Numeric unit_size(1);
    for (const std::string_view unit : {"bytes", "kB", "MB", "GB", "TB"}) {
        if (amount.abs().compare(limit) < 0) return fmt::format("{} {}", amount.to_string(), unit);
        unit_size = unit_size * step;
        amount = bytes.divided(unit_size, 0);
    }
    return amount.to_string() + " PB";
}

}  // namespace

void add_number_formatting(Registry& r) {
    r.partial("to_char(T, text) -> text for int4 int8 float4 float8 numeric", lift<write_any_number>(),
              "Writes a number by a template such as `FM9,990.00`.");
    r.total("pg_size_pretty(numeric) -> text", lift<write_size>(),
            "Writes a number of bytes as `12 kB` or the like.");
    r.partial("to_number(text, text) -> numeric", lift<read_number>(),
              "Reads a number by a template such as `9,999.99`.");
}

}  // namespace tideline::expr
