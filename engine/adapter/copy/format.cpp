#include "adapter/copy/format.h"

#include <map>

#include "core/error.h"
#include "core/spelling.h"
#include "core/values/ascii.h"
#include "core/values/numbers/integer.h"

namespace tideline::adapter {
namespace {

class CopyOptions {
public:
    explicit CopyOptions(const sql::ast::Options& options) {
        static const std::vector<std::string> known{
            "format",      "delimiter",      "null",       "header",   "quote", "escape",
            "force_quote", "force_not_null", "force_null", "encoding", "freeze"};
        for (const sql::ast::Option& option : options) {
            if (std::ranges::count(known, option.name) == 0) {
                throw Error(sqlstate::kSyntaxError, "option \"{}\" not recognized", option.name)
                    .with_hint(suggest_near_misses(option.name, known))
                    .at(option.position);
            }
            if (!values_.emplace(option.name, option.value).second)
                throw Error(sqlstate::kSyntaxError, "conflicting or redundant options").at(option.position);
        }
    }

    std::string text(const std::string& name, const std::string& otherwise) const {
        return values_.contains(name) ? values_.at(name) : otherwise;
    }

    char character(const std::string& name, char otherwise) const {
        const std::string value = text(name, std::string(1, otherwise));
        if (value.size() == 1) return value[0];
        throw Error(sqlstate::kFeatureNotSupported, "COPY {} must be a single one-byte character", name);
    }

    std::vector<bool> column_flags(const std::string& name, const Schema& columns) const {
        const std::string list = text(name, "");
        std::vector<bool> flags(columns.size(), list == "*");
        for (std::size_t at = 0; list != "*" && at < list.size();) {
            const std::string column = list.substr(at, list.find(", ", at) - at);
            const auto found = std::ranges::find(columns, column, &Field::name);
            if (found == columns.end()) {
                throw Error(sqlstate::kInvalidColumnReference, "{} column \"{}\" not referenced by COPY",
                            ascii::uppered(name), column);
            }
            flags[found - columns.begin()] = true;
            at += column.size() + 2;
        }
        return flags;
    }

    void allow_only(bool allowed, std::string_view where, std::initializer_list<const char*> names) const {
        for (const char* name : names) {
            if (!allowed && values_.contains(name))
                throw Error(sqlstate::kFeatureNotSupported, "COPY {} is available only {}", name, where);
        }
    }

private:
    std::map<std::string, std::string> values_;
};

/// Refuses any choice of characters with which a line could be read in two ways.
void check_unambiguous(const CopyFormat& format) {
    const auto require = [](bool holds, std::string_view rule) {
        if (!holds) throw Error(sqlstate::kInvalidParameterValue, "COPY {}", rule);
    };
    const char delimiter = format.delimiter;
    require(delimiter != '\n' && delimiter != '\r', "delimiter cannot be newline or carriage return");
    require(format.null.find_first_of("\r\n") == std::string::npos,
            "null representation cannot use newline or carriage return");
    require(format.null.find(delimiter) == std::string::npos,
            "delimiter must not appear in the NULL specification");
    if (format.csv) {
        require(delimiter != format.quote, "delimiter and quote must be different");
        require(format.null.find(format.quote) == std::string::npos,
                "quote must not appear in the NULL specification");
    } else {
        require(delimiter != '\\' && delimiter != '.' && !ascii::is_lower(delimiter) &&
                    !ascii::is_digit(delimiter),
                fmt::format("delimiter cannot be \"{}\"", delimiter));
    }
}

}  // namespace

CopyFormat::CopyFormat(const sql::ast::Options& options, CopyDirection direction, const Schema& columns) {
    const CopyOptions given(options);
    const std::string name = given.text("format", "text");
    if (name == "binary")
        throw unsupported("COPY in binary format to or from a file, or with other options")
            .with_hint("Use text or csv.");
    if (name != "text" && name != "csv")
        throw Error(sqlstate::kInvalidParameterValue, "COPY format \"{}\" not recognized", name);
    const std::string encoding = ascii::lowered(given.text("encoding", "utf8"));
    if (encoding != "utf8" && encoding != "utf-8") throw unsupported("COPY in an encoding other than UTF8");

    csv = name == "csv";
    given.allow_only(csv, "in CSV mode", {"quote", "escape", "force_quote", "force_not_null", "force_null"});
    given.allow_only(direction == CopyDirection::To, "with COPY TO", {"force_quote"});
    given.allow_only(direction == CopyDirection::From, "with COPY FROM", {"force_not_null", "force_null"});

    const std::string wanted_header = ascii::lowered(given.text("header", "false"));
    if (wanted_header == "match" && direction == CopyDirection::From) {
        header = Header::Match;
    } else if (parse_boolean(wanted_header)) {
        header = Header::Present;
    }
    delimiter = given.character("delimiter", csv ? ',' : delimiter);
    quote = given.character("quote", quote);
    escape = given.character("escape", quote);
    null = given.text("null", csv ? "" : null);
    force_quote = given.column_flags("force_quote", columns);
    force_not_null = given.column_flags("force_not_null", columns);
    force_null = given.column_flags("force_null", columns);
    check_unambiguous(*this);
}

}  // namespace tideline::adapter
