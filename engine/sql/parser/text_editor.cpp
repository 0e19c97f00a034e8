#include "sql/parser/text_editor.h"

#include <algorithm>

#include "core/error.h"
#include "expr/scalars/quoting.h"

namespace tideline::sql {

TextEditor::TextEditor(std::string_view text) : text_(text) {
    parser::Lexer lexer(text);
    while (const auto token = lexer.next()) tokens_.push_back(*token);
}

TextEditor::Tokens::const_iterator TextEditor::token_at(std::size_t position) const {
    const auto token = std::ranges::lower_bound(tokens_, text_.data() + position, {}, &parser::Token::start);
    ensure(token != tokens_.end(), "a position is that of a token");
    return token;
}

void TextEditor::replace(const parser::Token& first, const parser::Token& last, std::string text) {
    edits_[first.start - text_.data()] = {last.start + last.length - first.start, std::move(text)};
}

void TextEditor::replace_name(std::size_t position, std::string name) {
    const auto first = token_at(position);
    auto last = first;
    while (tokens_.end() - last > 2 && last[1].is(".")) last += 2;
    replace(*first, *last, std::move(name));
}

void TextEditor::replace_relation(std::size_t position, const std::string& name, const std::string& alias) {
    const auto token = token_at(position);
    if (token - tokens_.begin() >= 2 && token[-1].is("(") && token[-2].is_any({"tumble", "hop", "session"})) {
        // The alias of a window's input follows the whole call.
        auto end = token;
        for (int depth = 1; (depth += static_cast<int>(end->is("(")) - static_cast<int>(end->is(")"))) > 0;)
            ++end;
        if (!alias.empty()) replace(*end, *end, ") AS " + expr::quote_name_if_needed(alias));
        return replace_name(position, name);
    }
    const bool takes_alias = !alias.empty() && (token == tokens_.begin() || !token[-1].is("table"));
    replace_name(position, takes_alias ? name + " AS " + expr::quote_name_if_needed(alias) : name);
}

void TextEditor::spell_out_table(std::size_t position) {
    const auto token = token_at(position);
    if (token != tokens_.begin() && token[-1].is("table")) replace(token[-1], token[-1], "SELECT * FROM");
}

void TextEditor::replace_option_value(std::size_t position, std::string value) {
    const auto end = std::find_if(token_at(position), tokens_.cend(),
                                  [](const parser::Token& token) { return token.is_any({",", ")"}); });
    replace(end[-1], end[-1], std::move(value));
}

std::string TextEditor::result() const {
    std::string edited;
    std::size_t copied = 0;
    for (const auto& [position, edit] : edits_) {
        edited.append(text_.substr(copied, position - copied)).append(edit.second);
        copied = position + edit.first;
    }
    return edited.append(text_.substr(copied));
}

}  // namespace tideline::sql
