// The WITH options of a statement.
#pragma once

#include "adapter/statements/statements.h"

namespace tideline::adapter {

/// Throws for an option that is not among `known`.
void check_options(const ast::Options& options, const std::vector<std::string>& known);
const ast::Option* find_option(const ast::Options& options, std::string_view name);
bool flag_option(const ast::Options& options, std::string_view name, bool otherwise);
/// The timeline's usual retention, with any RETAIN HISTORY.
Retention retention_option(const ast::Options& options, std::string_view timeline);
/// In bytes, from '512MB' or '4 GiB'. Nothing for anything else.
std::optional<std::size_t> parse_memory_size(const std::string& text);
const TimeZone* time_zone_option(const ast::Options& options);

}  // namespace tideline::adapter
