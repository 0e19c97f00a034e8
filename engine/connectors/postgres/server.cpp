#include "connectors/postgres/server.h"

namespace tideline::connectors::postgres {
namespace {

constexpr std::string_view kRunUpstream = "In PostgreSQL, run: ";

/// Each provider of managed servers is known by a role of its own.
constexpr const char* kDescribeServer = R"(
    SELECT current_setting('wal_level'), pg_is_in_recovery(), quote_ident(current_user), (
        SELECT min(rolname::text) FROM pg_roles WHERE rolname IN ('rds_replication', 'cloudsqlsuperuser', 'azure_pg_admin')))";

std::string wal_level_fix(std::string_view providers_role) {
    if (providers_role == "rds_replication")
        return "In its Amazon RDS parameter group, set rds.logical_replication to 1, and reboot it.";
    if (providers_role == "cloudsqlsuperuser")
        return "In Cloud SQL, turn its flag cloudsql.logical_decoding on, which restarts it.";
    if (providers_role == "azure_pg_admin")
        return "In Azure, set its server parameter wal_level to logical, and restart it.";
    return run_upstream("ALTER SYSTEM SET wal_level = logical;  -- and then restart it");
}

std::string replication_fix(const Error& refusal, std::string_view user, std::string_view providers_role) {
    if (refusal.message.find("max_wal_senders") != std::string::npos)
        return "Raise its max_wal_senders, and restart it.";
    return run_upstream(providers_role == "rds_replication"
                            ? fmt::format("GRANT rds_replication TO {};", user)
                            : fmt::format("ALTER ROLE {} REPLICATION;", user));
}

}  // namespace

std::string run_upstream(std::string_view statement) {
    return fmt::format("{}{}", kRunUpstream, statement);
}

std::string fixing_statement(const Error& error) {
    return error.hint.starts_with(kRunUpstream) ? error.hint.substr(kRunUpstream.size()) : "";
}

std::vector<Error> server_problems(Connection& connection, const std::string& conninfo,
                                   const std::stop_token& stop) {
    if (connection.server_version() < 130'000)
        return {unsupported("a PostgreSQL server older than version 13")};
    const Result facts = connection.run(kDescribeServer);
    const std::string user = facts.text(0, 2);
    std::vector<Error> problems;
    if (facts.flag(0, 1) && connection.server_version() < 160'000)
        problems.push_back(
            unsupported("following a standby older than version 16").with_hint("Connect to its primary."));
    if (facts.text(0, 0) != "logical") {
        problems.push_back(Error(sqlstate::kObjectNotInPrerequisiteState,
                                 "PostgreSQL's wal_level is {}, and must be logical", facts.text(0, 0))
                               .with_hint(wal_level_fix(facts.text(0, 3))));
    }
    // Managed servers give the right in ways of their own, so only trying tells.
    try {
        Connection(conninfo, stop, Connection::Kind::Replication).run("IDENTIFY_SYSTEM");
    } catch (const Error& refusal) {
        if (stop.stop_requested()) throw;
        problems.push_back(
            Error(sqlstate::kInsufficientPrivilege, "user {} may not follow PostgreSQL's changes", user)
                .with_detail(refusal.message + ".")
                .with_hint(replication_fix(refusal, user, facts.text(0, 3))));
    }
    return problems;
}

}  // namespace tideline::connectors::postgres
