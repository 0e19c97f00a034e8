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

/// Each has values that are equal but spelled differently, or that sort in a way of their own.
const std::vector<Domain>& domains() {
    static const std::vector<Domain> all{
        {},
        {"text",
         {"", "a", "A", "a ", "é", "a text too long to be kept inline", "a text too long to be kept inside"}},
        {"numeric", {"0", "1.0", "1.00", "-2.5", "NaN", "1e30", "0.000"}, "trim_scale({})"},
        {"float8", {"0", "-0", "NaN", "-Infinity", "0.1", "-1e-300"}, "{} + 0"},
        {"timestamptz",
         {"1969-12-31 23:59:59.5+00", "2024-03-01 00:00+00", "2024-02-29 19:00-05", "infinity",
          "1999-01-01 00:00+00"},
         "{} AT TIME ZONE 'UTC'"},
        {"interval", {"1 day", "24 hours", "1 month", "30 days", "-1 second"}, "justify_interval({})"},
    };
    return all;
}

enum class Order : std::uint8_t { Ignored, Checked };

/// Of PostgreSQL's answers. Errors and empty results agree too easily to prove much.
struct Tally {
    std::size_t answers = 0, errors = 0, with_rows = 0;
};

class Comparison {
public:
    Comparison(PrivatePostgres& postgres, unsigned seed, Order order = Order::Ignored,
               const Domain& domain = {})
        : generator(seed, false, domain), postgres_(postgres), tideline_(seed), order_(order) {
        postgres.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
        for (const char* table : {"t0", "t1", "t2"})
            on_both(fmt::format("CREATE TABLE {0} (a {1}, b {1}, c {1})", table, domain.type));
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
                if (!failed.contains(i) && !compare(queries[i], fmt::format("v{}", i))) failed.insert(i);
            }
        }
    }

    /// For statements that change things, which are compared as they run.
    void on_both(const std::string& sql) { agree(sql, reference(sql), ours(sql, "")); }

    QueryGenerator generator;
    std::vector<std::string> differences;
    Tally tally;

private:
    bool compare(std::string query, const std::string& view) {
        std::string of_view = "TABLE " + view;
        if (order_ == Order::Checked) {
            const std::string sorting = generator.sorting();
            query = fmt::format(fmt::runtime(sorting), "(" + query + ")");
            of_view = fmt::format(fmt::runtime(sorting), view);
        }
        const std::string wanted = reference(query);
        ++tally.answers;
        tally.errors += wanted.starts_with("ERROR") ? 1 : 0;
        tally.with_rows += wanted.starts_with("ERROR") || wanted.ends_with(")\n") ? 0 : 1;
        const bool is_refused = wanted.starts_with("ERROR 42") || wanted.starts_with("ERROR 0A");
        return agree(query, wanted, ours(query, "afresh")) &&
               (is_refused || agree(query, wanted, ours(of_view, "")));
    }

    std::string summary(std::vector<std::string> rows, const std::vector<std::string>& columns) const {
        if (order_ == Order::Ignored) std::ranges::sort(rows);
        return fmt::format("({})\n{}", fmt::join(columns, ", "), fmt::join(rows, "\n"));
    }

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
    Order order_;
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

    void random_queries_data() {
        QTest::addColumn<std::size_t>("domain");
        for (std::size_t i = 0; i < domains().size(); ++i) QTest::newRow(domains()[i].type.c_str()) << i;
    }

    void random_queries() {
        QFETCH(const std::size_t, domain);
        Tally all;
        for (const unsigned seed : seeds(domain == 0 ? 40 : 12)) {
            Comparison comparison(*postgres_, seed, Order::Checked, domains()[domain]);
            std::vector<std::string> queries(15);
            std::ranges::generate(queries, [&] { return comparison.generator.query(); });
            comparison.check(queries, 8);
            report(comparison, seed);
            all.answers += comparison.tally.answers;
            all.errors += comparison.tally.errors;
            all.with_rows += comparison.tally.with_rows;
        }
        QCOMPARE_LE(all.errors * 10, all.answers);
        QCOMPARE_GE(all.with_rows * 3, all.answers);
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

    void chosen_statements_data() {
        QTest::addColumn<QString>("file");
        for (const char* name : {"statements.sql", "constraints.sql", "declarations.sql"})
            QTest::newRow(name) << name;
    }

    void chosen_statements() {
        QFETCH(const QString, file);
        const std::vector<std::string> statements = statements_in(QFINDTESTDATA("../sql/postgres/" + file));
        QVERIFY(!statements.empty());
        Comparison comparison(*postgres_, 1);
        for (const std::string& statement : statements) comparison.on_both(statement);
        report(comparison, 1);
    }
};

TIDELINE_SUITE(PostgresComparisonTest);

}  // namespace tideline::testing

#include "postgres_comparison_test.moc"
