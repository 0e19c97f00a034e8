#include "wire/portal_runner.h"

#include "core/system/random_bytes.h"
#include "core/values/bytea.h"
#include "wire/copy.h"

namespace tideline::wire {
namespace {

namespace ast = sql::ast;

bool returns_written_rows(const ast::Statement& statement) {
    return std::visit(
        []<class Node>(const Node& node) {
            if constexpr (std::derived_from<Node, ast::Write>) return !node.returning.empty();
            return false;
        },
        statement.node);
}

/// A tag counts the rows of the last Execute alone.
std::string recounted(const std::string& tag, std::size_t rows) {
    const std::size_t space = tag.rfind(' ');
    const bool has_count =
        space != std::string::npos && tag.find_first_not_of("0123456789", space + 1) == std::string::npos;
    return has_count ? fmt::format("{} {}", tag.substr(0, space), rows) : tag;
}

}  // namespace

ast::StatementPtr fetch_statement(const std::string& cursor, std::size_t count) {
    ast::Fetch fetch{cursor, count};
    if (count == kAllRows) fetch.count.reset();
    return std::make_shared<ast::Statement>(ast::Statement{std::move(fetch), "FETCH"});
}

Async<> PortalRunner::run(std::size_t limit) {
    const ast::StatementPtr& statement = portal_.prepared->statement.tree;
    if (!statement) {
        reply::bare(channel_.out(), reply::Bare::EmptyQuery);
        co_return;
    }
    if (std::exchange(portal_.started, true)) {
        link_.check_usable();
        if (!portal_.answer && portal_.cursor.empty())
            throw Error(sqlstate::kObjectNotInPrerequisiteState, "the portal has run already");
    } else if (limit != kAllRows && statement->as<ast::Subscribe>() != nullptr) {
        co_await declare_cursor();
    } else {
        co_await start();
    }
    if (portal_.answer) co_await send_result(limit);
    if (!portal_.cursor.empty()) co_await fetch(limit);
}

/// Leaves an answer in the portal if there are rows to send. Otherwise, it completes the command.
Async<> PortalRunner::start() {
    const ast::StatementPtr& statement = portal_.prepared->statement.tree;
    adapter::Request asked = request(statement);
    // The commit must wait for the check that the rows have the types which were promised.
    asked.more_follows |= portal_.described && returns_written_rows(*statement);

    if (const auto* copy = statement->as<ast::CopyFrom>(); copy != nullptr && !copy->path && !copy->data) {
        const std::string tag = co_await copy_from_client(channel_, link_, asked);
        reply::command_complete(channel_.out(), tag);
        co_return;
    }
    auto answer = std::make_unique<Answer>(link_, std::move(asked));
    co_await answer->await_result();
    if (!answer->rows) {
        reply::command_complete(channel_.out(), answer->tag);
    } else if (const auto* copy = statement->as<ast::CopyTo>()) {
        const std::string tag = co_await copy_to_client(channel_, link_, *answer, copy->options);
        reply::command_complete(channel_.out(), tag);
    } else {
        announce(answer->rows->columns());
        portal_.answer = std::move(answer);
    }
}

Async<> PortalRunner::send_result(std::size_t limit) {
    // Out of the portal meanwhile, so that an error here ends a subscription.
    std::unique_ptr<Answer> answer = std::move(portal_.answer);
    const RowSender sender = row_sender();
    const std::size_t sent = co_await sender.send(*answer, limit);
    if (sent == limit) {
        reply::bare(channel_.out(), reply::Bare::PortalSuspended);
    } else {
        reply::command_complete(channel_.out(), recounted(answer->tag, sent));
    }
    portal_.answer = std::move(answer);
}

/// A subscription that paused in the middle would block the requests behind it, and a cursor does not.
Async<> PortalRunner::declare_cursor() {
    const ast::Statement& subscribe = *portal_.prepared->statement.tree;
    const std::string name = "portal " + to_hex(random_bytes(8));
    adapter::Request asked = request(std::make_shared<ast::Statement>(
        ast::Statement{ast::DeclareCursor{name, *subscribe.as<ast::Subscribe>()}, subscribe.text}));
    asked.more_follows = true;
    Answer answer(link_, std::move(asked));
    co_await answer.await_result();
    portal_.cursor = name;
}

/// A fetch may give fewer rows than it was asked for. Only none shows that the cursor has ended.
Async<> PortalRunner::fetch(std::size_t limit) {
    const RowSender sender = row_sender();
    for (std::size_t total = 0;;) {
        Answer answer(link_, {.statement = fetch_statement(portal_.cursor, limit), .more_follows = true});
        co_await answer.await_result();
        announce(answer.rows.value().columns());
        const std::size_t sent = co_await sender.send(answer);
        total += sent;
        if (sent == 0) {
            reply::command_complete(channel_.out(), fmt::format("SELECT {}", total));
            co_return;
        }
        if (limit != kAllRows) {
            reply::bare(channel_.out(), reply::Bare::PortalSuspended);
            co_return;
        }
        co_await channel_.flush();
    }
}

adapter::Request PortalRunner::request(ast::StatementPtr statement) const {
    return {.statement = std::move(statement),
            .parameters = {portal_.prepared->parameter_types, portal_.parameters},
            .more_follows = more_follows_};
}

void PortalRunner::announce(const Schema& columns) {
    const std::optional<Schema>& promised = portal_.prepared->columns;
    const auto same = [](const Field& a, const Field& b) {
        return a.name == b.name && oid_of(a.type) == oid_of(b.type);
    };
    if (!portal_.described) {
        reply::row_description(channel_.out(), columns, portal_.formats);
    } else if (!promised || !std::ranges::equal(columns, *promised, same)) {
        throw Error(sqlstate::kFeatureNotSupported, "cached plan must not change result type")
            .with_hint("Prepare the statement again.");
    }
}

RowSender PortalRunner::row_sender() {
    return {channel_, link_,
            [this](const adapter::RowQueue& rows) { reply::data_row(channel_.out(), rows, portal_.formats); },
            !returns_written_rows(*portal_.prepared->statement.tree)};
}

}  // namespace tideline::wire
