// Works out where a JSON file's records are: on lines, one after another, or in an array, perhaps within a
// document.
#include <fmt/ranges.h>

#include "connectors/formats/document_decoder.h"
#include "connectors/framing/json_walker.h"
#include "connectors/sniffing/sniffer.h"
#include "core/spelling.h"

namespace tideline::connectors {

namespace {

/// What GeoJSON, OData and most other services call the array of their answer.
constexpr std::array<std::string_view, 13> kUsualArrayKeys{"features", "data",   "results", "result", "rows",
                                                           "records",  "items",  "entries", "docs",   "hits",
                                                           "value",    "values", "elements"};
constexpr std::size_t kMostListedArrays = 10;

std::string_view take_text_line(std::string_view& text) {
    const std::string_view line = ascii::take_while(text, [](char c) { return c != '\n' && c != '\r'; });
    ascii::take(text, '\r');
    ascii::take(text, '\n');
    return ascii::trimmed(line);
}

/// The first object of a file, which may be far longer than any record.
class DocumentOutline {
public:
    struct Array {
        std::string path;
        bool has_usual_key = false;
        bool is_nested = false;
    };

    /// False once it has seen all that it needs.
    bool take(char c) {
        if (c == '\n' || c == '\r') has_passed_line_end_ = true;
        if (!ascii::is_space(c)) {
            if (is_closed) {
                is_followed = true;
                shares_line = c == '{' && !has_passed_line_end_;
                return false;
            }
            spans_lines |= has_passed_line_end_;
            note(c);
        }
        walker_.take(c);
        if (!walker_.is_inside() && !std::exchange(is_closed, true)) has_passed_line_end_ = false;
        return true;
    }

    std::vector<Array> arrays;  ///< Those that could hold records.
    std::vector<std::string> keys;
    std::size_t leaves = 0;  ///< Members at any depth that are not objects.
    bool has_scalars = false;
    bool spans_lines = false;
    bool is_closed = false;
    bool is_followed = false;
    bool shares_line = false;  ///< With the object that follows.

private:
    void note(char c) {
        if (opened_ && (c == '{' || (c == ']' && opened_->has_usual_key)) &&
            arrays.size() < kMostListedArrays)
            arrays.push_back(*opened_);
        opened_.reset();
        if (!walker_.is_before_member()) return;
        const bool is_nested = walker_.depth() > 1;
        if (!is_nested && keys.size() < kMaxSourceColumns) keys.push_back(walker_.key());
        has_scalars |= !is_nested && c != '{' && c != '[';
        if (c != '{') ++leaves;
        if (c == '[')
            opened_ = {walker_.path(), std::ranges::count(kUsualArrayKeys, fold_name(walker_.key())) > 0,
                       is_nested};
    }

    JsonWalker walker_;
    std::optional<Array> opened_;
    bool has_passed_line_end_ = false;
};

/// The object starts `offset` bytes into the text.
DocumentOutline outline_document(const Sniffer& sniffer, std::size_t offset) {
    const auto bytes = sniffer.open();
    Unpacked unpacked(*bytes, sniffer.framing, sniffer.may_grow);
    Transcoder transcoder(sniffer.framing.encoding);
    DocumentOutline outline;
    for (std::string_view piece; !(piece = unpacked.read()).empty();) {
        throw_if_stopped(sniffer.stop);
        std::string_view text = transcoder.convert(piece, false);
        const std::size_t passed = std::min(offset, text.size());
        offset -= passed;
        if (!std::ranges::all_of(text.substr(passed), [&](char c) { return outline.take(c); })) break;
    }
    return outline;
}

/// Whether the statement, or the document itself, shows it to be a record and not a wrapper for others.
bool is_record_itself(const Sniffer& sniffer, const DocumentOutline& document) {
    using enum sql::ast::EnvelopeClause::Kind;
    if (sniffer.envelope == Debezium || sniffer.envelope == Materialize || sniffer.is_named_as_lines ||
        sniffer.options.flag("unpack") == false)
        return true;
    const auto has_key = [&](std::string_view name) {
        return std::ranges::count(document.keys, fold_name(name), fold_name) > 0;
    };
    if (!sniffer.columns.empty()) return std::ranges::all_of(sniffer.columns, has_key, &SourceColumn::name);
    if (std::ranges::count(document.arrays, "features", &DocumentOutline::Array::path) > 0) return false;
    // A single line that is followed is more likely the start of a log.
    return has_key("id") || (sniffer.may_grow && !document.spans_lines);
}

/// Throws if there are several, or if the document could as well be a record.
std::string choose_array(const DocumentOutline& document) {
    const auto& arrays = document.arrays;
    if (std::ranges::count(arrays, "features", &DocumentOutline::Array::path) > 0 &&
        std::ranges::count(document.keys, "type") > 0)
        return "features";
    const DocumentOutline::Array& first = arrays.front();
    const bool has_rivals = first.is_nested ? document.leaves > 1 : document.has_scalars;
    if (arrays.size() == 1 && (first.has_usual_key || !has_rivals)) return first.path;
    std::vector<std::string> paths;
    std::ranges::transform(arrays, std::back_inserter(paths), &DocumentOutline::Array::path);
    throw Error(
        sqlstate::kBadCopyFormat,
        R"(the file could be one record, or hold its records in "{}"; the option json_member decides)",
        fmt::join(paths, R"(" or ")"))
        .with_hint(
            fmt::format("Add WITH (json_member = {}), or WITH (json_layout = 'values') for one record.",
                        quote_literal(first.path)));
}

void settle_layout(Sniffer& sniffer, Layout layout) {
    sniffer.framing.layout = layout;
    if (layout != Layout::JsonLines)
        sniffer.options.settle("json_layout",
                               std::string(kJsonLayoutNames.at(static_cast<std::size_t>(layout))));
}

}  // namespace

void settle_json_layout(Sniffer& sniffer, const TextSample& sample) {
    if (sniffer.options.find("json_layout") != nullptr || sniffer.framing.json_member ||
        !sniffer.framing.comment.empty())
        return;
    std::string_view text = sample.text;
    for (std::size_t left = sniffer.framing.skip_lines; left > 0 && !text.empty(); --left)
        take_text_line(text);
    ascii::take_while(text, ascii::is_space);
    const std::size_t offset = sample.text.size() - text.size();
    const std::string_view first = take_text_line(text);
    if (first.starts_with('[')) {
        const bool is_line = !ascii::trimmed(text).empty() && try_json(first);
        return settle_layout(sniffer, is_line ? Layout::JsonLines : Layout::JsonArray);
    }
    if (!first.starts_with('{')) return;

    const DocumentOutline document = outline_document(sniffer, offset);
    // An object that is never closed may be no more than a damaged line.
    const bool goes_on = first.ends_with('{') || first.ends_with('[') || first.ends_with(',');
    if (!document.is_closed && !goes_on && document.spans_lines) return;
    if (document.is_followed || document.arrays.empty() || is_record_itself(sniffer, document)) {
        const bool is_lines = !document.spans_lines && !document.shares_line;
        return settle_layout(sniffer, is_lines ? Layout::JsonLines : Layout::JsonValues);
    }
    const std::string member = choose_array(document);
    sniffer.framing.layout = Layout::JsonArray;
    sniffer.framing.json_member = member;
    sniffer.options.settle("json_member", member);
    sniffer.notices.push_back(fmt::format(
        "the records are read from \"{}\", without what is around it; the option json_member decides",
        member));
}

}  // namespace tideline::connectors
