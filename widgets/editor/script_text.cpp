#include "editor/script_text.h"

#include <QStringList>

#include <algorithm>
#include <cctype>

namespace tideline::widgets {

namespace {

bool is_name_byte(unsigned char byte) {
    return std::isalnum(byte) || byte == '_' || byte == '.' || byte >= 0x80;
}

bool on_one_line(std::string_view script, std::size_t from, std::size_t to) {
    return to <= from || script.substr(from, to - from).find('\n') == std::string_view::npos;
}

bool on_blank_line(std::string_view script, std::size_t offset) {
    const std::size_t line_start = script.substr(0, offset).rfind('\n') + 1;
    const std::size_t first_mark = script.find_first_not_of(" \t\r", line_start);
    return first_mark == std::string_view::npos || script[first_mark] == '\n';
}

}  // namespace

std::optional<api::TextSpan> statement_at(std::string_view script,
                                          const std::vector<api::TextSpan>& statements, std::size_t caret) {
    if (statements.empty()) return std::nullopt;
    const auto next = std::ranges::upper_bound(statements, caret, {}, &api::TextSpan::offset);
    if (next == statements.begin()) return *next;
    const api::TextSpan previous = *std::prev(next);
    const bool means_previous = next == statements.end() || on_blank_line(script, caret) ||
                                on_one_line(script, previous.offset + previous.length, caret);
    return means_previous ? previous : *next;
}

api::TextSpan token_at(std::string_view statement, std::size_t position) {
    if (statement.empty()) return {};
    std::size_t start = std::min(position, statement.size() - 1);
    const char first = statement[start];
    if (first == '"' || first == '\'') {
        const std::size_t closing = std::min(statement.find(first, start + 1), statement.size() - 1);
        return {start, closing + 1 - start};
    }
    std::size_t end = start + 1;
    if (is_name_byte(first)) {
        // An error "at end of input" points past the last word, so look both ways.
        while (start > 0 && is_name_byte(statement[start - 1])) --start;
        while (end < statement.size() && is_name_byte(statement[end])) ++end;
    }
    return {start, end - start};
}

std::vector<Word> words_of(std::string_view text) {
    std::vector<Word> words;
    for (const api::TextSpan span : api::split_tokens(text)) {
        std::string token(text.substr(span.offset, span.length));
        const auto first = static_cast<unsigned char>(token.front());
        const bool is_bare_name =
            is_name_byte(first) && first != '.' && std::isdigit(first) == 0 && token.back() != '\'';
        for (char& byte : token) {
            if (is_bare_name && byte >= 'A' && byte <= 'Z') byte += 'a' - 'A';
        }
        QString word = QString::fromStdString(token);
        if (first == '"' && word.size() > 1 && word.endsWith('"'))
            word = word.sliced(1).chopped(1).replace("\"\"", "\"");
        words.push_back({span, word, is_bare_name});
    }
    return words;
}

std::vector<Word> opening_words(std::string_view script, api::TextSpan statement) {
    constexpr std::size_t kOpening = 400;
    return words_of(script.substr(statement.offset, std::min(statement.length, kOpening)));
}

const api::Object* object_named_at(const std::vector<Word>& words, std::size_t index,
                                   const api::Overview& overview) {
    const std::string name = words[index].text.toStdString();
    const std::string schema =
        index >= 2 && words[index - 1].text == "." ? words[index - 2].text.toStdString() : "public";
    const auto found = std::ranges::find_if(overview.objects, [&](const api::Object& object) {
        return object.name == name && object.schema == schema;
    });
    return found == overview.objects.end() ? nullptr : &*found;
}

std::optional<std::size_t> defined_name(const std::vector<Word>& words) {
    static const QStringList kinds{"table",     "view",     "source", "index",     "sink",
                                   "schema",    "sequence", "type",   "domain",    "function",
                                   "aggregate", "check",    "secret", "connection"};
    if (words.empty() || words.front().text != "create") return std::nullopt;
    std::size_t at = std::ranges::find_if(words, [](const Word& word) { return kinds.contains(word.text); }) -
                     words.begin() + 1;
    if (at + 1 < words.size() && words[at].text == "if" && words[at + 1].text == "not") at += 3;
    if (at + 1 < words.size() && words[at + 1].text == ".") at += 2;
    return at < words.size() ? std::optional(at) : std::nullopt;
}

}  // namespace tideline::widgets
