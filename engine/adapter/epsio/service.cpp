#include "adapter/epsio/service.h"

#include "adapter/coordinator/sources/ingestion.h"
#include "adapter/introspection/introspection.h"
#include "adapter/session/calls/inspect_postgres.h"
#include "core/spelling.h"
#include "core/values/text_form.h"
#include "sql/parser/parser.h"

namespace tideline::adapter::epsio {
namespace {

/// Runs the statements in the caller's session, as one transaction.
Async run_statements(Execution& execution, std::vector<std::string> texts) {
    try {
        for (const std::string& text : texts) {
            Execution inner{
                execution.session, execution.coordinator, sql::parse_statement(text), {}, [](const Event&) {
                }};
            co_await run_statement(inner);
        }
        co_await execution.session.commit();
    } catch (Error& error) {
        error.position.reset();
        throw;
    }
}

}  // namespace

std::vector<Procedure> Service::procedures() {
    using enum TypeId;
    const auto forwarded = [this](const std::string& action, std::vector<Procedure::Parameter> parameters) {
        return Procedure{"epsio." + action, std::move(parameters), [this, action](Execution&, Row arguments) {
                             return call(action, std::move(arguments));
                         }};
    };
    return {
        {"epsio.attach", {{"conninfo"}}, std::bind_front(&Service::attach, this)},
        {"epsio.detach", {{"drop_views", Boolean, "false"}}, std::bind_front(&Service::detach, this)},
        forwarded("create_view", {{"view_name"},
                                  {"query"},
                                  {"block_until_running", Boolean, "true"},
                                  {"use_existing_table", Boolean, "false"}}),
        forwarded("alter_view", {{"view_name"}, {"query"}}),
        forwarded("rename_view", {{"view_name"}, {"new_name"}}),
        forwarded("drop_view", {{"view_name"}}),
    };
}

BuiltinRelation Service::views_relation() const {
    using enum TypeId;
    const auto rows = [this](const Coordinator&, const catalog::Catalog&) {
        std::vector<Row> rows;
        if (!attachment_ || !is_in_step()) return rows;
        for (const postgres::ViewStatus& view : attachment_->views().statuses()) {
            rows.push_back(
                {Value(view.name), Value(view.status), text_or_null(view.message), Value(view.query),
                 view.last_updated ? time_value(*view.last_updated * 1000) : Value(),
                 view.latency ? parse_value(Interval, fmt::format("{} ms", *view.latency)) : Value()});
        }
        return rows;
    };
    return {{"tideline", "epsio_views"},
            {{"view_name", Text},
             {"status", Text},
             {"message", Text},
             {"query", Text},
             {"last_updated", TimestampTz},
             {"latency", Interval}},
            rows,
            "epsio.list_views"};
}

std::optional<ObjectId> Service::running_source() const {
    const catalog::Object* object = coordinator_.catalog().find(attached_source);
    const Ingestion* source = object != nullptr ? coordinator_.source(object->id) : nullptr;
    const bool is_running =
        source != nullptr && !source->is_held() &&
        dynamic_cast<const postgres::UpstreamSource*>(source->prepared().source.get()) != nullptr;
    return is_running ? std::optional(object->id) : std::nullopt;
}

bool Service::is_in_step() const {
    return running_source() == (attachment_ ? std::optional(attachment_->source()) : std::nullopt);
}

Attachment* Service::attachment() {
    if (!is_in_step()) {
        attachment_.reset();
        if (const std::optional<ObjectId> source = running_source())
            attachment_.emplace(coordinator_, *source);
    }
    return attachment_ ? &*attachment_ : nullptr;
}

Async Service::watch() {
    const std::function<bool()> has_changed = [this] { return !is_in_step(); };
    while (true) {
        attachment();
        co_await coordinator_.wait_until(has_changed);
    }
}

Async Service::attach(Execution& execution, Row arguments) {
    if (attachment() != nullptr) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "the workspace is already attached to {}",
                    attachment_->views().settings().endpoint.shown())
            .with_hint("CALL epsio.detach() first.");
    }
    const Workspace& workspace = coordinator_.workspace();
    const std::string conninfo = checked_conninfo(arguments[0]);
    BlockingExecutor blocking(coordinator_.runtime(), coordinator_.executor(), "epsio attach");
    const postgres::Mark mark(postgres::kSchemaHeading, workspace.preparation(workspace.id(), finder_of({})));
    const BlockingExecutor::Work install = [conninfo, mark](const std::stop_token& stop) {
        postgres::Connection connection(conninfo, stop);
        connection.work_as();
        if (const std::vector<Error> problems = postgres::server_problems(connection, conninfo, stop);
            !problems.empty())
            throw Error(problems.front());
        postgres::install_epsio(connection, mark);
    };
    co_await blocking.run(install);
    const std::vector<std::string> definitions{
        "CREATE SCHEMA IF NOT EXISTS " + attached_source.schema,
        fmt::format("CREATE SOURCE {} FROM POSTGRES CONNECTION {} PUBLICATION '{}' FOR TABLES ()",
                    attached_source.to_sql(), quote_literal(conninfo), postgres::kEpsioPublication)};
    co_await run_statements(execution, definitions);
    // Calls from upstream must work as soon as this returns.
    const BlockingExecutor::Work await_listener = [conninfo](const std::stop_token& stop) {
        postgres::Connection connection(conninfo, stop);
        postgres::await_listener(connection);
    };
    co_await blocking.run(await_listener);
    if (!workspace.is_saved())
        execution.notify(
            "the workspace is in memory, so result tables will stop being kept up when this program ends");
}

Async Service::detach(Execution& execution, Row arguments) {
    co_await call("detach", std::move(arguments));
    const std::vector<std::string> drop{fmt::format("DROP SCHEMA {} CASCADE", attached_source.schema)};
    co_await run_statements(execution, drop);
}

Async Service::call(std::string action, Row arguments) {
    if (attachment() == nullptr) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "the workspace is not attached to a database")
            .with_hint("CALL epsio.attach('host=… user=… dbname=…') first.");
    }
    postgres::ViewCall request{std::move(action), {}};
    for (const Value& value : arguments) request.arguments.emplace_back(value.bytes());
    const auto outcome = attachment_->submit(std::move(request));
    const std::function<bool()> is_over = [&] { return outcome->is_known || outcome.use_count() == 1; };
    co_await coordinator_.wait_until(is_over);
    if (!outcome->is_known) throw detached();
    if (outcome->error) throw Error(*outcome->error);
}

}  // namespace tideline::adapter::epsio
