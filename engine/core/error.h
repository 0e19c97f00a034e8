// The one error type. It is thrown when a statement fails, and kept as data when a row does.
#pragma once

#include <fmt/format.h>

#include <exception>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>

#include "core/sql_state.h"

namespace tideline {

class Error : public std::exception {
public:
    template <class... Arguments>
    Error(SqlState state, fmt::format_string<Arguments...> format, Arguments&&... arguments)
        : state(state), message(fmt::format(format, std::forward<Arguments>(arguments)...)) {}

    Error&& with_detail(std::string text) &&;
    Error&& with_hint(std::string text) &&;
    /// Places the error at a byte offset of its statement, unless it has a place already.
    Error&& at(std::optional<std::size_t> offset) &&;

    const char* what() const noexcept override { return message.c_str(); }

    /// As data, errors are told apart by what they say and not by where they arose.
    bool operator==(const Error& other) const;
    bool operator<(const Error& other) const;

    SqlState state;
    std::string message;
    std::string detail;
    std::string hint;
    std::optional<std::size_t> position;
    /// Among a source's errors: the only column that it spoils. Queries that do not read that go on.
    std::optional<std::uint32_t> column;
};

/// "`what` is not supported", for valid SQL that Tideline does not run.
Error unsupported(std::string_view what);

/// For a code that came from outside.
SqlState sql_state_of(std::string_view code);
/// The message, the detail and the hint, for a status.
std::string explain_in_line(const Error& error);

/// The exception being handled, whatever its type.
Error current_error();

[[noreturn]] void throw_broken_invariant(const char* invariant, std::source_location where);

/// Checks an invariant in every build. A broken one fails the statement rather than answering wrongly.
inline void ensure(bool holds, const char* invariant,
                   std::source_location where = std::source_location::current()) {
    if (!holds) throw_broken_invariant(invariant, where);
}

}  // namespace tideline
