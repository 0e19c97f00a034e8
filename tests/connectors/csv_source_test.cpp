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

    void tokenizes_escapes_and_comments_a_byte_at_a_time() {
        CsvTokenizer tokenizer(',', true, "//");
        std::string seen;
        for (const char& byte : std::string_view("//\"\r\n/a\\\r\nb,\"\\\"\"\r\n//\nc\\\\,\\N\n")) {
            tokenizer.append({&byte, 1}, false);
            while (const CsvRecord* record = tokenizer.next())
                seen +=
                    fmt::format("{}[{}][{}]", record->line, record->fields[0].text, record->fields[1].text);
        }
        QCOMPARE(seen, "2[/a\r\nb][\"]5[c\\][]");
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
                 "id;name\r1;café\r2;\r",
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

    void reads_the_encoding_that_is_named_and_guesses_none() {
        const std::vector<std::array<std::string_view, 3>> cases{
            {"windows-1252", "caf\xE9 \x80", "café €"},
            {"Windows-1251", "\xCA\xE0\xE7\xE0\xED\xFC", "Казань"},
            {"shift_jis", "\x8E\x44\x96\x79\\~\x95\x5C", "札幌\\~表"},
            {"windows-1255", "\xE0", "א"}};
        for (const auto& [encoding, bytes, text] : cases) {
            const std::string file = fmt::format("town\nplain\n{}", bytes);
            QCONTAINS(refusal(file, "WITH (on_error = 'skip')"), "line 3 is not UTF-8; the option encoding");
            const FakeFeed feed = read(file, fmt::format("WITH (encoding = '{}')", encoding));
            QCOMPARE(feed.rows(), QStringList({"plain", QString::fromUtf8(text.data(), text.size())}));
        }
        QCONTAINS(refusal("a\n" + std::string(1 << 20, '\n') + "\xE9\n"), "line 1048578 is not UTF-8");
        QCONTAINS(refusal({"a\0\n\0b\0", 6}), "the option encoding");
        QCOMPARE(read("\xEF\xBB\xBFtown\né\n", "WITH (encoding = 'latin1')").rows(), QStringList{"é"});
        QCOMPARE(read({"\xFF\xFE\0\0a\0\0\0\n\0\0\0\xE9\0\0\0", 16}).rows(), QStringList{"é"});
        QCOMPARE(read({"a\0\n\0\0\xDC\n\0b\0", 10}, "WITH (encoding = 'utf-16le', on_error = 'skip')").rows(),
                 QStringList{"b"});
        for (const char* name : {"", "klingon", "latin1//IGNORE"})
            QCONTAINS(refusal("a\n", fmt::format("WITH (encoding = '{}')", name)), "an encoding's name");
    }

    void takes_lines_for_a_title_only_on_evidence() {
        const std::map<std::string, QStringList> cases{
            {"colours\nred\nblue;green\npink;grey\n", {"red", "blue;green", "pink;grey"}},
            {"colours\nblue|green\n", {"blue|green"}},
            {"id,,\n1,,\n2,x,5\n3,y,6\n", {"1|NULL|NULL", "2|x|5", "3|y|6"}},
            {"Sales\nname;n\nAnn;1\n", {"Ann|1"}},
            {"Sales,,\n,,\nname,town,county\nAnn,Ely,x\n", {"Ann|Ely|x"}},
            {"Sales\n\nname,2023,2024\nAnn,1,2\n", {"Ann|1|2"}},
            {"# by a logger, today\nname,n\nAnn,1\n", {"Ann|1"}},
            {"#,name\n1,Ann\n2,Bob\n", {"1|Ann", "2|Bob"}}};
        for (const auto& [bytes, rows] : cases) QCOMPARE(read(bytes).rows(), rows);
        for (const char* bytes :
             {"name\nStone, A\nBrook, B\n", "price\n1,5\n2,5\n3,5\n", "tags\na;b\nc;d\ne;f\n",
              "name\n\nStone, A\n\nBrook, B\n\n", "name,,\nAnn,,\nBob,x,y\n"})
            QCONTAINS(refusal(bytes), "the header could be line 1 or");
        QCOMPARE(read("tags\na;b\nc;d\n", "WITH (skip_lines = 0)").rows(), QStringList({"a;b", "c;d"}));
    }

    void holds_later_files_to_the_first_header() {
        const FakeFeed first = read("a,b\n1,2\n", "WITH (tail = true)");
        file_.write("3,4\n5,6\n");
        QCONTAINS(refusal_of(first.prepared.definition), R"(has "3" in place of "a")");
    }

    void does_not_cut_a_later_time_to_an_inferred_type() {
        FakeFeed feed = read("d,t\n2024-01-01,2024-01-01 10:00\n", "WITH (tail = true, on_error = 'skip')");
        file_.append(
            "2024-01-02 10:30:00,\n,2024-01-02 10:00+02:00\n2024-01-03 00:00,2024-01-03T10:00:00.5Z\n");
        feed.advance(50);
        QCOMPARE(feed.rows(),
                 QStringList({"2024-01-01|2024-01-01 10:00:00", "2024-01-03|2024-01-03 10:00:00.5"}));
        QCONTAINS(feed.remark, "line 3: column \"d\": \"2024-01-02 10:30:00\" is more than a date");
        QCOMPARE(read("d\n2024-01-02 10:30:00\n", "", "(d date)").rows(), QStringList{"2024-01-02"});
    }

    void asks_before_one_column_settles_the_numbers_of_another() {
        for (const char* bytes :
             {"a;b\n3,4;1.250\n", "a;b\n1.5;1,250\n", "a\tb\n3,4\t1,250\n", "a,b\n\"3,4\",\"1,250\"\n"})
            QCONTAINS(refusal(bytes), "on line 2 can be read in two ways; the option decimal_mark");
        const std::map<std::string, QString> cases{{"a;b\n1.000,5;1.250\n", "1000.5|1250"},
                                                   {"a;b\n1,5;1,250\n", "1.5|1.250"},
                                                   {"a;b\n1.5;1.250\n", "1.5|1.250"},
                                                   {"a,b\n1.5,\"1,250\"\n", "1.5|1250"}};
        for (const auto& [bytes, row] : cases) QCOMPARE(read(bytes).rows(), QStringList{row});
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
