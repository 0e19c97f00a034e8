#include <QProcess>
#include <QTemporaryFile>

#include <csignal>

#include "lessons/lesson.h"
#include "support/suites.h"

namespace tideline::cli {

class CommandLineTest : public QObject {
    Q_OBJECT

    struct Outcome {
        int status = 0;
        QString output;
        QString errors;
    };

    static Outcome finish(QProcess& process) {
        process.closeWriteChannel();
        const bool exited = process.waitForFinished(180'000) && process.exitStatus() == QProcess::NormalExit;
        return {exited ? process.exitCode() : -1, process.readAllStandardOutput(),
                process.readAllStandardError()};
    }

    static Outcome cli(const QStringList& arguments, const QByteArray& input = {}) {
        QProcess process;
        process.start(TIDELINE_CLI, arguments);
        process.write(input);
        return finish(process);
    }

    static Outcome run(const QString& format, const QString& sql) {
        return cli({"run", "--format", format, "-c", sql});
    }

    static Outcome shell(const QString& pipeline) {
        QProcess process;
        process.start("bash", {"-o", "pipefail", "-c", pipeline, TIDELINE_CLI});
        return finish(process);
    }

    static QString next_line(QProcess& process) {
        while (!process.canReadLine() && process.waitForReadyRead()) continue;
        return process.readLine().trimmed();
    }

private slots:
    void prints_only_rows() {
        const Outcome outcome =
            cli({"run", "--format", "csv", "-"},
                "CREATE TABLE t (a int); INSERT INTO t VALUES (1), (1);\n"
                "DROP TABLE IF EXISTS missing; SELECT a FROM t; SELECT a AS b FROM t LIMIT 0");
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.output, "a\n1\n1\nb\n");
        QVERIFY(outcome.errors.startsWith("notice: "));
    }

    void loads_the_rows_of_a_dump() {
        const Outcome outcome = cli({"run", "--format", "csv", "-"},
                                    "CREATE TABLE t (a int, b text);\nCOPY t (a, b) FROM stdin;\n"
                                    "1\tit's; here\n2\t\\N\n\\.\nSELECT * FROM t ORDER BY a");
        QCOMPARE(outcome.errors, "");
        QCOMPARE(outcome.output, "a,b\n1,it's; here\n2,\n");
    }

    void keeps_going_and_lists_what_was_refused() {
        const QByteArray script =
            "CREATE TABLE t (a int);\nCOPY t FROM stdin;\n1\n\\.\n"
            "DROP TABLE\n  missing;\nBEGIN; SELECT 1 / 0; INSERT INTO t VALUES (2); COMMIT;\nTABLE t";
        const Outcome outcome = cli({"run", "--format", "csv", "--keep-going", "-"}, script);
        QCOMPARE(outcome.status, 1);
        QVERIFY(outcome.output.endsWith("a\n1\n"));
        QCOMPARE(outcome.errors,
                 "error: <stdin>: 3 statements were refused\n"
                 "line 5: DROP TABLE missing\n    table \"missing\" does not exist [42P01]\n"
                 "line 7: SELECT 1 / 0\n    division by zero [22012]\n"
                 "    This failed its transaction, so the statements after it there were refused too.\n");

        const Outcome stopped = cli({"run", "-"}, script);
        QCOMPARE(stopped.output, "");
        QVERIFY(stopped.errors.contains("--keep-going"));
        QCOMPARE(cli({"run", "-k", "-c", "SELECT 1"}).status, 0);
        QCOMPARE(cli({"run", "-k", "-1", "-c", "SELECT 1"}).status, 2);
    }

    void hides_the_secrets_of_what_was_refused() {
        const Outcome outcome =
            cli({"run", "-k", "-c", "CREATE SOURCE s FROM NOWHERE WITH (password = 'dummy-password')"});
        QVERIFY(outcome.errors.contains("line 1: CREATE SOURCE s"));
        QVERIFY(!outcome.errors.contains("dummy-password"));
    }

    void says_what_to_do_with_an_archive() {
        const Outcome outcome = cli({"run", "-"}, "PGDMP\1\16");
        QCOMPARE(outcome.status, 1);
        QVERIFY(outcome.errors.contains("pg_restore"));
    }

    void prints_rows_in_their_implied_order() {
        QCOMPARE(run("csv", "SELECT unnest(ARRAY[3, 1, 2, 3]) AS n UNION ALL VALUES (9), (0)").output,
                 "n\n3\n1\n2\n3\n9\n0\n");
    }

    void returns_inserted_rows_in_order() {
        QCOMPARE(
            run("csv",
                "CREATE TABLE t (a int, b int); INSERT INTO t (a) VALUES (3), (1), (4), (1), (2) RETURNING a")
                .output,
            "a\n3\n1\n4\n1\n2\n");
    }

    void quotes_csv_as_postgresql_does() {
        QCOMPARE(
            run("csv", R"(SELECT NULL AS "a,b", '' AS b, 'say "hi"' AS c, E'x\ny' AS d, ' e' AS e)").output,
            "\"a,b\",b,c,d,e\n,\"\",\"say \"\"hi\"\"\",\"x\ny\", e\n");
    }

    void keeps_types_in_json() {
        QCOMPARE(
            run("json", "SELECT 1.50 AS n, 'NaN'::float8 AS f, true AS b, NULL AS z, E'\"\\t' AS t").output,
            "{\"n\":1.50,\"f\":\"NaN\",\"b\":true,\"z\":null,\"t\":\"\\\"\\t\"}\n");
    }

    void aligns_a_table_by_display_width() {
        QCOMPARE(
            run("table", "SELECT * FROM (VALUES ('日本', 5), (E'a\\n', 100)) v (s, n) ORDER BY n").output,
            " s    |   n\n"
            "------+-----\n"
            " 日本 |   5\n"
            " a\\n  | 100\n");
    }

    void stops_at_the_first_error_and_points_at_it() {
        QTemporaryFile script;
        QVERIFY(script.open());
        script.write("SELECT 1 AS a;\nSELECT 2,\n  'é日', nonesuch;\nSELECT 3;\n");
        script.close();
        const Outcome outcome = cli({"run", "--format", "csv", script.fileName()});
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome.output, "a\n1\n");
        const QStringList report = outcome.errors.split('\n');
        QVERIFY2(report[0].startsWith(script.fileName() + ":3:9: error: "), qPrintable(report[0]));
        QCOMPARE(report.value(1), " 3 |   'é日', nonesuch;");
        QCOMPARE(report.value(2), "   |          ^");
    }

    void runs_a_script_as_one_transaction() {
        const QTemporaryDir folder;
        const auto run = [&](const QString& sql) {
            return cli(
                {"run", "-1", "--format", "csv", "--workspace", folder.filePath("w.tideline"), "-c", sql});
        };
        QCOMPARE(run("CREATE VIEW low AS SELECT 1 AS a; CREATE VIEW high AS SELECT a FROM low").status, 0);
        QCOMPARE(run("DROP VIEW high; SELECT 1 / 0").status, 1);
        QVERIFY(
            run("CREATE OR REPLACE VIEW low AS SELECT 2 AS b").errors.contains("high would no longer work"));
        QVERIFY(run("DROP VIEW high; commit; SELECT 1")
                    .errors.startsWith("<command>:1:17: error: a script that"));
        QCOMPARE(run("SAVEPOINT s; DROP VIEW high; ROLLBACK TO s; TABLE high").output, "a\n1\n");
        QCOMPARE(run("CREATE OR REPLACE VIEW low AS SELECT 2 AS b; CREATE OR REPLACE VIEW high AS TABLE low")
                     .status,
                 0);
        QCOMPARE(run("TABLE high").output, "b\n2\n");
    }

    void runs_files_and_folders_in_order_and_fails_for_a_check() {
        const QTemporaryDir folder;
        const auto write = [&](const QString& name, const QByteArray& sql) {
            QDir(folder.path()).mkpath(QFileInfo(name).path());
            QFile file(folder.filePath(name));
            return file.open(QFile::WriteOnly) && file.write(sql) == sql.size();
        };
        QVERIFY(write("schema.sql", "CREATE TABLE t (a int)") &&
                write("checks/1/small.sql", "CREATE CHECK small AS SELECT a FROM t WHERE a > 9") &&
                write("checks/2.SQL", "INSERT INTO t VALUES (1); TABLE t") &&
                write("checks/notes.txt", "Not SQL."));
        const QStringList arguments{"run", "--format", "csv", folder.filePath("schema.sql"),
                                    folder.filePath("checks")};
        const Outcome held = cli(arguments);
        QCOMPARE(held.errors, "");
        QCOMPARE(held.output, "a\n1\n");
        QCOMPARE(held.status, 0);

        QVERIFY(write("checks/3.sql", "INSERT INTO t VALUES (10); TABLE small; DELETE FROM t"));
        const Outcome failed = cli(arguments);
        QCOMPARE(failed.status, 1);
        QVERIFY2(
            failed.errors.startsWith("error: check small failed at ") && failed.errors.endsWith("\n  10\n"),
            qPrintable(failed.errors));
    }

    void explains_with_the_rows_that_each_operator_had_data() {
        QTest::addColumn<QString>("subject");
        QTest::newRow("a query") << "SELECT a % 2, count(*) FROM t WHERE a > 3 GROUP BY 1";
        QTest::newRow("a running view") << "MATERIALIZED VIEW v";
    }

    void explains_with_the_rows_that_each_operator_had() {
        QFETCH(const QString, subject);
        const QString plan =
            run("csv",
                "CREATE TABLE t AS SELECT generate_series(1, 10) AS a; CREATE MATERIALIZED VIEW v AS "
                "SELECT a % 2, count(*) FROM t WHERE a > 3 GROUP BY 1; TABLE v; EXPLAIN ANALYZE " +
                    subject)
                .output;
        QVERIFY2(plan.contains(QRegularExpression("Aggregate .* rows_in=7 rows_out=2 .* -- GROUP BY 1")) &&
                     plan.contains(QRegularExpression("Filter .* rows_in=10 rows_out=7 .* -- WHERE a > 3")),
                 qPrintable(plan));
    }

    void prints_nothing_for_a_query_that_fails() {
        const Outcome outcome =
            run("csv", "CREATE TABLE t (a int); INSERT INTO t VALUES (0); SELECT 1 / a FROM t");
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome.output, "");
        QVERIFY(outcome.errors.contains("division by zero [22012]"));
    }

    void refuses_bad_arguments() {
        QCOMPARE(cli({"run"}).status, 2);
        QCOMPARE(cli({"run", "-", "-c", "SELECT 1"}).status, 2);
        QCOMPARE(run("xml", "SELECT 1").status, 2);
        QCOMPARE(cli({"demo", "nonesuch"}).status, 2);
        QCOMPARE(cli({"run", "nonesuch.sql"}).errors,
                 "tideline-cli: cannot read nonesuch.sql: No such file or directory\n");
    }

    void streams_a_subscription_until_interrupted() {
        QProcess process;
        const QString sql =
            "CREATE TABLE t (a int); INSERT INTO t VALUES (7), (7); SUBSCRIBE t WITH (PROGRESS)";
        process.start(TIDELINE_CLI, {"run", "--format", "csv", "-c", sql});
        QCOMPARE(next_line(process), "mz_timestamp,mz_progressed,mz_diff,a");
        QString line = next_line(process);
        while (line.endsWith(",t,,")) line = next_line(process);
        QCOMPARE(line.section(',', 1), "f,2,7");
        QCOMPARE(next_line(process).section(',', 1), "t,,");
        kill(static_cast<pid_t>(process.processId()), SIGINT);
        QCOMPARE(finish(process).status, 130);
    }

    void ends_a_quiet_subscription_when_the_reader_leaves() {
        const Outcome outcome =
            shell("\"$0\" run --format csv -c 'CREATE TABLE t (a int); SUBSCRIBE t' | head -1");
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.output, "mz_timestamp,mz_diff,a\n");
    }

    void reports_a_full_disk() {
        const Outcome outcome = shell("\"$0\" run -c 'SELECT 1' >/dev/full");
        QCOMPARE(outcome.status, 1);
        QVERIFY(outcome.errors.contains("cannot write the output"));
    }

    void shows_the_demos_changes_as_they_come() {
        QProcess process;
        process.start(TIDELINE_CLI, {"demo", "auction", "--pause", "600"});
        while (!next_line(process).startsWith("[live 1] time, diff | auction_id"))
            QCOMPARE(process.state(), QProcess::Running);
        kill(static_cast<pid_t>(process.processId()), SIGINT);
        QVERIFY(!finish(process).output.contains("## 2 of"));
    }

    void runs_the_demo_for_a_while() {
        const Outcome outcome = cli({"demo", "auction", "--pause", "600", "--seconds", "1"});
        QCOMPARE(outcome.status, 0);
        QVERIFY(!outcome.output.contains("## 2 of"));
    }

    void plays_every_step_of_a_lesson_data() {
        QTest::addColumn<QString>("lesson");
        for (const std::string& name : lessons::built_in_lessons())
            QTest::newRow(name.c_str()) << name.c_str();
        QCOMPARE(lessons::built_in_lessons().size(), 14);
    }

    void plays_every_step_of_a_lesson() {
        QFETCH(const QString, lesson);
        const Outcome outcome = cli({"demo", lesson, "--pause", "0"});
        QVERIFY2(outcome.status == 0, qPrintable(outcome.output + outcome.errors));
        QCOMPARE(outcome.output.count("\nChecked: "),
                 lessons::load_lesson(lesson.toStdString()).steps.size());
    }

    void says_what_is_wrong_with_a_lesson() {
        const auto play = [](const QByteArray& markdown) {
            QTemporaryFile file;
            file.open();
            file.write(markdown);
            file.close();
            const Outcome outcome = cli({"demo", file.fileName(), "--pause", "0"});
            return QString("%1 %2")
                .arg(outcome.status)
                .arg(outcome.errors.section('\n', 0, 0).remove(file.fileName()));
        };
        QCOMPARE(play("\xEF\xBB\xBF# T\r\n## S\r\n```sql refused\r\nSELECT 1 / 0\r\n```"), "0 ");
        QCOMPARE(play("# T\n## S\n```sql refused\nSELECT 1\n```\n"), "1 that should have been refused");
        QVERIFY(play("# T\n## S\n```sql\nSELECT 1 / 0\n```\n").startsWith("1 S:"));
        QCOMPARE(play("# T\n## S\n```sql\nSELECT 1\n"), "2 lesson: :3: this block of SQL never ends");
        QCOMPARE(play("# T\n## S\n```sql\nSELECT {{size}}\n```\n"), "2 lesson: :3: no choice is named size");
        QVERIFY(play("# T\n").startsWith("2 lesson: :1: a lesson needs at least one step"));
    }
};

TIDELINE_SUITE(CommandLineTest);

}  // namespace tideline::cli

#include <QRegularExpression>
#include <QTemporaryDir>
#include "command_line_test.moc"
