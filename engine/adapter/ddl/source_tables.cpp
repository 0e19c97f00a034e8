#include "adapter/ddl/source_tables.h"

#include "adapter/coordinator/sources/ingestion.h"
#include "adapter/ddl/names.h"
#include "adapter/ddl/objects.h"
#include "catalog/saved_form.h"
#include "connectors/definition.h"
#include "connectors/postgres/followed_table.h"
#include "core/spelling.h"
#include "expr/scalars/quoting.h"
#include "sql/parser/parser.h"

namespace tideline::adapter {
namespace {

ast::CreateSource statement_of(const catalog::Object& source) {
    return *parse_definition(catalog::definition_of(source))->as<ast::CreateSource>();
}

bool picks_columns(const ast::CreateSourceTable& statement) {
    return !statement.text_columns.empty() || !statement.excluded_columns.empty();
}

/// Null for a table of PostgreSQL's that is not followed yet.
const catalog::Object* referenced_relation(const Draft& draft, const ast::CreateSourceTable& statement) {
    const catalog::Object& source = resolve_source(draft.catalog, statement.source);
    const ast::CreateSource own = statement_of(source);
    const std::optional<ast::Name>& wanted = statement.reference;
    if (!wanted && source.is_readable()) return &source;
    if (!wanted)
        throw Error(sqlstate::kSyntaxError,
                    "the table needs (REFERENCE name), since its source may have several")
            .at(statement.source.position);
    if (const auto* postgres = std::get_if<ast::PostgresConnector>(&own.connector)) {
        for (const ast::ChosenTable& table : postgres->tables.value()) {
            const std::string schema = full_name(table.upstream).schema;
            if (table.upstream.name == wanted->name && schema == full_name(*wanted).schema)
                return draft.catalog.find({source.name.schema, table.alias.name});
        }
        return nullptr;
    }
    const auto* generator = std::get_if<ast::GeneratorConnector>(&own.connector);
    if (source.is_readable() && generator != nullptr && generator->generator == wanted->name) return &source;
    std::vector<std::string> names;
    for (const ObjectId id : source.as<catalog::Source>()->relations) {
        const catalog::Object& relation = draft.catalog.get(id);
        if (relation.name.name == wanted->name) return &relation;
        names.push_back(relation.name.name);
    }
    throw Error(sqlstate::kUndefinedTable, "{} has no table \"{}\"", source.title(), wanted->name)
        .with_detail(fmt::format("It has {}.", fmt::join(names, ", ")))
        .at(wanted->position);
}

/// The table's own name, unless a view must have that.
std::string followed_name(const Draft& draft, const ast::CreateSourceTable& statement,
                          const catalog::Object& source) {
    const catalog::Name name = full_name(statement.name);
    if (name.schema == source.name.schema && name != source.name && !picks_columns(statement))
        return name.name;
    std::string other = catalog::companion_name(name.name, "_followed");
    for (int number = 2; draft.catalog.find({source.name.schema, other}) != nullptr; ++number)
        other = catalog::companion_name(name.name, fmt::format("_followed{}", number));
    return other;
}

void follow_table(Draft& draft, ObjectId source, const connectors::PreparedSource& described) {
    using namespace connectors::postgres;
    declare_types(draft, described.declarations.value());
    const ast::StatementPtr probe = sql::parse_statement(described.definition);
    std::vector<FollowedTable> tables = tables_of(draft.catalog.get(source), draft.catalog);
    std::vector<ObjectId> uses;
    tables.push_back(declared_table(
        std::get<ast::PostgresConnector>(probe->as<ast::CreateSource>()->connector).tables.value().front(),
        draft.catalog, uses));
    redefine_source(draft, source,
                    connectors::Redefinition{definition_with(draft.catalog.get(source), tables)});
    for (const std::string& notice : described.notices) draft.notify(notice);
}

std::string columns_wanted(const ast::CreateSourceTable& statement, const catalog::Object& relation) {
    if (!picks_columns(statement)) return "*";
    for (const std::vector<ast::Name>* names : {&statement.text_columns, &statement.excluded_columns}) {
        for (const ast::Name& name : *names) {
            if (std::ranges::count(relation.columns, name.name, &Field::name) == 0)
                throw Error(sqlstate::kUndefinedColumn, "column \"{}\" does not exist", name.name)
                    .at(name.position);
        }
    }
    std::vector<std::string> columns;
    for (const Field& column : relation.columns) {
        if (std::ranges::count(statement.excluded_columns, column.name, &ast::Name::name) > 0) continue;
        const bool is_text = std::ranges::count(statement.text_columns, column.name, &ast::Name::name) > 0;
        columns.push_back(expr::quote_name_if_needed(column.name) + (is_text ? "::text" : ""));
    }
    return fmt::to_string(fmt::join(columns, ", "));
}

void add_view_of(Draft& draft, const ast::CreateSourceTable& statement, const catalog::Object& relation) {
    const std::string text = fmt::format(
        "CREATE VIEW {} WITH (source_table = true) AS SELECT {} FROM {}", full_name(statement.name).to_sql(),
        columns_wanted(statement, relation), relation.name.to_qualified_sql());
    ast::CreateView view = *sql::parse_statement(text)->as<ast::CreateView>();
    static_cast<ast::Create&>(view) = {statement.name, statement.if_not_exists, statement.or_replace,
                                       view.options};
    plan_statement(draft, view, text);
}

}  // namespace

bool is_source_table(const catalog::Catalog& catalog, const catalog::Object& object) {
    if (const auto* source = object.as<catalog::Source>()) {
        return std::ranges::any_of(source->needs, [&](const catalog::Need& need) {
            return catalog.get(need.id).kind() == catalog::Kind::Source;
        });
    }
    if (!std::holds_alternative<catalog::View>(object.details)) return object.is<catalog::Subsource>();
    const ast::StatementPtr view = parse_definition(catalog::definition_of(object));
    return flag_option(view->as<ast::CreateView>()->options, "source_table", false);
}

std::optional<Resolved<ast::CreateSource>> source_for_topic(const Draft& draft,
                                                            const ast::CreateSourceTable& statement) {
    const catalog::Object& source = resolve_source(draft.catalog, statement.source);
    const ast::CreateSource own = statement_of(source);
    const auto* kafka = std::get_if<ast::KafkaConnector>(&own.connector);
    if (kafka == nullptr || !kafka->is_for_tables) return {};
    if (const Ingestion* running = draft.coordinator.source(source.id)) running->check_is_not_held();
    if (picks_columns(statement)) throw unsupported("TEXT COLUMNS or EXCLUDE COLUMNS for a topic");
    if (statement.reference && statement.reference->name != kafka->topic)
        throw Error(sqlstate::kUndefinedTable, "{} has only the topic {}", source.title(),
                    quote_literal(kafka->topic))
            .at(statement.reference->position);

    Resolved<ast::CreateSource> table = resolve_connections(draft, statement);
    table.statement.connector = ast::KafkaConnector{kafka->broker, kafka->topic};
    table.statement.cluster = own.cluster;
    for (ast::Option option : own.options) {
        if (find_option(table.statement.options, option.name) != nullptr) {
            throw Error(sqlstate::kSyntaxError, "option \"{}\" is already given by {}", option.name,
                        source.title())
                .at(statement.source.position);
        }
        option.position = statement.source.position;
        table.statement.options.push_back(std::move(option));
    }
    table.needs.push_back({source.id});
    std::ranges::copy(source.as<catalog::Source>()->needs, std::back_inserter(table.needs));
    return table;
}

Preparer<connectors::PreparedSource> begin_table(Draft& draft, const ast::CreateSourceTable& statement) {
    connectors::refuse_decoding_clauses(statement, "a table of this source");
    if (connectors::has_event_time(statement)) throw unsupported("event time on a table of this source");
    check_options(statement.options, {"text columns", "exclude columns"});
    if (referenced_relation(draft, statement) != nullptr) return {};

    const catalog::Object& source = resolve_source(draft.catalog, statement.source);
    if (statement.if_not_exists && draft.catalog.find(full_name(statement.name)) != nullptr) return {};
    draft.catalog.check_available(full_name(statement.name));
    if (const Ingestion* running = draft.coordinator.source(source.id)) running->check_is_not_held();
    ast::CreateSource probe = statement_of(source);
    std::get<ast::PostgresConnector>(probe.connector).tables = {
        {statement.reference.value(), {.name = followed_name(draft, statement, source)}}};
    std::erase_if(probe.options, [](const ast::Option& option) { return option.name == "views"; });
    probe.connector_position = statement.source.position;
    return [probe, preparation = preparation_for(draft, draft.coordinator.workspace().id())](
               const std::stop_token& stop,
               const std::function<void(std::string)>& /*report_progress*/) mutable {
        preparation.stop = stop;
        return connectors::prepare_source(probe, preparation);
    };
}

std::optional<ObjectId> finish_table(Draft& draft, const ast::CreateSourceTable& statement,
                                     const std::optional<connectors::PreparedSource>& described) {
    const catalog::Name name = full_name(statement.name);
    const catalog::Object& source = resolve_source(draft.catalog, statement.source);
    const std::string schema = source.name.schema;
    if (described) follow_table(draft, source.id, *described);
    const catalog::Object* relation = described
                                          ? draft.catalog.find({schema, described->relations.front().name})
                                          : referenced_relation(draft, statement);
    const std::optional<ObjectId> added = described ? std::optional(relation->id) : std::nullopt;
    if (relation == nullptr) {
        draft.notify(fmt::format("relation \"{}\" already exists, skipping", name.name));
    } else if (relation->name != name || picks_columns(statement)) {
        add_view_of(draft, statement, catalog::Object(*relation));
    }
    return added;
}

}  // namespace tideline::adapter
