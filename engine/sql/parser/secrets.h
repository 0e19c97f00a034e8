// Finds secrets by their look, since a statement with a mistake in it cannot be asked which it has.
#pragma once

#include "core/error.h"
#include "sql/parser/parser.h"

namespace tideline::sql {

/// In order. The text may be unfinished or wrong, and comments count too.
std::vector<TextSpan> find_secrets(std::string_view sql);
/// With as many asterisks in place of each, so that positions hold.
std::string hide_secrets(std::string_view sql);
/// Takes the statement's secrets out of whatever the error quotes.
void hide_secrets_of(std::string_view statement, Error& error);

}  // namespace tideline::sql
