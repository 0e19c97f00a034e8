// Gives the same queries and the same random transactions to Tideline and to a real PostgreSQL. After
// each transaction, every query must give PostgreSQL's answer, both as a maintained view and afresh.

#include <QFile>

#include "support/private_postgres.h"
#include "support/query_generator.h"
#include "support/seeds.h"
#include "support/simulated_database.h"
#include "support/suites.h"

namespace tideline::testing {
namespace {

std::string summary(std::vector<std::string> rows, const std::vector<std::string>& columns) {
    std::ranges::sort(rows);
    return fmt::format("({})\n{}", fmt::join(columns, ", "), fmt::join(rows, "\n"));
}

class Comparison {
public:
    Comparison(PrivatePostgres& postgres, unsigned seed)
        : generator(seed, false), postgres_(postgres), tideline_(seed) {
        postgres.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
        for (const char* table : {"t0", "t1", "t2"})
            on_both(fmt::format("CREATE TABLE {} (a int, b int, c int)", table));
        if (seed % 2 == 0) on_both("CREATE INDEX ON t0 (a)");
        if (seed % 2 == 0) on_both("CREATE INDEX ON t1 (b)");
        // Each rewrite is off in some runs, for the queries that are worked out afresh.
        for (const std::string_view setting : sql::kRewriteSettings) {
            tideline_.run(fmt::format("SET {} = {}", setting, generator.below(3) > 0), "afresh");
        }
    }

    void check(const std::vector<std::string>& queries, int transactions) {
        for (int i = 0; i < 6; ++i) on_both(generator.write());
        for (std::size_t i = 0; i < queries.size(); ++i)
            tideline_.run(fmt::format("CREATE MATERIALIZED VIEW v{} AS {}", i, queries[i]));
        std::set<std::size_t> failed;
        for (int step = 0; step < transactions; ++step) {
            on_both("BEGIN");
            for (std::size_t writes = 1 + generator.below(4); writes > 0; --writes)
                on_both(generator.write());
            on_both(generator.below(8) == 0 ? "ROLLBACK" : "COMMIT");
            for (std::size_t i = 0; i < queries.size(); ++i) {
                if (failed.contains(i)) continue;
                const std::string wanted = reference(queries[i]);
                const bool is_refused = wanted.starts_with("ERROR 42") || wanted.starts_with("ERROR 0A");
                if (!agree(queries[i], wanted, ours(queries[i], "afresh")) ||
                    (!is_refused && !agree(queries[i], wanted, ours(fmt::format("TABLE v{}", i), "")))) {
                    failed.insert(i);
                }
            }
        }
    }

    /// For statements that change things, which are compared as they run.
    void on_both(const std::string& sql) { agree(sql, reference(sql), ours(sql, "")); }

    QueryGenerator generator;
    std::vector<std::string> differences;

private:
    bool agree(const std::string& sql, const std::string& wanted, const std::string& got) {
        const bool same = wanted == got || (wanted.starts_with("ERROR") && got.starts_with(wanted));
        if (!same)
            differences.push_back(
                fmt::format("{}\n-- PostgreSQL\n{:.400}\n-- Tideline\n{:.400}", sql, wanted, got));
        return same;
    }

    std::string reference(const std::string& sql) {
        const auto result = postgres_.run(sql);
        if (const char* state = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE))
            return fmt::format("ERROR {}", state);
        std::vector<std::string> columns;
        columns.reserve(PQnfields(result.get()));
        for (int c = 0; c < PQnfields(result.get()); ++c)
            columns.push_back(
                fmt::format("{} {}", PQfname(result.get(), c), type_name(PQftype(result.get(), c))));
        std::vector<std::string> rows;
        for (const auto& cells : PrivatePostgres::cells_of(result))
            rows.push_back(fmt::to_string(fmt::join(cells, " | ")));
        return summary(rows, columns);
    }

    const std::string& type_name(Oid oid) {
        std::string& name = type_names_[oid];
        if (name.empty())
            name = PQgetvalue(postgres_.run(fmt::format("SELECT format_type({}, NULL)", oid)).get(), 0, 0);
        return name;
    }

    std::string ours(const std::string& sql, const std::string& session) {
        const Outcome outcome = tideline_.run(sql, session);
        if (outcome.error)
            return fmt::format("ERROR {} {}", outcome.error->state.code, outcome.error->message);
        std::vector<std::string> columns;
        for (const auto& [name, type] : outcome.columns)
            columns.push_back(name + " " + type.without_modifiers().name());
        return outcome.finished ? summary(outcome.rows, columns) : "never finished";
    }

    PrivatePostgres& postgres_;
    SimulatedDatabase tideline_;
    std::map<Oid, std::string> type_names_;
};

std::vector<std::string> statements_in(const QString& path) {
    QFile file(path);
    file.open(QIODevice::ReadOnly);
    std::vector<std::string> statements;
    for (const QByteArray& line : file.readAll().split('\n')) {
        if (!line.isEmpty() && !line.startsWith("--")) statements.push_back(line.toStdString());
    }
    return statements;
}

}  // namespace

class PostgresComparisonTest : public QObject {
    Q_OBJECT

    static void report(const Comparison& comparison, unsigned seed) {
        for (const std::string& difference : comparison.differences)
            qWarning("seed %u: %s", seed, difference.c_str());
        QCOMPARE(comparison.differences.size(), 0U);
    }

    std::optional<PrivatePostgres> postgres_;

private slots:
    void initTestCase() { postgres_.emplace(); }
    void cleanupTestCase() { postgres_.reset(); }

    void random_queries() {
        for (const unsigned seed : seeds(40)) {
            Comparison comparison(*postgres_, seed);
            std::vector<std::string> queries(15);
            std::ranges::generate(queries, [&] { return comparison.generator.query(); });
            comparison.check(queries, 8);
            report(comparison, seed);
        }
    }

    void chosen_queries() {
        const std::vector<std::string> queries = statements_in(QFINDTESTDATA("../sql/postgres/queries.sql"));
        QVERIFY(!queries.empty());
        for (const unsigned seed : {1U, 2U}) {
            Comparison comparison(*postgres_, seed);
            comparison.check(queries, 10);
            report(comparison, seed);
        }
    }

    void chosen_statements() {
        const std::vector<std::string> statements =
            statements_in(QFINDTESTDATA("../sql/postgres/statements.sql"));
        QVERIFY(!statements.empty());
        Comparison comparison(*postgres_, 1);
        for (const std::string& statement : statements) comparison.on_both(statement);
        report(comparison, 1);
    }
};

TIDELINE_SUITE(PostgresComparisonTest);

}  // namespace tideline::testing

#include "postgres_comparison_test.moc"
