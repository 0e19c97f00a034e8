// The records of all the files that a pattern matches, in the order of their names.
#pragma once

#include "connectors/file/file_reader.h"

namespace tideline::connectors {

/// Whether it has `*`, `?`, `[` or `{`.
bool is_pattern(std::string_view path);
/// A pattern that matches only this path.
std::string escape_pattern(std::string_view path);
/// The regular files, in the order of their names.
std::vector<std::string> files_matching(const std::string& pattern);

/// With `tail`, it follows files as they appear, grow and are renamed. The path in `settings` is not used.
std::unique_ptr<RecordReader> make_glob_reader(std::string pattern, FileSettings settings);

}  // namespace tideline::connectors
