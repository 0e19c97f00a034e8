// DECLARE, FETCH and CLOSE. A cursor lasts until its transaction ends.

#include "adapter/options.h"
#include "adapter/session/cursor.h"
#include "adapter/session/statements.h"

namespace tideline::adapter {
namespace {

Cursor& find_cursor(Session& session, const std::string& name) {
    const auto found = session.cursors().find(name);
    if (found == session.cursors().end())
        throw Error(sqlstate::kInvalidCursorName, "cursor \"{}\" does not exist", name);
    return *found->second;
}

std::optional<std::chrono::milliseconds> fetch_timeout(const ast::Options& options) {
    check_options(options, {"timeout"});
    const ast::Option* timeout = find_option(options, "timeout");
    if (timeout == nullptr) return std::nullopt;
    return parse_duration(timeout->value);
}

}  // namespace

Async declare_cursor(Execution& execution, const ast::DeclareCursor& statement) {
    if (execution.only_describes()) {
        co_await describe_without_rows(execution, statement.source);
        co_return;
    }
    if (execution.is_alone)
        throw Error(sqlstate::kNoActiveTransaction, "DECLARE CURSOR can only be used in transaction blocks");
    if (execution.session.cursors().contains(statement.name))
        throw Error(sqlstate::kDuplicateCursor, "cursor \"{}\" already exists", statement.name);
    const auto cursor = std::make_shared<Cursor>(execution, statement.source);
    co_await cursor->open();
    execution.session.cursors()[statement.name] = cursor;
    execution.tag = "DECLARE CURSOR";
}

Async fetch(Execution& execution, const ast::Fetch& statement) {
    const auto timeout = fetch_timeout(statement.options);
    Cursor& cursor = find_cursor(execution.session, statement.cursor);
    if (!execution.announce(Started{cursor.rows().columns()})) return {};
    return cursor.fetch(execution, statement.count, timeout);
}

void close_cursor(Execution& execution, const ast::CloseCursor& statement) {
    if (statement.name.empty()) {
        execution.session.cursors().clear();
        execution.tag = "CLOSE CURSOR ALL";
        return;
    }
    find_cursor(execution.session, statement.name);
    execution.session.cursors().erase(statement.name);
    execution.tag = "CLOSE CURSOR";
}

}  // namespace tideline::adapter
