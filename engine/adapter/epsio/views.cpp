#include "adapter/epsio/views.h"

#include "adapter/coordinator/sinks/delivery.h"
#include "adapter/coordinator/sources/ingestion.h"
#include "adapter/ddl/objects.h"
#include "adapter/ddl/statements.h"
#include "adapter/session/transaction.h"
#include "connectors/encoded_rows.h"
#include "connectors/postgres/importer.h"
#include "core/spelling.h"
#include "core/values/utf8.h"
#include "sql/parser/parser.h"

namespace tideline::adapter::epsio {
namespace {

/// One that would be too long keeps its start, and stays unique.
catalog::Name local_name(const std::string& wanted) {
    if (wanted.size() <= sql::kMaxNameBytes) return {attached_source.schema, wanted};
    return {attached_source.schema,
            fmt::format("{} {:016x}", utf8::clip(wanted, 40), connectors::fingerprint(wanted).first)};
}

catalog::Name view_name(const View& view) {
    return local_name(view.name());
}

catalog::Name sink_name(const View& view) {
    return local_name(view.name() + " sink");
}

/// Everything about a view is in the definitions of its two objects.
View read_view(const catalog::Catalog& catalog, const catalog::Object& sink) {
    const ast::StatementPtr parsed = sql::parse_statement(sink.definition);
    const auto& statement = std::get<ast::CreateSink>(parsed->node);
    const auto option = [&](std::string_view name) {
        const ast::Option* found = find_option(statement.options, name);
        return found != nullptr ? found->value : "";
    };
    const ast::Name table = sql::parse_name(std::get<ast::PostgresDestination>(statement.destination).table);
    const std::string& definition = catalog.get(sink.dependencies.front()).definition;
    const ast::StatementPtr view = sql::parse_statement(definition);
    const ast::Option* zone = find_option(std::get<ast::CreateView>(view->node).options, "timezone");
    return {table.schema,
            table.name,
            option("query"),
            definition.substr(definition.find(" AS\n") + 4),
            option("role"),
            option("use_existing_table") == "true",
            zone != nullptr ? zone->value : "UTC",
            option("former_table").empty()
                ? std::nullopt
                : std::optional(postgres::FormerTable{option("former_table"),
                                                      static_cast<Oid>(std::stoul(option("former_oid")))})};
}

/// A table whose columns have changed gets a second relation, so that older views go on as they were.
std::string alias_for(const postgres::UpstreamTable& table,
                      const std::vector<postgres::FollowedTable>& followed, postgres::LocalNames& names,
                      std::vector<postgres::FollowedTable>& added) {
    if (table.is_own)
        throw unsupported(fmt::format("reading {}, which Tideline itself writes,", table.name))
            .with_hint("Repeat its query instead.");
    if (const std::optional<Error>& problem = table.obstacle ? table.obstacle : table.hazard)
        throw Error(*problem);
    for (int version = 1;; ++version) {
        postgres::FollowedTable wanted = names.table_for(
            table, local_name(fmt::format("{}.{} v{}", table.schema, table.name, version)).name);
        const auto known = std::ranges::find(followed, wanted.alias, &postgres::FollowedTable::alias);
        if (known != followed.end()) {
            if (known->schema == table.schema && known->name == table.name &&
                known->columns == wanted.columns && known->keys == wanted.keys)
                return wanted.alias;
            continue;
        }
        postgres::UpstreamTable published = table;
        published.problem.reset();
        if (const std::optional<Error> problem = published.problem_for(table.as_followed()))
            throw Error(*problem);
        return added.emplace_back(std::move(wanted)).alias;
    }
}

const postgres::UpstreamSource& connector_of(const Ingestion& source) {
    return dynamic_cast<const postgres::UpstreamSource&>(*source.prepared().source);
}

/// A view or a routine of the upstream database's has a fingerprint at the end of its name.
bool was_brought_in(const catalog::Object& object) {
    const std::string& name = object.name.name;
    const bool has_fingerprint =
        name.size() > 17 && name[name.size() - 17] == ' ' &&
        name.find_first_not_of("0123456789abcdef", name.size() - 16) == std::string::npos;
    return object.is<catalog::DeclaredType>()
               ? object.comments.contains("")
               : has_fingerprint && !object.is<catalog::Connector>() && !object.is_part();
}

bool fills_a_table(const catalog::Object* object) {
    return object != nullptr && object->is<catalog::Sink>() && !object->as<catalog::Sink>()->writes_history;
}

void remove_view(Draft& draft, const View& view) {
    const catalog::Object* sink = draft.catalog.find(sink_name(view));
    if (sink != nullptr) drop_objects(draft, {sink->id, sink->dependencies.front()}, false);
}

}  // namespace

std::string View::name() const {
    return catalog::Name{schema, table}.to_sql();
}

Error attached_by_original() {
    return Error(sqlstate::kObjectInUse,
                 "this workspace is a copy, and schema epsio and its result tables belong to the original")
        .with_hint("CALL epsio.detach(drop_views => true) forgets them here, and leaves them in PostgreSQL.");
}

Error detached() {
    return {sqlstate::kObjectNotInPrerequisiteState, "the workspace was detached"};
}

Views::Views(Coordinator& coordinator, ObjectId source)
    : coordinator_(coordinator), source_(source), settings_(connector_of(this->source()).settings()) {}

/// The attachment learns that its source has been dropped a task later.
const Ingestion& Views::source() const {
    if (coordinator_.source(source_) == nullptr) throw detached();
    return *coordinator_.source(source_);
}

std::vector<View> Views::all() const {
    std::vector<View> views;
    for (const catalog::Object* sink :
         coordinator_.catalog().members_of<catalog::Namespace>(attached_source.schema)) {
        if (!fills_a_table(sink)) continue;
        if (View view = read_view(coordinator_.catalog(), *sink); sink->name == sink_name(view))
            views.push_back(std::move(view));
    }
    return views;
}

std::optional<View> Views::find(const std::string& schema, const std::string& table) const {
    const catalog::Object* sink = coordinator_.catalog().find(sink_name({schema, table}));
    return fills_a_table(sink) ? std::optional(read_view(coordinator_.catalog(), *sink)) : std::nullopt;
}

postgres::Claim Views::claim_of(const View& view) const {
    return {.mark = settings().schema_mark.for_sink(sink_name(view).name), .may_adopt = view.is_adopted};
}

ObjectId Views::sink_of(const View& view) const {
    const catalog::Object* sink = coordinator_.catalog().find(sink_name(view));
    if (!fills_a_table(sink)) throw Error(sqlstate::kUndefinedTable, "view {} was dropped", view.name());
    return sink->id;
}

std::optional<Error> Views::trouble_of(const View& view) const {
    if (settings().is_inherited) return attached_by_original();
    const Ingestion& source = this->source();
    if (source.status() == "stalled") return Error(sqlstate::kConnectionFailure, "{}", source.message());
    return delivery_of(view).trouble();
}

std::vector<postgres::ViewStatus> Views::statuses() const {
    std::vector<postgres::ViewStatus> statuses;
    if (coordinator_.source(source_) == nullptr) return statuses;
    for (const View& view : all()) {
        const Delivery& delivery = delivery_of(view);
        postgres::ViewStatus& status = statuses.emplace_back(view.name(), "running", "", view.query,
                                                             delivery.last_written(), delivery.latency());
        if (const auto trouble = trouble_of(view)) {
            status.status = "error";
            status.message = explain_in_line(*trouble);
            continue;
        }
        if (!delivery.has_populated()) status.status = "populating";
        const Ingestion& source = this->source();
        if (source.is_paused() || coordinator_.clock().is_frozen()) {
            status.message = source.is_paused() ? "its source is paused" : "Tideline's clock is frozen";
        } else if (!delivery.has_populated() && source.status() == "starting") {
            status.message = source.message();
        }
    }
    return statuses;
}

Needs Views::translate(View& view, const postgres::ValidatedQuery& validated, Schema& columns) const {
    Needs needs;
    const std::vector<postgres::FollowedTable> followed = followed_tables();
    postgres::LocalNames names(coordinator_.catalog(), attached_source);
    const auto alias_of = [&](const postgres::UpstreamTable& table) {
        return alias_for(table, followed, names, needs.tables);
    };
    postgres::Importer importer(validated.definitions, validated.tables, names, {alias_of, true});
    postgres::Importer::Translation translation =
        importer.translate(view.query, validated.mentions, validated.search_path);
    if (translation.columns.size() != validated.width)
        throw unsupported("reading a generated column")
            .with_hint("Name the other columns, and repeat its expression.");
    view.local_query = std::move(translation.query);
    view.time_zone = validated.definitions.time_zone;
    columns = std::move(translation.columns);
    needs.declarations = names.declarations();
    return needs;
}

bool Views::has_wrongly_published() const {
    return coordinator_.source(source_) != nullptr && connector_of(source()).has_wrongly_published();
}

std::vector<postgres::FollowedTable> Views::followed_tables() const {
    std::vector<postgres::FollowedTable> tables;
    for (const auto& table : connector_of(source()).tables()) {
        if (table) tables.push_back(*table);
    }
    return tables;
}

void Views::check_removable(const View& view) const {
    Transaction trial(coordinator_);
    Draft draft = trial.draft([](const std::string&) {});
    remove_view(draft, view);
}

Async Views::transact(std::function<void(Draft&)> plan) {
    const Notify ignore = [](const std::string&) {};
    Transaction transaction(coordinator_);
    co_await transaction.take_turn_alone();
    Draft draft = transaction.draft(ignore);
    plan(draft);
    transaction.define(draft);
    Cleanups::Attempts attempts;
    co_await transaction.commit(ignore, attempts);
    co_await await_cleanups(coordinator_, attempts, ignore);
}

Async Views::replace(std::optional<View> removed, std::optional<View> added, Needs needs) {
    return transact([this, removed = std::move(removed), added = std::move(added),
                     needs = std::move(needs)](Draft& draft) {
        declare_types(draft, needs.declarations);
        std::vector<postgres::FollowedTable> tables = followed_tables();
        tables.insert(tables.end(), needs.tables.begin(), needs.tables.end());
        if (!needs.tables.empty()) follow(draft, tables);
        for (const connectors::Import& import : needs.declarations.imports) make_import(draft, import);
        if (removed) remove_view(draft, *removed);
        if (added) add(draft, *added);
    });
}

Async Views::forget_unused() {
    return transact([this](Draft& draft) {
        const auto drop_unused = [&] {
            for (bool has_dropped = true; std::exchange(has_dropped, false);) {
                const catalog::Catalog before = draft.catalog;
                for (const catalog::Object* object :
                     before.members_of<catalog::Namespace>(attached_source.schema)) {
                    if (!was_brought_in(*object) || !before.dependents_of(object->id).empty() ||
                        !before.users_of(object->id).empty())
                        continue;
                    remove_object(draft, object->id);
                    has_dropped = true;
                }
            }
        };
        drop_unused();
        std::vector<postgres::FollowedTable> tables = followed_tables();
        const auto is_unread = [&](const postgres::FollowedTable& table) {
            return draft.catalog
                .dependents_of(draft.catalog.find(catalog::Name{attached_source.schema, table.alias})->id)
                .empty();
        };
        if (std::erase_if(tables, is_unread) == 0) return;
        follow(draft, tables);
        drop_unused();
    });
}

void Views::follow(Draft& draft, const std::vector<postgres::FollowedTable>& tables) const {
    redefine_source(draft, source_,
                    connectors::Redefinition{postgres::definition_with(draft.catalog.get(source_), tables)});
}

void Views::add(Draft& draft, const View& view) const {
    std::vector<std::string> options{"query = " + quote_literal(view.query)};
    if (!view.owner.empty()) options.push_back("role = " + quote_literal(view.owner));
    if (view.is_adopted) options.emplace_back("use_existing_table = true");
    if (view.former)
        options.push_back(fmt::format("former_table = {}, former_oid = {}", quote_literal(view.former->name),
                                      view.former->oid));
    const ast::StatementPtr source = sql::parse_statement(coordinator_.catalog().get(source_).definition);
    for (const ast::Option& option : std::get<ast::CreateSource>(source->node).options) {
        if (option.name.ends_with(" secret"))
            options.push_back(option.name + " " + quote_literal(option.value));
    }
    catalog::Definition query =
        new_definition(draft, view_name(view),
                       fmt::format("CREATE VIEW {} WITH (timezone = {}) AS\n{}", view_name(view).to_sql(),
                                   quote_literal(view.time_zone), view.local_query));
    // No function of the workspace's own may stand in for a built-in one.
    query.search_path = {{}};
    plan_definition(draft, query);
    // A caller may read only what is upstream, even by a function that names a relation in a string.
    for (const catalog::Object* input : draft.catalog.upstream_of({&query.id, 1})) {
        if (input->name.schema != attached_source.schema)
            throw Error(sqlstate::kInsufficientPrivilege, "a view can read only what is in PostgreSQL");
    }
    catalog::Definition sink = new_definition(
        draft, sink_name(view),
        fmt::format("CREATE SINK {} FROM {} INTO POSTGRES CONNECTION {} TABLE {} WITH ({})",
                    sink_name(view).to_sql(), view_name(view).to_sql(),
                    quote_literal(settings_.endpoint.shown()),
                    quote_literal(postgres::qualified(view.schema, view.table)), fmt::join(options, ", ")));
    sink.cluster = draft.cluster;
    plan_definition(draft, sink);
}

}  // namespace tideline::adapter::epsio
