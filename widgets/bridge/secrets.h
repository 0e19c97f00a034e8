// Keeping passwords and keys out of whatever the window shows or writes to disk.
#pragma once

#include <map>

#include "tideline/tideline.h"

namespace tideline::widgets {

/// With `<secret>` in place of each.
std::string without_secrets(std::string_view sql);
/// Where one is written out, and not stood for by a mark.
std::optional<std::size_t> first_bare_secret(std::string_view sql);

/// The secrets that were typed into forms. A script has a mark in place of each, until the moment it runs.
class WithheldSecrets {
public:
    struct Statement {
        /// Where a position in `sql` is in the text that had the marks.
        std::size_t marked_position(std::size_t position) const;

        std::string sql;
        std::optional<std::size_t> unknown_mark;  ///< Where one is that stands for nothing kept here.
        std::vector<std::pair<api::TextSpan, api::TextSpan>> places;  ///< Of each secret, and of its mark.
    };

    std::string withhold(std::string_view script);
    Statement restore(std::string_view statement) const;

private:
    std::map<std::string, std::string, std::less<>> by_mark_;
};

}  // namespace tideline::widgets
