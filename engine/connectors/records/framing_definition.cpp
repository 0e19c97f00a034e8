#include "connectors/records/framing_definition.h"

#include "connectors/records/format_definition.h"

namespace tideline::connectors {

namespace {

constexpr std::array<std::string_view, 2> kBlankRowPolicies{"skip", "keep"};

Layout layout_for(const sql::ast::Format& format, const ConnectorOptions& options) {
    using enum sql::ast::Format::Kind;
    switch (format.kind) {
        case Csv: return Layout::Csv;
        case Json:
            if (const auto layout = options.choice("json_layout", kJsonLayoutNames))
                return static_cast<Layout>(*layout);
            return options.find("json_member") != nullptr ? Layout::JsonArray : Layout::JsonLines;
        case Text: return Layout::TextLines;
        case Regex: return Layout::FilledLines;
        case Bytes: return Layout::ByteLines;
        default: return Layout::AvroContainer;
    }
}

void check_framing(const Framing& framing, const ConnectorOptions& options) {
    if (options.find("encoding") != nullptr && !is_known_encoding(framing.encoding)) {
        throw options.invalid("encoding", "an encoding's name, such as 'windows-1252'")
            .with_hint("The command iconv --list gives them all.");
    }
    if (framing.json_member && framing.layout != Layout::JsonArray)
        throw options.invalid("json_layout", "'array' beside json_member");
    if (options.find("comment") == nullptr) return;
    const std::string& comment = framing.comment;
    if (comment.empty() || comment.starts_with('"') || comment.find_first_of("\r\n") != std::string::npos)
        throw options.invalid("comment", "the start of a line, such as '#', and no double quote");
    if (framing.layout == Layout::JsonArray || framing.layout == Layout::JsonValues)
        throw unsupported("a comment in JSON that is not a value on each line")
            .at(options.find("comment")->position);
}

}  // namespace

Framing framing_for(const sql::ast::Format& format, const ConnectorOptions& options) {
    constexpr Word kAny = std::numeric_limits<Word>::max();
    Framing framing;
    framing.max_expansion = options.number("max_expansion", 1, 10'000).value_or(kDefaultMaxExpansion);
    framing.encoding = options.text("encoding").value_or(framing.encoding);
    framing.layout = layout_for(format, options);
    framing.skip_lines = options.number("skip_lines", 0, kAny).value_or(0);
    framing.comment = options.text("comment").value_or("");
    framing.json_member = options.text("json_member");
    framing.delimiter = format.delimiter.value_or(',');
    framing.has_escapes = has_backslash_escapes(options);
    framing.has_header = !format.columns;
    framing.matches_header = options.flag("match_header") == true;
    framing.rows_under_header = options.number("header_rows", 1, kAny).value_or(1) - 1;
    framing.keeps_blank_rows = options.choice("blank_rows", kBlankRowPolicies) == 1U;
    check_framing(framing, options);
    return framing;
}

}  // namespace tideline::connectors
