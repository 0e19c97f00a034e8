// Maintains TPC-H's queries over the generator's changes, and compares each with PostgreSQL's answer.
#include <QFile>

#include "support/private_postgres.h"
#include "support/simulated_database.h"
#include "support/suites.h"

namespace tideline::connectors {

class TpchTest : public QObject {
    Q_OBJECT

    testing::Outcome run(const std::string& sql) {
        testing::Outcome outcome = tideline_.run(sql);
        if (outcome.error || !outcome.finished)
            qFatal("%s: %s", sql.c_str(), outcome.error ? outcome.error->what() : "it waits");
        return outcome;
    }

    QStringList upstream(const std::string& sql) {
        QStringList rows;
        for (const auto& cells : testing::PrivatePostgres::cells_of(postgres_.must(sql)))
            rows << fmt::to_string(fmt::join(cells, " | ")).c_str();
        rows.sort();
        return rows;
    }

    QStringList rows_at(const std::string& relation, const std::string& time) {
        QStringList rows;
        for (const std::string& row : run(fmt::format("SELECT * FROM {} AS OF {}", relation, time)).rows)
            rows << row.c_str();
        rows.sort();
        return rows;
    }

    /// With its primary key, which checks the generator too.
    void copy_upstream(const std::string& table, const std::string& time) {
        const Schema columns = run(fmt::format("SELECT * FROM {} LIMIT 0", table)).columns;
        std::vector<std::string> declared;
        for (const Field& column : columns) declared.push_back(column.name + " " + column.type.name());
        const std::map<std::string, std::string> rest_of_key{{"partsupp", ", ps_suppkey"},
                                                             {"lineitem", ", l_linenumber"}};
        const QString values = rows_at(table, time).join("'), ('").replace(" | ", "', '");
        upstream(fmt::format(
            "CREATE TABLE {0} ({1}, PRIMARY KEY ({2}{3})); INSERT INTO {0} VALUES ('{4}'); ANALYZE {0}",
            table, fmt::join(declared, ", "), columns.front().name,
            rest_of_key.contains(table) ? rest_of_key.at(table) : "", values.toStdString()));
    }

    testing::PrivatePostgres postgres_;
    testing::SimulatedDatabase tideline_;

private slots:
    void maintained_answers_are_postgresqls() {
        QFile file(QFINDTESTDATA("tpch_queries.sql"));
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QStringList queries = QString(file.readAll()).split("\n\n");
        QCOMPARE(queries.size(), 22);

        run("CREATE SOURCE tpch FROM LOAD GENERATOR TPCH (SCALE FACTOR 0.002, ORDERS PER TICK 200)");
        for (qsizetype i = 0; i < queries.size(); ++i)
            run(fmt::format("CREATE MATERIALIZED VIEW q{} AS {}", i + 1, queries[i].toStdString()));
        tideline_.runtime.run_until(tideline_.runtime.now() + 5500);
        const std::string time = run("SELECT mz_now() FROM q6").rows.front();
        for (const char* table :
             {"region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem"})
            copy_upstream(table, time);
        upstream(
            "ALTER TABLE lineitem ADD FOREIGN KEY (l_orderkey) REFERENCES orders,"
            " ADD FOREIGN KEY (l_partkey, l_suppkey) REFERENCES partsupp;"
            "ALTER TABLE orders ADD FOREIGN KEY (o_custkey) REFERENCES customer;"
            "CREATE INDEX ON lineitem (l_partkey)");
        QCOMPARE(upstream("SELECT min(o_orderkey), count(*) FROM orders"), QStringList({"1001 | 3000"}));

        for (qsizetype i = 0; i < queries.size(); ++i) {
            const QStringList expected = upstream(queries[i].toStdString());
            QVERIFY2(!expected.join("").isEmpty(), qPrintable(queries[i]));
            QCOMPARE(rows_at(fmt::format("q{}", i + 1), time), expected);
        }
    }
};

TIDELINE_SUITE(TpchTest);

}  // namespace tideline::connectors

#include "tpch_test.moc"
