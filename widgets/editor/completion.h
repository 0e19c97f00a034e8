// What could come at the caret. It works on tokens, since the statement is seldom valid yet.
#pragma once

#include <QString>

#include "tideline/tideline.h"

namespace tideline::widgets {

struct Completion {
    QString text;    ///< As it is to be written.
    QString detail;  ///< Its type, kind or signature.
};

struct Completions {
    std::size_t start = 0;  ///< Of the word that they replace, which ends at the caret.
    std::vector<Completion> choices;
};

/// The columns of the relations that the statement names, then objects, declarations, keywords and functions.
/// After `alias.`, only that relation's columns; after FROM or JOIN, objects first.
Completions complete(std::string_view statement, std::size_t caret, const api::Overview& overview,
                     const std::vector<Completion>& functions);

}  // namespace tideline::widgets
