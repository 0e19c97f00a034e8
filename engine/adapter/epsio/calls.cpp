// What each epsio call does. A job that goes upstream outlives a waiter that is destroyed, so it copies all
// it uses.

#include "adapter/coordinator/sinks/delivery.h"
#include "adapter/epsio/attachment.h"
#include "core/spelling.h"
#include "sql/parser/parser.h"

namespace tideline::adapter::epsio {
namespace {

constexpr std::chrono::milliseconds kPopulationCheck{10};
/// A sink that has just taken over may fail once or twice while the last one lets go.
constexpr int kChecksBeforeGivingUp = 100;

/// The one SELECT in the text, without a semicolon after it.
std::string sole_query(const std::string& text) {
    const sql::ast::StatementPtr parsed = sql::parse_statement(text);
    const auto* select = parsed->as<sql::ast::SelectStatement>();
    if (select == nullptr || select->as_of)
        throw Error(sqlstate::kSyntaxError, "a view's query must be a SELECT");
    const sql::TextSpan span = sql::split_statements(text).front();
    return text.substr(span.offset, span.length);
}

void check_may_create(postgres::Connection& connection, const View& view) {
    if (connection.run("SELECT has_schema_privilege($1, 'CREATE')", {view.schema}).flag(0, 0)) return;
    throw Error(sqlstate::kInsufficientPrivilege, "permission denied for schema {}", view.schema);
}

auto table_dropper(const View& view, const postgres::Claim& claim) {
    return [view, claim](postgres::Connection& connection) {
        const std::string table = postgres::qualified(view.schema, view.table);
        if (const std::string renaming =
                postgres::Destination(connection, table).renaming_from(connection, view.former);
            !renaming.empty())
            connection.run(renaming);
        // Its sink's last statement may still be running.
        postgres::try_to_lock(connection, postgres::Destination(connection, table).staging());
        if (view.is_adopted || !postgres::Destination(connection, table).is_own(claim)) return;
        // This may wait long for a lock, and must not take effect if the program has died by then.
        connection.run("BEGIN; DROP TABLE " + table);
        connection.run("COMMIT");
    };
}

}  // namespace

Async Attachment::perform(const postgres::ViewCall& call) {
    if (views_.settings().is_inherited && call.action != "detach") throw attached_by_original();
    if (call.action == "create_view" || call.action == "alter_view") {
        co_await put_view(call);
        co_return;
    }
    CommitGate::Turn turn(gate_, coordinator_.executor());
    co_await turn;
    if (call.action == "rename_view") {
        co_await rename_view(call);
    } else if (call.action == "drop_view") {
        co_await drop_view(call);
    } else if (call.action == "detach" && call.caller.empty()) {
        co_await detach(call);
    } else if (call.action == kTidyingAction && call.caller.empty()) {
        // A view that could not be restored does not know which tables it reads.
        if (coordinator_.catalog().broken_objects().empty()) co_await tidy_up();
    } else {
        throw Error(sqlstate::kUndefinedFunction, "procedure epsio.{} does not exist", call.action);
    }
}

/// Others may take their turns while the table is being populated. If that fails, all is put back.
Async Attachment::put_view(const postgres::ViewCall& call) {
    View view;
    std::optional<View> earlier;
    bool had_table = false;
    bool is_installed = false;
    std::optional<Error> failure;
    std::optional<CommitGate::Turn> turn;
    try {
        CommitGate::Turn& first = turn.emplace(gate_, coordinator_.executor());
        co_await first;
        co_await install(call, view, earlier, had_table);
        is_installed = true;
        ++undecided_;
        turn.reset();
        if (earlier || call.arguments.at(2) == "true") co_await await_population(view);
    } catch (const std::exception&) {
        failure = current_error();
    }
    if (!turn) {
        CommitGate::Turn& second = turn.emplace(gate_, coordinator_.executor());
        co_await second;
    }
    if (is_installed) --undecided_;
    if (failure && is_installed && views_.find(view.schema, view.table)) {
        co_await views_.replace(view, earlier);
        const Job drop = table_dropper(view, views_.claim_of(view));
        if (!earlier && !had_table) co_await upstream(view.owner, drop);
    }
    co_await tidy_up();
    if (failure) throw Error(*failure);
}

Async Attachment::install(const postgres::ViewCall& call, View& view, std::optional<View>& earlier,
                          bool& had_table) {
    const std::string query = sole_query(call.arguments.at(1));
    if (call.action == "alter_view") {
        co_await find_own(call, view);
        earlier = view;
    } else {
        co_await locate(call, call.arguments.at(0), view);
        if (views_.find(view.schema, view.table))
            throw Error(sqlstate::kDuplicateTable, "view {} already exists", view.name());
        view.owner = call.caller;
        view.is_adopted = call.arguments.at(3) == "true";
    }
    view.query = query;

    const auto validated = std::make_shared<postgres::ValidatedQuery>();
    const Job validate = [validated, query, call](postgres::Connection& connection) {
        *validated = postgres::validate_query(connection, query, call.caller, call.schemas);
    };
    co_await upstream({}, validate);
    postgres::Claim claim = views_.claim_of(view);
    claim.is_new = !earlier;
    const Needs needs = views_.translate(view, *validated, claim.columns);
    std::vector<postgres::FollowedTable> tables = views_.followed_tables();
    tables.insert(tables.end(), needs.tables.begin(), needs.tables.end());
    if (std::ranges::any_of(tables, [&](const auto& table) {
            return table.schema == view.schema && table.name == view.table;
        }))
        throw Error(sqlstate::kObjectInUse, "table {} is read by a view, and so cannot hold a result",
                    view.name());

    const auto exists = std::make_shared<bool>();
    const Job check = [exists, view, claim](postgres::Connection& connection) {
        const postgres::Destination destination(connection, postgres::qualified(view.schema, view.table));
        destination.take(connection, claim);
        *exists = destination.exists;
        if (!destination.exists) check_may_create(connection, view);
    };
    co_await upstream(view.owner, check);
    had_table = *exists;
    view.is_adopted &= had_table;

    const Job publish = [tables](postgres::Connection& connection) {
        postgres::publish_exactly(connection, tables);
    };
    co_await upstream({}, publish);
    co_await views_.replace(earlier, view, needs);
}

Async Attachment::await_population(const View& view) {
    for (int troubled = 0; !views_.delivery_of(view).has_populated();) {
        const std::optional<Error> trouble = views_.trouble_of(view);
        troubled = trouble ? troubled + 1 : 0;
        if (trouble && troubled > kChecksBeforeGivingUp) throw Error(*trouble);
        co_await sleep_for(coordinator_.executor(), kPopulationCheck);
    }
}

Async Attachment::rename_view(const postgres::ViewCall& call) {
    View view;
    co_await find_own(call, view);
    const sql::ast::Name new_name = sql::parse_name(call.arguments.at(1));
    if (!new_name.schema.empty() && new_name.schema != view.schema)
        throw unsupported("moving a view to another schema");
    View renamed = view;
    renamed.table = new_name.name;
    if (views_.find(renamed.schema, renamed.table))
        throw Error(sqlstate::kDuplicateTable, "view {} already exists", renamed.name());

    const Async handing_over = hand_over_table(view, renamed);
    co_await with_sink_suspended(view, handing_over);
    co_await await_population(renamed);
}

/// The successor takes the view's place before the table's new name is committed. If a crash comes in
/// between, its sink finishes the rename.
Async Attachment::hand_over_table(const View& view, View successor) {
    const auto link = std::make_shared<Link::element_type>();
    const auto former = std::make_shared<std::optional<postgres::FormerTable>>();
    const Job rename = [view, successor, former,
                        claim = views_.claim_of(view)](postgres::Connection& connection) {
        const postgres::Destination destination(connection, postgres::qualified(view.schema, view.table));
        if (claim.mark.maker_of(destination.comment) != postgres::Maker::User) destination.check(claim);
        *former =
            destination.exists ? postgres::FormerTable{destination.table(), destination.oid} : view.former;
        connection.run(fmt::format("BEGIN; ALTER TABLE IF EXISTS {} RENAME TO {}", destination.table(),
                                   quote_identifier(successor.table)));
    };
    const Job commit = [](postgres::Connection& connection) { connection.run("COMMIT"); };
    co_await upstream(view.owner, rename, link);
    successor.former = *former;
    co_await views_.replace(view, successor);
    std::exception_ptr failure;
    try {
        co_await coordinator_.suspend_sink(views_.sink_of(successor));
        co_await upstream(view.owner, commit, link);
    } catch (const std::exception&) {
        failure = std::current_exception();
    }
    if (!failure) {
        coordinator_.resume_sink(views_.sink_of(successor));
        co_return;
    }
    // The commit may have been made though its answer was lost, and then the table must get its old name
    // back.
    View restored = view;
    if (*former) restored.former = {postgres::qualified(successor.schema, successor.table), (*former)->oid};
    co_await views_.replace(successor, restored);
    std::rethrow_exception(failure);
}

Async Attachment::drop_view(const postgres::ViewCall& call) {
    View view;
    co_await find_own(call, view);
    const Async dropping = drop_table_and_view(view);
    co_await with_sink_suspended(view, dropping);
    co_await tidy_up();
}

/// The table goes first, so a crash in between leaves a view that makes its table again, and no table that
/// has lost its view.
Async Attachment::drop_table_and_view(const View& view) {
    const Job drop = table_dropper(view, views_.claim_of(view));
    co_await upstream(view.owner, drop);
    co_await views_.replace(view, std::nullopt);
}

Async Attachment::with_sink_suspended(const View& view, const Async& removal) {
    views_.check_removable(view);
    const ObjectId sink = views_.sink_of(view);
    co_await coordinator_.suspend_sink(sink);
    try {
        co_await removal;
    } catch (const std::exception&) {
        if (coordinator_.sink(sink) != nullptr) coordinator_.resume_sink(sink);
        throw;
    }
}

Async Attachment::detach(const postgres::ViewCall& call) {
    const std::vector<View> views = views_.all();
    if (!views.empty() && call.arguments.at(0) != "true") {
        throw Error(sqlstate::kDependentObjectsExist, "cannot detach while view {} exists",
                    views.front().name())
            .with_hint("To drop every view and its table, use CALL epsio.detach(drop_views => true).");
    }
    // What is upstream is the original's. The caller drops what is here.
    if (views_.settings().is_inherited) co_return;
    for (const View& view : views) {
        const postgres::ViewCall drop{"drop_view", {postgres::qualified(view.schema, view.table)}};
        co_await drop_view(drop);
    }
    const Job uninstall = postgres::uninstall_epsio;
    co_await upstream({}, uninstall);
}

Async Attachment::locate(const postgres::ViewCall& call, std::string name, View& view) {
    const auto found = std::make_shared<View>();
    const Job job = [found, name, call](postgres::Connection& connection) {
        const postgres::Destination destination(connection, name, call.schemas);
        *found = {destination.schema, destination.name};
    };
    co_await upstream(call.caller, job);
    view = *found;
}

Async Attachment::find_own(const postgres::ViewCall& call, View& view) {
    co_await locate(call, call.arguments.at(0), view);
    const std::optional<View> found = views_.find(view.schema, view.table);
    if (!found) throw Error(sqlstate::kUndefinedTable, "view {} does not exist", view.name());
    view = *found;
    if (call.caller.empty()) co_return;
    const Job check = [view, caller = call.caller](postgres::Connection& connection) {
        if (connection
                .run("SELECT pg_has_role($1::name, coalesce(nullif($2, ''), current_user)::name, 'USAGE')",
                     {caller, view.owner})
                .flag(0, 0))
            return;
        throw Error(sqlstate::kInsufficientPrivilege, "must be owner of view {}", view.name());
    };
    co_await upstream({}, check);
}

Async Attachment::tidy_up() {
    if (undecided_ == 0) co_await views_.forget_unused();
    const Job publish = [tables = views_.followed_tables()](postgres::Connection& connection) {
        postgres::publish_exactly(connection, tables);
    };
    co_await upstream({}, publish);
}

}  // namespace tideline::adapter::epsio
