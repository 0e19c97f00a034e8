#include "connectors/framing/csv_tokenizer.h"
#include "connectors/scratch_file.h"
#include "support/suites.h"

namespace tideline::connectors {

class CsvSourceTest : public QObject {
    Q_OBJECT

    FakeFeed read(std::string_view bytes, const std::string& options = "",
                  std::string_view columns = "") const {
        return file_.read(bytes, options + " FORMAT CSV WITH HEADER", columns);
    }
    QString refusal(std::string_view bytes, const std::string& options = "",
                    std::string_view columns = "") const {
        return file_.refusal(bytes, options + " FORMAT CSV WITH HEADER", columns);
    }

    ScratchFile file_;

private slots:
    void tokenizes_a_byte_at_a_time() {
        CsvTokenizer tokenizer(',');
        std::string seen;
        for (const char& byte : std::string_view("a,\"b\"\"\r\n,\"\r\nc,\rd,\"\"\n")) {
            tokenizer.append({&byte, 1}, false);
            while (const CsvRecord* record = tokenizer.next())
                seen +=
                    fmt::format("{}[{}][{}]", record->line, record->fields[0].text, record->fields[1].text);
        }
        QCOMPARE(seen, "1[a][b\"\r\n,]3[c][]4[d][]");
    }

    void infers_types_without_changing_values() {
        const std::map<std::string, TypeId> cases{{"1\n-2", TypeId::BigInt},
                                                  {"1\n2.50", TypeId::Numeric},
                                                  {"9223372036854775808", TypeId::Numeric},
                                                  {"1\n1.5e3", TypeId::Double},
                                                  {"1e-3\n9007199254740993", TypeId::Numeric},
                                                  {"true\nFALSE", TypeId::Boolean},
                                                  {"2024-02-29", TypeId::Date},
                                                  {"2024-02-29 10:30:00.5", TypeId::Timestamp},
                                                  {"2024-02-29T10:30Z", TypeId::TimestampTz},
                                                  {"1\n007", TypeId::Text},
                                                  {"1\n0E8", TypeId::Text},
                                                  {"1\nNA", TypeId::Text},
                                                  {"2023-02-29", TypeId::Text},
                                                  {"NO", TypeId::Text},
                                                  {"555 123 456", TypeId::Text},
                                                  {"+49", TypeId::Text},
                                                  {"192.168.100.200", TypeId::Text},
                                                  {"01/02/2024", TypeId::Text}};
        for (const auto& [values, type] : cases) {
            const FakeFeed feed = read("a\n" + values);
            QCOMPARE(feed.prepared.relations[0].columns[0].type.name(), Type(type).name());
            QCOMPARE(feed.error(), "");
        }
    }

    void reads_files_as_people_save_them() {
        const std::u16string_view wide = u"\uFEFFid,name\n1,café\n2,\n";
        for (const std::string_view bytes : std::initializer_list<std::string_view>{
                 "\xEF\xBB\xBFid,name\r\n1,café\r\n2,",
                 "id;name\r1;caf\xE9\r2;\r",
                 "id\tname\n\n1\tcafé\n\t\n2\t\n",
                 "Report\n\nID,Name\n1,café\n2,\n",
                 "id, name\n1, café\n 2 , \n",
                 "sep=;\nid;name\n1;café\n2;\n",
                 {reinterpret_cast<const char*>(wide.data()), wide.size() * 2}}) {
            const FakeFeed feed = read(bytes);
            QCOMPARE(feed.prepared.relations[0].columns,
                     (Schema{{"id", TypeId::BigInt}, {"name", TypeId::Text}}));
            QCOMPARE(feed.rows(), QStringList({"1|café", "2|NULL"}));
            const FakeFeed again(feed.prepared.definition);
            QCOMPARE(again.rows(), feed.rows());
            QCOMPARE(again.prepared.definition, feed.prepared.definition);
        }
    }

    void names_repeated_and_empty_columns() {
        QCOMPARE(read("a,,a\n").prepared.relations[0].columns,
                 (Schema{{"a", TypeId::Text}, {"column2", TypeId::Text}, {"a_2", TypeId::Text}}));
    }

    void refuses_with_the_remedy() {
        QVERIFY(refusal("a\n", "WITH (tial = true)").contains("\"tail\""));
        QVERIFY(refusal("a,b;c\n1,2;3\n").contains("DELIMITED BY"));
        QVERIFY(refusal("Sales, 2024\na,b,c\n1,2,3\n").contains("skip_lines = 1"));
        QVERIFY(refusal("a,b\n", "", "(b, a)").contains("by position"));
        QVERIFY(refusal("a\n\"" + std::string(kMaxRecordBytes, 'x')).contains("line 2 is longer"));
        QVERIFY_THROWS_EXCEPTION(Error,
                                 FakeFeed("CREATE SOURCE s FROM FILE '" + QDir::tempPath().toStdString() +
                                          "' FORMAT CSV WITH HEADER"));
    }

    void reports_bad_records_by_line() {
        const std::string_view bytes = "a,b\n\"x\ny\",1\nx,oops\nx\nz,2\n";
        const FakeFeed failing = read(bytes, "", "(a, b int)");
        QVERIFY(failing.error().contains("data\", line 4: column \"b\""));
        QVERIFY(failing.remark.startsWith("could not decode 2 records: line 4"));
        QCOMPARE(failing.status, SourceStatus::Failed);
        const FakeFeed skipping = read(bytes, "WITH (on_error = 'skip')", "(a, b int)");
        QCOMPARE(skipping.error(), "");
        QCOMPARE(skipping.rows(), QStringList({"x\ny|1", "z|2"}));
        QVERIFY(skipping.remark.startsWith("skipped 2 records: line 4"));
        QCOMPARE(skipping.status, SourceStatus::Ended);
    }

    void reads_local_spellings_that_the_file_settles() {
        const std::map<std::string, QStringList> cases{
            {"1,5\n1.234,5\n1.000\n−2", {"1.5", "1234.5", "1000", "-2"}},
            {"1,234.5\n1,000\n1'000\n.5", {"1234.5", "1000", "1000", "0.5"}},
            {"1 234,5\n7", {"1234.5", "7"}},
            {"03/04/2024\n13/4/2024", {"2024-04-03", "2024-04-13"}},
            {"03/04/2024 1:05 PM\n4/13/2024 12:00:01 am", {"2024-03-04 13:05:00", "2024-04-13 00:00:01"}},
            {"03.04.2024\n2024/4/5\n6 Apr 2024\nApril 7, 2024",
             {"2024-04-03", "2024-04-05", "2024-04-06", "2024-04-07"}},
            {"Yes\nno", {"t", "f"}}};
        for (const auto& [values, expected] : cases) {
            const FakeFeed feed = file_.read("a\n" + values, "FORMAT CSV WITH HEADER DELIMITED BY ';'");
            QCOMPARE(feed.rows(), expected);
            QCOMPARE(FakeFeed(feed.prepared.definition).rows(), expected);
        }
        QCOMPARE(read("a;b\n1,5;1.234\n").rows(), QStringList({"1.5|1234"}));
        QCOMPARE(read("a\n1\nNA\n", "WITH (null_text = 'NA')").rows(), QStringList({"1", "NULL"}));
    }

    void says_when_a_row_of_units_makes_a_column_text() {
        const std::string file = "item,mass\n,kg\nbolt,1.5\nnut,2\n";
        QCOMPARE(read(file).columns(), "item text, mass text");
        QCONTAINS(read(file).notices(),
                  "rather than numeric, because line 2 has 'kg'; if that line gives units");
        QCOMPARE(read(file, "WITH (header_rows = 2)").rows(), QStringList({"bolt|1.5", "nut|2"}));
        QCOMPARE(read(file, "WITH (header_rows = 2)").columns(), "item text, mass numeric");
    }

    void finds_bad_bytes_wherever_they_lie() {
        for (std::size_t padding = 0; padding < 20; ++padding) {
            for (const char bad : {'\0', '\xC3'}) {
                const std::string file = "a\nécu\n" + std::string(padding, 'x') + bad + "\nplain and long\n";
                const FakeFeed feed = read(file, "WITH (encoding = 'utf-8', on_error = 'skip')");
                QCOMPARE(feed.rows(), QStringList({"écu", "plain and long"}));
            }
        }
    }

    void checks_values_that_only_look_like_earlier_ones() {
        const FakeFeed feed = read(
            "a,b,c,d\n1,2024-02-28,2024-01-01 10:00:00,1.5\n"
            "02,2023-02-29,2024-01-01 25:00:00,1.\n");
        QCOMPARE(feed.columns(), "a text, b text, c text, d text");
    }

    void names_the_option_where_a_spelling_is_ambiguous() {
        const FakeFeed feed = read("a;b;c\n03/04/2024;1,234;1.234\n");
        QCOMPARE(feed.columns(), "a text, b text, c text");
        QCONTAINS(feed.notices(), "'03/04/2024' on line 2 can be read in two ways; the option date_order");
        QCONTAINS(feed.notices(), "'1,234' on line 2 can be read in two ways; the option decimal_mark");
        QCONTAINS(read("a\n03/04/2024\n", "", "(a date)").error(), "date_order");
        QCONTAINS(read("a\n03/04/24\n", "", "(a date)").error(), "four-digit year");
        QCONTAINS(read("a\n\"1,234\"\n", "", "(a int)").error(), "decimal_mark");
        QCOMPARE(read("a;b\n03/04/2024;1,234\n", "WITH (date_order = 'dmy', decimal_mark = ',')").rows(),
                 QStringList({"2024-04-03|1.234"}));
    }
};

TIDELINE_SUITE(CsvSourceTest);

}  // namespace tideline::connectors

#include "csv_source_test.moc"
