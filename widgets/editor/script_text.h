// Questions about a script's text that need no editor. Offsets are in bytes, like Scintilla's and the
// engine's.
#pragma once

#include <QString>

#include <optional>
#include <string_view>

#include "tideline/tideline.h"

namespace tideline::widgets {

/// The statement that a person with the caret at `caret` means: the one around it or on its line, the one
/// under the comment that it is in, or else the one just typed.
std::optional<api::TextSpan> statement_at(std::string_view script,
                                          const std::vector<api::TextSpan>& statements, std::size_t caret);

/// What to underline for an error at `position`: the name or quoted text there, or else one character.
api::TextSpan token_at(std::string_view statement, std::size_t position);

struct Word {
    std::size_t end() const { return span.offset + span.length; }

    api::TextSpan span;
    QString text;  ///< As SQL reads it: a bare name in lower case, and a quoted one without its quotes.
    bool is_bare_name = false;
};

/// Every token, symbols and literals too.
std::vector<Word> words_of(std::string_view text);
/// Those of a statement's start, which is enough to tell what it defines. Their spans count from there.
std::vector<Word> opening_words(std::string_view script, api::TextSpan statement);
/// The object that the word at `index` names, in the schema before it if there is one.
const api::Object* object_named_at(const std::vector<Word>& words, std::size_t index,
                                   const api::Overview& overview);
/// Which word names what a CREATE statement makes.
std::optional<std::size_t> defined_name(const std::vector<Word>& words);

}  // namespace tideline::widgets
