// What the name of a file, or a pattern for the names of objects, says about the format.
#pragma once

#include "sql/ast/source.h"

namespace tideline::connectors {

struct NamedFormat {
    bool operator==(const NamedFormat&) const = default;

    sql::ast::Format::Kind kind;
    std::optional<char> delimiter;
    bool has_json_lines = false;
};

/// Nothing if the connector has no such name, or the name does not say.
std::optional<NamedFormat> format_by_name(const sql::ast::Connector& connector);

}  // namespace tideline::connectors
