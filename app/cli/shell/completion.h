// What Tab does to a word.
#pragma once

#include <string>
#include <vector>

#include "tideline/tideline.h"

namespace tideline::cli {

struct Completion {
    std::string addition;  ///< As far as all the choices agree.
    std::vector<std::string> choices;
};

/// The commonest keywords, and the names of the database's objects, columns and clusters.
std::vector<std::string> vocabulary_of(api::Engine& engine);

std::string_view word_at_end(std::string_view text);
/// A word that was begun in capitals is completed in them.
Completion complete_word(std::string_view word, const std::vector<std::string>& vocabulary);

}  // namespace tideline::cli
