#include "core/error.h"

#include <mutex>
#include <set>
#include <tuple>

#include "core/system/memory_budget.h"

namespace tideline {

Error&& Error::with_detail(std::string text) && {
    detail = std::move(text);
    return std::move(*this);
}

Error&& Error::with_hint(std::string text) && {
    hint = std::move(text);
    return std::move(*this);
}

Error&& Error::at(std::optional<std::size_t> offset) && {
    if (!position) position = offset;
    return std::move(*this);
}

bool Error::operator==(const Error& other) const {
    return std::tie(state, message, detail, column) ==
           std::tie(other.state, other.message, other.detail, other.column);
}

bool Error::operator<(const Error& other) const {
    return std::tie(state, message, detail, column) <
           std::tie(other.state, other.message, other.detail, other.column);
}

Error unsupported(std::string_view what) {
    return Error(sqlstate::kFeatureNotSupported, "{} is not supported", what);
}

SqlState sql_state_of(std::string_view code) {
    // A SqlState only points at its code.
    static std::mutex mutex;
    static std::set<std::string> codes;
    const std::lock_guard lock(mutex);
    return {*codes.emplace(code).first};
}

std::string explain_in_line(const Error& error) {
    std::string line = error.message;
    for (const std::string* more : {&error.detail, &error.hint}) {
        if (!more->empty()) line += (line.ends_with('.') ? " " : ". ") + *more;
    }
    return line;
}

Error current_error() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const MemoryRefusal& refusal) {
        return refusal.cause;
    } catch (const std::bad_alloc&) {
        return Error(sqlstate::kOutOfMemory, "out of memory");
    } catch (const std::exception& other) {
        return Error(sqlstate::kInternalError, "internal error: {}", other.what());
    }
}

void throw_broken_invariant(const char* invariant, std::source_location where) {
    throw Error(sqlstate::kInternalError, "internal error: expected that {}", invariant)
        .with_detail(fmt::format("In {}, line {}.", where.function_name(), where.line()));
}

}  // namespace tideline
