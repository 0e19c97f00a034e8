#include "sql/parser/parser.h"

#include "core/error.h"
#include "support/suites.h"

namespace tideline::sql {
namespace {

template <class Node>
Node parse_as(std::string_view text) {
    return std::get<Node>(parse_statement(text)->node);
}

/// "ok", or the SQLSTATE and the text from the error's position on.
QString parse_outcome(std::string_view text) {
    try {
        parse_statement(text);
        return "ok";
    } catch (const Error& error) {
        return QString::fromStdString(
            fmt::format("{} {}", error.state.code, text.substr(error.position.value(), 12)));
    }
}

std::string repeated(std::string_view text, std::size_t times) {
    std::string result;
    for (std::size_t i = 0; i < times; ++i) result += text;
    return result;
}

ast::ExprPtr first_item(std::string_view text) {
    return std::get<ast::Select>(parse_as<ast::SelectStatement>(text).query->body).items.front().value;
}

}  // namespace

class ParserTest : public QObject {
    Q_OBJECT

private slots:
    void splits_around_quotes_and_comments() {
        const std::string_view script = "a ';' ; -- ;\n;b E'\\';' /* /* ; */ ; */ $x$;$x$;c (;d 'open; e";
        QStringList statements;
        for (const TextSpan span : split_statements(script))
            statements << QString::fromUtf8(script.substr(span.offset, span.length));
        QCOMPARE(statements,
                 QStringList({"a ';'", "b E'\\';' /* /* ; */ ; */ $x$;$x$", "c (", "d 'open; e"}));
    }

    void accepts_every_statement() {
        const std::string_view script = R"(
            SELECT DISTINCT ON (a) a AS of, t.*, x[1:2], (r).f, ARRAY[1], ROW(), CASE a WHEN 1 THEN 2 END, $1,
                   a COLLATE "C", nullif(a, 1), a IS NOT UNKNOWN, a = ANY (b), a NOT IN (SELECT 1), current_date
            FROM t LEFT JOIN LATERAL (VALUES (1)) v (c) USING (c), generate_series(1, 2) WITH ORDINALITY g
            GROUP BY ROLLUP (a, (b, c)), () WINDOW w AS (ORDER BY a) ORDER BY 1 FETCH FIRST 1 ROW WITH TIES;
            WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL TABLE r) DELETE FROM t USING r RETURNING *;
            INSERT INTO t (a) VALUES (DEFAULT) ON CONFLICT (a) DO UPDATE SET (a, b) = (1, 2) WHERE true;
            INSERT INTO t VALUES (1) UNION SELECT 2; INSERT INTO t DEFAULT VALUES; TRUNCATE a, b;
            TAIL TO v ENVELOPE UPSERT (KEY (a)) WITH (SNAPSHOT = false, PROGRESS) AS OF 1 UP TO 2;
            EXPLAIN TIMESTAMP FOR SELECT 1; EXPLAIN INDEX i; EXPLAIN CREATE MATERIALIZED VIEW v AS SELECT 1;
            COPY (SUBSCRIBE v) TO STDOUT; COPY t (a) FROM 'f' WITH (FORMAT csv, HEADER); COPY t TO STDOUT CSV HEADER;
            DECLARE c CURSOR FOR SUBSCRIBE (SELECT 1); FETCH ALL c WITH (timeout = '1s'); CLOSE ALL;
            CREATE TABLE t (a int PRIMARY KEY, b text NOT NULL DEFAULT '', CHECK (a > 0)) WITH (RETAIN HISTORY FOR '1h');
            CREATE OR REPLACE MATERIALIZED VIEW v (a) IN CLUSTER c AS WITH data AS (SELECT 1) TABLE data WITH DATA;
            CREATE DEFAULT INDEX IN CLUSTER c ON v; CREATE UNIQUE INDEX i ON t (a DESC, lower(b));
            CREATE SOURCE s (a, b numeric(4, 2)) FROM FILE 'f' FORMAT CSV WITH 2 COLUMNS DELIMITED BY E'\t';
            CREATE TIMELINE x; CREATE SCHEMA s; DROP MATERIALIZED VIEW IF EXISTS a, s.b CASCADE;
            SHOW FULL VIEWS FROM s LIKE 'a%'; SHOW CREATE SOURCE s; SHOW COLUMNS FROM t; SHOW cluster; SHOW TIME ZONE;
            BEGIN READ ONLY; ROLLBACK TO s; SET cluster = c; RESET ALL; DEALLOCATE ALL; DISCARD ALL)";
        for (const TextSpan span : split_statements(script))
            QCOMPARE(parse_outcome(script.substr(span.offset, span.length)), "ok");
    }

    void places_errors_by_byte() {
        QCOMPARE(parse_outcome("SELECT 'éé' FROM FROM"), "42601 FROM");
        QCOMPARE(parse_outcome("SUBSCRIBE (SELECT 'é' +) AS OF 1"), "42601 ) AS OF 1");
        QCOMPARE(parse_outcome("SELECT 1 AS OF 1, 2"), "42601 , 2");
        QCOMPARE(parse_outcome("INSERT INTO t VALUES (1), (2 3), (4)"), "42601 3), (4)");
        QCOMPARE(parse_outcome("SELECT 1; SELECT 2"), "42601 SELECT 2");
        QCOMPARE(parse_outcome("SELECT 'open"), "42601 'open");
        QVERIFY(parse_outcome("SELECT '\xff'").startsWith("22021"));
        QVERIFY(parse_outcome(std::string("SELECT 1") + '\0').startsWith("22021"));
    }

    void refuses_what_it_cannot_express() {
        QCOMPARE(parse_outcome("CREATE TABLE t (a int) INHERITS (u)"), "0A000 INHERITS (u)");
        for (const char* text : {"SELECT * FROM t FOR UPDATE", "SELECT * FROM t TABLESAMPLE system (1)",
                                 "LISTEN news", "SELECT b'1'", "ALTER TABLE t INHERIT u",
                                 "CREATE POLICY p ON t", "CREATE SOURCE s FROM FILE 'f' FORMAT PROTOBUF"}) {
            QVERIFY2(parse_outcome(text).startsWith("0A000"), text);
        }
    }

    void tells_as_of_from_an_alias() {
        QVERIFY(!parse_as<ast::SelectStatement>("SELECT 1 AS of FROM t AS of").as_of);
        QCOMPARE(parse_as<ast::SelectStatement>("SELECT 1 AS of AS OF 5").as_of->position, ast::Position(21));
    }

    void converts_expressions() {
        QCOMPARE(first_item("SELECT -5")->as<ast::Literal>()->text, "-5");
        QCOMPARE(first_item("SELECT false")->as<ast::Literal>()->text, "false");
        QCOMPARE(first_item("SELECT NULL")->as<ast::Literal>()->kind, ast::Literal::Kind::Null);
        QVERIFY(first_item("SELECT a[1]")->as<ast::Subscript>()->lower);
        QVERIFY(first_item("SELECT current_date")->as<ast::Call>()->arguments.empty());
        QCOMPARE(first_item("SELECT f() OVER w")->as<ast::Call>()->over->base, "w");
        const ast::Frame frame =
            *first_item("SELECT f() OVER (ROWS BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING)")
                 ->as<ast::Call>()
                 ->over->frame;
        QCOMPARE(frame.unit, ast::Frame::Unit::Rows);
        QCOMPARE(frame.start.kind, ast::FrameBound::Kind::Preceding);
        QCOMPARE(frame.end.kind, ast::FrameBound::Kind::UnboundedFollowing);
        QVERIFY(
            std::get<ast::Select>(parse_as<ast::SelectStatement>("SELECT DISTINCT 1").query->body).distinct);
    }

    void reads_inserted_constants_as_the_grammar_does() {
        const std::string rows =
            "VALUES (1), (-2.50), (007), (-0), (1e3), ('it''s'), ('a'\n'b'), (E'\\n'), (NULL), (TRUE)";
        const auto quick =
            std::get<ast::Values>(parse_as<ast::Insert>("INSERT INTO t " + rows).source->body).rows;
        const auto full =
            std::get<ast::Values>(parse_as<ast::SelectStatement>("              " + rows).query->body).rows;
        QCOMPARE(quick.size(), full.size());
        for (std::size_t i = 0; i < full.size(); ++i) {
            QCOMPARE(quick[i][0]->as<ast::Literal>()->kind, full[i][0]->as<ast::Literal>()->kind);
            QCOMPARE(quick[i][0]->as<ast::Literal>()->text, full[i][0]->as<ast::Literal>()->text);
            QCOMPARE(quick[i][0]->position, full[i][0]->position);
        }
    }

    void bounds_depth() {
        const std::vector<std::pair<std::string, std::string>> shapes{{"", "+1"},
                                                                      {"", "::int"},
                                                                      {"(", ")"},
                                                                      {"f(", ")"},
                                                                      {"NOT ", ""},
                                                                      {"+-", ""},
                                                                      {"(SELECT ", ")"},
                                                                      {"", " UNION SELECT 1"},
                                                                      {"", " IS NULL"},
                                                                      {"", "+t.or"},
                                                                      {"CASE WHEN a THEN ", " END"},
                                                                      {"", " BETWEEN 1 AND 2 IS NULL"}};
        for (const auto& [before, after] : shapes) {
            const auto nested = [&](std::size_t depth) {
                return "SELECT " + repeated(before, depth) + "a" + repeated(after, depth);
            };
            QVERIFY(parse_outcome(nested(20'000)).startsWith("54001"));
            QCOMPARE(parse_outcome(nested(kMaxNestingDepth / 2 - 5)), "ok");
            QVERIFY(!parse_outcome(nested(kMaxNestingDepth - 5)).startsWith("42601"));
        }
    }

    void accepts_long_flat_statements() {
        QCOMPARE(parse_outcome("SELECT a IN (0" + repeated(", -1", 100'000) + ")"), "ok");
        QCOMPARE(parse_outcome("SELECT a = 0" + repeated(" OR a = 1", 5'000)), "ok");
        const auto insert =
            parse_as<ast::Insert>("INSERT INTO t VALUES (0)" + repeated(", (1), (1 + 1)", 20'000));
        QVERIFY(std::get<ast::Values>(insert.source->body).rows.at(40'000)[0]->as<ast::Operator>());
    }
};

TIDELINE_SUITE(ParserTest);

}  // namespace tideline::sql

#include "parser_test.moc"
