// What the public header says of SQL text, without an engine.
#include "support/suites.h"
#include "tideline/tideline.h"

namespace tideline {

class SqlTextTest : public QObject {
    Q_OBJECT

private slots:
    void names_are_quoted_only_where_they_need_it() {
        QCOMPARE(api::quote_identifier("bids_2"), "bids_2");
        for (const std::string name : {"order", "Bids", "2b", "a b", "if", ""})
            QCOMPARE(api::quote_identifier(name), '"' + name + '"');
    }

    void finds_the_query_in_a_statement() {
        QCOMPARE(api::query_of("TAIL TO a.\"b c\" WITH (PROGRESS) AS OF 3"), "SELECT * FROM a.\"b c\"");
        QCOMPARE(api::query_of("SUBSCRIBE (SELECT (1), ')' -- x\n) UP TO 9"), "SELECT (1), ')'");
        QCOMPARE(api::query_of("SELECT 1 AS of, 2 AS of FROM t AS OF (3)"), "SELECT 1 AS of, 2 AS of FROM t");
        QCOMPARE(api::query_of("SELECT * FROM t AS of WHERE x > 1"), "SELECT * FROM t AS of WHERE x > 1");
        QCOMPARE(api::query_of("DELETE FROM t RETURNING *"), "");
    }
};

TIDELINE_SUITE(SqlTextTest);

}  // namespace tideline

#include "sql_text_test.moc"
