// Changes names in a statement, and leaves the rest as its author wrote it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sql/parser/lexer.h"

namespace tideline::sql {

/// Positions are those of the statement's syntax tree.
class TextEditor {
public:
    /// The text must outlive this.
    explicit TextEditor(std::string_view text);

    void insert(std::size_t position, std::string text) { edits_[position] = {0, std::move(text)}; }
    /// The name may be qualified.
    void replace_name(std::size_t position, std::string name);
    /// The same for a relation in a query, with an `alias` unless that is empty or cannot stand there.
    void replace_relation(std::size_t position, const std::string& name, const std::string& alias);
    /// `TABLE name` becomes `SELECT * FROM name`, if that is how the relation is read.
    void spell_out_table(std::size_t position);
    void replace_option_value(std::size_t position, std::string value);
    /// Of a string that holds a name, as in `nextval('s')`.
    bool is_string(std::size_t position) const {
        return token_at(position)->kind == parser::Token::Kind::String;
    }

    std::string result() const;

private:
    using Tokens = std::vector<parser::Token>;

    Tokens::const_iterator token_at(std::size_t position) const;
    void replace(const parser::Token& first, const parser::Token& last, std::string text);

    std::string_view text_;
    Tokens tokens_;
    /// By position: how many bytes go, and what comes in their place.
    std::map<std::size_t, std::pair<std::size_t, std::string>> edits_;
};

}  // namespace tideline::sql
