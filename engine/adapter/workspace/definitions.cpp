#include "adapter/workspace/definitions.h"

#include "adapter/sinks/delivery.h"
#include "adapter/sources/ingestion.h"
#include "adapter/statements/statements.h"
#include "adapter/workspace/workspace.h"
#include "core/spelling.h"
#include "expr/scalars/quoting.h"
#include "sql/parser/parser.h"

namespace tideline::adapter {
namespace {

/// What objects are put in.
void add_containers(const Coordinator& coordinator, std::vector<storage::Definition>& out) {
    const std::string default_schema(catalog::kDefaultSchema);
    if (!coordinator.catalog.schemas().contains(default_schema))
        out.push_back({"DROP SCHEMA " + default_schema});
    for (const std::string& name : coordinator.catalog.schemas()) {
        if (!catalog::is_builtin_schema(name) && name != default_schema)
            out.push_back({schema_definition(name)});
    }
    for (const auto& [name, timeline] : coordinator.timelines) {
        if (!is_builtin_timeline(name)) out.push_back({timeline_definition(name)});
    }
    for (const auto& [name, cluster] : coordinator.clusters.all()) {
        if (name == kIntrospectionCluster) continue;
        for (std::string& statement : cluster_statements(name, cluster))
            out.push_back({std::move(statement)});
    }
}

/// A source's schemas are copied into its definition. One from elsewhere must not fetch any as it is opened.
void check_has_own_schemas(const ast::CreateSource& source) {
    for (const std::optional<ast::Format>& format : {source.key_format, source.format}) {
        if (format && (format->kind == ast::Format::Kind::AvroSchemaFile ||
                       (format->kind == ast::Format::Kind::AvroRegistry && !format->seed)))
            throw Error(sqlstate::kDataCorrupted, "its Avro schema was not saved with it");
    }
}

/// An object keeps its name and its cluster, even where its text leaves them to defaults.
sql::ast::StatementPtr parse_definition(const storage::Definition& definition) {
    auto statement = std::make_shared<ast::Statement>(*sql::parse_statement(definition.sql));
    std::visit(
        [&]<class Node>(Node& node) {
            if constexpr (std::is_base_of_v<ast::Create, Node>) {
                node.if_not_exists = node.or_replace = false;
                if (definition.id) node.name = {definition.schema, definition.name, {}};
            }
            if constexpr (requires { node.cluster = ast::Name(); }) {
                if (!definition.cluster.empty()) node.cluster = {"", definition.cluster, {}};
            }
            // A source's default indexes have definitions of their own.
            if constexpr (std::is_same_v<Node, ast::CreateSource>) {
                node.materialized = false;
                check_has_own_schemas(node);
            }
        },
        statement->node);
    return statement;
}

}  // namespace

std::string sql_name(const catalog::Name& name) {
    const std::string own = expr::quote_name_if_needed(name.name);
    return name.schema == catalog::kDefaultSchema ? own : expr::quote_name_if_needed(name.schema) + "." + own;
}

std::string schema_definition(const std::string& name) {
    return "CREATE SCHEMA " + expr::quote_name_if_needed(name);
}

std::string timeline_definition(const std::string& name) {
    return "CREATE TIMELINE " + expr::quote_name_if_needed(name);
}

std::string cluster_definition(const std::string& name, const Sizing& sizing, std::size_t replicas) {
    const std::string options = fmt::format("({}, REPLICATION FACTOR = {})", sizing.to_string(), replicas);
    if (name == kMainCluster) return fmt::format("ALTER CLUSTER {} SET {}", name, options);
    // Quoted, or one named replica would start another statement.
    return fmt::format("CREATE CLUSTER {} {}",
                       name == "replica" ? quote_identifier(name) : expr::quote_name_if_needed(name),
                       options);
}

std::string replica_definition(const std::string& cluster, const Cluster::Replica& replica) {
    return fmt::format("CREATE CLUSTER REPLICA {}.{} ({})", expr::quote_name_if_needed(cluster),
                       expr::quote_name_if_needed(replica.name), replica.sizing.to_string());
}

std::vector<std::string> cluster_statements(const std::string& name, const Cluster& cluster) {
    std::vector<std::string> statements{cluster_definition(name, cluster.sizing, 0)};
    for (const Cluster::Replica& replica : cluster.replicas)
        statements.push_back(replica_definition(name, replica));
    return statements;
}

storage::Definition definition_of(const catalog::Object& object) {
    storage::Definition definition{.id = object.id,
                                   .owner = object.owner,
                                   .kind = std::string(to_string(object.kind)),
                                   .schema = object.name.schema,
                                   .name = object.name.name,
                                   .cluster = object.cluster,
                                   .recursion_limit = object.recursion_limit,
                                   .maker = object.maker};
    if (object.kind == catalog::Kind::Source && object.owner) return definition;
    definition.sql = object.definition;
    if (object.plan) definition.inputs = object.plan->inputs();
    if (object.statement != object.definition) definition.written = object.statement;
    return definition;
}

const std::string* held_reach(const Coordinator& coordinator, ObjectId id) {
    if (coordinator.sources.contains(id)) return coordinator.sources.at(id)->held_reach();
    return coordinator.sinks.contains(id) ? coordinator.sinks.at(id)->held_reach() : nullptr;
}

std::optional<std::string> written_text_key(const Coordinator& coordinator, ObjectId id) {
    const storage::Secrets& secrets = coordinator.secrets_of(id);
    if (secrets.empty()) return {};
    return fmt::format("{}{:016x}", secrets.begin()->first, static_cast<std::uint64_t>(id));
}

std::vector<storage::Definition> all_definitions(const Coordinator& coordinator) {
    std::vector<storage::Definition> definitions;
    if (coordinator.history_budget != coordinator.limits.history_bytes)
        definitions.push_back(
            {fmt::format("ALTER SYSTEM SET history_budget = '{}MB'", coordinator.history_budget >> 20)});
    if (const std::optional<std::size_t> bytes = coordinator.memory_budget.choice())
        definitions.push_back({fmt::format("ALTER SYSTEM SET memory_budget = '{}MB'", *bytes >> 20)});
    add_containers(coordinator, definitions);
    std::set<ObjectId> left_out = coordinator.workspace->provisional;
    const auto is_left_out = [&](ObjectId id) { return left_out.contains(id); };
    for (const auto& [id, object] : coordinator.catalog.objects()) {
        if (std::ranges::any_of(object.dependencies, is_left_out)) left_out.insert(id);
        if (object.is_builtin() || is_left_out(id)) continue;
        definitions.push_back(definition_of(object));
        if (written_text_key(coordinator, id)) definitions.back().written.clear();
        if (coordinator.sources.contains(id) && coordinator.sources.at(id)->is_paused())
            definitions.push_back({fmt::format("ALTER SOURCE {} PAUSE", sql_name(object.name))});
    }
    return definitions;
}

std::vector<ObjectId> define_again(Coordinator& coordinator, const storage::Definition& definition) {
    Session session(coordinator);
    if (definition.recursion_limit > 0)
        session.settings.set("max_recursive_iterations", std::to_string(definition.recursion_limit));
    Execution execution{session, coordinator, parse_definition(definition), {}, [](const Event&) {}};
    execution.is_replay = true;
    execution.maker = definition.maker;
    try {
        const Async work = run_definition(execution);
        ensure(work.await_ready(), "a saved definition runs without waiting");
        work.await_resume();
    } catch (const std::exception&) {
        session.close();
        throw;
    }
    std::vector<ObjectId> made = session.keep_created();
    if (made.empty()) return made;
    std::string written = definition.written;
    if (const auto key = written_text_key(coordinator, made.front()); key && written.empty())
        written =
            coordinator.workspace->secret_finder(coordinator.catalog.get(made.front()).maker)(*key).value_or(
                "");
    if (!written.empty()) coordinator.catalog.edit(made.front()).statement = written;
    return made;
}

}  // namespace tideline::adapter
