// format(), and the functions that quote text for use in SQL.
#include "expr/scalars/quoting.h"

#include <absl/strings/str_replace.h>

#include "core/spelling.h"
#include "core/values/ascii.h"
#include "core/values/failures.h"
#include "core/values/text_form.h"
#include "core/values/utf8.h"
#include "expr/library.h"
#include "expr/lift.h"

namespace tideline::expr {
namespace {

/// Those of PostgreSQL 15 that cannot be used as a name everywhere.
constexpr Text kKeywordsToQuote =
    " all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean"
    " both case cast char character check coalesce collate collation column concurrently constraint create"
    " cross current_catalog current_date current_role current_schema current_time current_timestamp"
    " current_user dec decimal default deferrable desc distinct do else end except exists extract false fetch"
    " float for foreign freeze from full grant greatest group grouping having ilike in initially inner inout"
    " int integer intersect interval into is isnull join lateral leading least left like limit localtime"
    " localtimestamp national natural nchar none normalize not notnull null nullif numeric offset on only or"
    " order out outer overlaps overlay placing position precision primary real references returning right"
    " row select session_user setof similar smallint some substring symmetric table tablesample then time"
    " timestamp to trailing treat trim true union unique user using values varchar variadic verbose when"
    " where window with xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi"
    " xmlroot xmlserialize xmltable ";

std::string quote_text(Text text) {
    if (text.find('\\') == Text::npos) return quote_literal(text);
    return "E" + quote_literal(absl::StrReplaceAll(std::string(text), {{"\\", "\\\\"}}));
}

std::string quote_value(AnyOrNull x) {
    if (x.value.null) return "NULL";
    if (x.type.is(TypeId::Boolean)) return x.value.word != 0 ? "'true'" : "'false'";
    return quote_text(format_value(x.type, x.value));
}

/// Expands `%[n$][-][width]type`.
class TemplateFiller {
public:
    TemplateFiller(Text pattern, Rest values) : rest_(pattern), values_(values) {}

    std::string fill() {
        while (true) {
            out_ += ascii::take_while(rest_, [](char c) { return c != '%'; });
            if (!ascii::take(rest_, '%')) return std::move(out_);
            if (ascii::take(rest_, '%')) {
                out_ += '%';
            } else {
                fill_specifier();
            }
        }
    }

private:
    static Error invalid(const std::string& message) {
        return Error(sqlstate::kInvalidParameterValue, "{}", message)
            .with_hint(R"(For a single "%" use "%%".)");
    }

    std::optional<std::size_t> take_position() {
        Text ahead = rest_;
        const Text digits = ascii::take_while(ahead, ascii::is_digit);
        if (digits.empty() || !ascii::take(ahead, '$')) return std::nullopt;
        rest_ = ahead;
        if (ascii::saturating_value(digits) == 0) {
            throw Error(sqlstate::kInvalidParameterValue,
                        "format specifies argument 0, but arguments are numbered from 1");
        }
        return ascii::saturating_value(digits) - 1;
    }

    Any argument(std::optional<std::size_t> position) {
        next_ = position.value_or(next_);
        if (next_ >= values_.size())
            throw Error(sqlstate::kInvalidParameterValue, "too few arguments for format()");
        return values_[next_++];
    }

    Word take_width() {
        if (!ascii::take(rest_, '*'))
            return ascii::saturating_value(ascii::take_while(rest_, ascii::is_digit));
        const Any width = argument(take_position());
        return width.value.null ? 0 : parse_integer(TypeId::Integer, format_value(width.type, width.value));
    }

    static std::string render(Text type, Any x) {
        const std::string text = x.value.null ? "" : format_value(x.type, x.value);
        if (type == "L") return x.value.null ? "NULL" : quote_text(text);
        if (type == "I" && x.value.null)
            throw Error(sqlstate::kNullValueNotAllowed,
                        "null values cannot be formatted as an SQL identifier");
        return type == "I" ? quote_name_if_needed(text) : text;
    }

    void fill_specifier() {
        const std::optional<std::size_t> position = take_position();
        const bool flush_left = ascii::take(rest_, '-');
        const Word width = take_width();
        const Text type = utf8::take(rest_);
        if (type.empty()) throw invalid("unterminated format() type specifier");
        if (type != "s" && type != "I" && type != "L")
            throw invalid(fmt::format("unrecognized format() type specifier \"{}\"", type));
        const std::string text = render(type, argument(position));
        const std::size_t padding =
            std::max<Word>(std::abs(width) - static_cast<Word>(utf8::length(text)), 0);
        check_value_size(out_.size() + text.size() + padding);
        const std::size_t before = flush_left || width < 0 ? 0 : padding;
        out_.append(before, ' ').append(text).append(padding - before, ' ');
    }

    Text rest_;
    Rest values_;
    std::size_t next_ = 0;
    std::string out_;
};

}  // namespace

std::string quote_name_if_needed(Text name) {
    const auto plain = [](char c) { return ascii::is_lower(c) || ascii::is_digit(c) || c == '_'; };
    const bool safe = !name.empty() && !ascii::is_digit(name.front()) && std::ranges::all_of(name, plain) &&
                      kKeywordsToQuote.find(fmt::format(" {} ", name)) == Text::npos;
    return safe ? std::string(name) : quote_identifier(name);
}

std::string quoted_list(const std::vector<std::string>& names) {
    std::string list;
    for (const std::string& name : names) list += (list.empty() ? "" : ", ") + quote_name_if_needed(name);
    return "(" + list + ")";
}

void add_quoting(Registry& r) {
    const Implementation format =
        lift([](Text pattern, Rest values) { return TemplateFiller(pattern, values).fill(); });
    r.partial("format(text) -> text", format,
              "Fills in `%s` with a value, `%I` with a quoted name and `%L` with a quoted literal.");
    r.partial("format(text, any...) -> text", format);
    r.total("quote_ident(text) -> text", lift<quote_name_if_needed>(),
            "Quotes a name, if SQL needs it quoted.");
    r.total("quote_literal(T) -> text for text anyelement", lift([](Any x) { return quote_value({x}); }),
            "Writes a value as an SQL string.");
    r.total("quote_nullable(T) -> text for text anyelement", lift<quote_value>(),
            "Writes a value as an SQL string, or as NULL.");
}

}  // namespace tideline::expr
