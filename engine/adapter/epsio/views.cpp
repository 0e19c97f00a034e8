#include "adapter/epsio/views.h"

#include "adapter/sinks/delivery.h"
#include "adapter/sources/ingestion.h"
#include "adapter/statements/options.h"
#include "adapter/workspace/definitions.h"
#include "adapter/workspace/workspace.h"
#include "catalog/inheritance.h"
#include "connectors/encoded_rows.h"
#include "core/spelling.h"
#include "core/values/times/time_zone.h"
#include "core/values/utf8.h"
#include "expr/scalars/quoting.h"
#include "sql/parser/parser.h"
#include "sql/parser/text_editor.h"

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
            zone != nullptr ? zone->value : "UTC"};
}

/// The upstream tables, under the names by which the query knows them.
catalog::Catalog stand_ins(const postgres::ValidatedQuery& validated,
                           std::map<ObjectId, const postgres::UpstreamTable*>& tables) {
    catalog::Catalog catalog;
    const auto add = [&](const std::string& schema, const postgres::UpstreamTable& table) {
        if (catalog.find({schema, table.name}) != nullptr)
            throw unsupported(
                fmt::format("reading two tables named {} when one is found by the search path", table.name));
        catalog.add_schema(schema);
        tables[catalog
                   .add({catalog.allocate_id(), {schema, table.name}, catalog::Kind::Source, table.columns})
                   .id] = &table;
    };
    for (const postgres::UpstreamTable& table : validated.tables) {
        add(table.schema, table);
        const auto visible = validated.visible.find(table.name);
        if (table.schema != catalog::kDefaultSchema && visible != validated.visible.end() &&
            visible->second == table.schema)
            add(std::string(catalog::kDefaultSchema), table);
    }
    return catalog;
}

/// A table whose columns have changed gets a second relation, so that older views go on as they were.
std::string alias_for(const postgres::UpstreamTable& table, std::vector<postgres::FollowedTable>& followed) {
    for (int version = 1;; ++version) {
        std::string alias = local_name(fmt::format("{}.{} v{}", table.schema, table.name, version)).name;
        const auto known = std::ranges::find(followed, alias, &postgres::FollowedTable::alias);
        if (known == followed.end()) {
            followed.push_back({table.schema, table.name, alias, table.columns});
            return alias;
        }
        if (known->schema == table.schema && known->name == table.name && known->columns == table.columns)
            return alias;
    }
}

}  // namespace

std::string View::name() const {
    return sql_name({schema, table});
}

Error attached_by_original() {
    return Error(sqlstate::kObjectInUse,
                 "this workspace is a copy, and schema epsio and its result tables belong to the original")
        .with_hint("CALL epsio.detach(drop_views => true) forgets them here, and leaves them in PostgreSQL.");
}

Views::Views(Coordinator& coordinator, ObjectId source)
    : coordinator_(coordinator),
      source_(source),
      forwarder_(
          dynamic_cast<postgres::Forwarder&>(*coordinator.sources.at(source)->runner().prepared().source)) {}

std::vector<View> Views::all() const {
    std::vector<View> views;
    for (const auto& [id, delivery] : coordinator_.sinks) {
        const catalog::Object& sink = coordinator_.catalog.get(id);
        if (sink.name.schema != attached_source.schema || !delivery->writes_a_table()) continue;
        if (View view = read_view(coordinator_.catalog, sink); sink.name == sink_name(view))
            views.push_back(std::move(view));
    }
    return views;
}

std::optional<View> Views::find(const std::string& schema, const std::string& table) const {
    const catalog::Object* sink = coordinator_.catalog.find(sink_name({schema, table}));
    if (sink == nullptr || !coordinator_.sinks.contains(sink->id)) return {};
    if (!coordinator_.sinks.at(sink->id)->writes_a_table()) return {};
    return read_view(coordinator_.catalog, *sink);
}

postgres::Claim Views::claim_of(const View& view) const {
    return {.mark = settings().schema_mark.for_sink(sink_name(view).name), .may_adopt = view.is_adopted};
}

Delivery& Views::delivery_of(const View& view) const {
    const catalog::Object* sink = coordinator_.catalog.find(sink_name(view));
    if (sink == nullptr) throw Error(sqlstate::kUndefinedTable, "view {} was dropped", view.name());
    return *coordinator_.sinks.at(sink->id);
}

std::optional<Error> Views::trouble_of(const View& view) const {
    if (settings().is_inherited) return attached_by_original();
    const Ingestion& source = *coordinator_.sources.at(source_);
    if (source.status() == "stalled") return Error(sqlstate::kConnectionFailure, "{}", source.message());
    return delivery_of(view).trouble();
}

std::vector<postgres::ViewStatus> Views::statuses() const {
    std::vector<postgres::ViewStatus> statuses;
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
        const Ingestion& source = *coordinator_.sources.at(source_);
        if (source.is_paused() || coordinator_.clock.is_frozen()) {
            status.message = source.is_paused() ? "its source is paused" : "Tideline's clock is frozen";
        } else if (!delivery.has_populated() && source.status() == "starting") {
            status.message = source.message();
        }
    }
    return statuses;
}

std::string Views::translate(const std::string& query, const postgres::ValidatedQuery& validated,
                             std::vector<postgres::FollowedTable>& tables, Schema& columns) const {
    std::map<ObjectId, const postgres::UpstreamTable*> upstream;
    const catalog::Catalog catalog = stand_ins(validated, upstream);
    sql::TextEditor editor(query);
    sql::Environment environment{.catalog = catalog, .maintained = true};
    environment.on_reference = [&](const catalog::Object& object, std::size_t position, bool has_alias) {
        editor.replace_relation(
            position, sql_name({attached_source.schema, alias_for(*upstream.at(object.id), tables)}),
            has_alias ? "" : object.name.name);
    };
    const ast::StatementPtr parsed = sql::parse_statement(query);
    const LocalZone zone(TimeZone::of_setting(validated.time_zone));
    columns = sql::plan_query(*std::get<ast::SelectStatement>(parsed->node).query, environment).columns;
    if (columns.size() != validated.width)
        throw unsupported("reading a generated column")
            .with_hint("Name the other columns, and repeat its expression.");
    return editor.result();
}

std::vector<postgres::FollowedTable> Views::followed_tables() const {
    std::vector<postgres::FollowedTable> tables;
    for (const auto& table : forwarder_.tables()) {
        if (table) tables.push_back(*table);
    }
    return tables;
}

void Views::follow(const std::vector<postgres::FollowedTable>& tables) {
    const std::vector<postgres::FollowedTable> known = followed_tables();
    for (const postgres::FollowedTable& table : tables) {
        if (std::ranges::count(known, table.alias, &postgres::FollowedTable::alias) > 0) continue;
        catalog::Object part = coordinator_.catalog.get(source_);
        part.id = coordinator_.catalog.allocate_id();
        part.name = {attached_source.schema, table.alias};
        part.columns = table.columns;
        part.dependencies = {*(part.owner = source_)};
        part.volatility =
            catalog::own_volatility(part.name, part.volatility.level, part.volatility.root_reason);
        const ObjectId id = coordinator_.catalog.add(std::move(part)).id;
        forwarder_.add_table(table);
        rewrite_definition();
        coordinator_.sources.at(source_)->add_relation(id, postgres::not_yet_copied(table));
    }
}

void Views::forget_unread_tables() {
    const std::vector<ObjectId> relations = coordinator_.sources.at(source_)->relations();
    for (std::size_t i = 0; i < relations.size(); ++i) {
        if (coordinator_.catalog.find(relations[i]) == nullptr ||
            coordinator_.catalog.plan_drop({relations[i]}, true).size() > 1)
            continue;
        forwarder_.remove_table(i);
        coordinator_.drop(relations[i]);
    }
    rewrite_definition();
}

void Views::rewrite_definition() {
    const std::string definition = settings().definition(followed_tables());
    for (const auto& [id, object] : coordinator_.catalog.objects()) {
        if (object.owner.value_or(id) == source_)
            coordinator_.catalog.edit(id).statement = coordinator_.catalog.edit(id).definition = definition;
    }
    coordinator_.workspace->note_catalog_change();
}

void Views::add(const View& view) {
    std::vector<std::string> options{"query = " + quote_literal(view.query)};
    if (!view.owner.empty()) options.push_back("role = " + quote_literal(view.owner));
    if (view.is_adopted) options.emplace_back("use_existing_table = true");
    const ast::StatementPtr source = sql::parse_statement(coordinator_.catalog.get(source_).definition);
    for (const ast::Option& option : std::get<ast::CreateSource>(source->node).options) {
        if (option.name.ends_with(connectors::kSecretSuffix))
            options.push_back(option.name + " " + quote_literal(option.value));
    }
    const std::vector<ObjectId> made = define_again(
        coordinator_, {fmt::format("CREATE VIEW {} WITH (timezone = {}) AS\n{}", sql_name(view_name(view)),
                                   quote_literal(view.time_zone), view.local_query)});
    try {
        define_again(coordinator_,
                     {fmt::format("CREATE SINK {} FROM {} INTO POSTGRES CONNECTION {} TABLE {} WITH ({})",
                                  sql_name(sink_name(view)), sql_name(view_name(view)),
                                  quote_literal(settings().endpoint.shown()),
                                  quote_literal(postgres::qualified(view.schema, view.table)),
                                  fmt::join(options, ", "))});
    } catch (const Error&) {
        coordinator_.drop_all(made);
        throw;
    }
}

std::vector<ObjectId> Views::objects_of(const View& view) const {
    const catalog::Object* sink = coordinator_.catalog.find(sink_name(view));
    if (sink == nullptr) return {};
    return coordinator_.catalog.plan_drop({sink->id, sink->dependencies.front()}, false);
}

void Views::remove(const View& view) {
    for (const ObjectId id : objects_of(view)) coordinator_.drop(id);
}

}  // namespace tideline::adapter::epsio
