// Files in the formats other than CSV, gzip, zstd, INCLUDE, and the envelopes that change rows.
#include <zlib.h>
#include <zstd.h>

#include "connectors/record.h"
#include "connectors/records/file_name.h"
#include "connectors/scratch_file.h"
#include "support/suites.h"

namespace tideline::connectors {

class FileFormatsTest : public QObject {
    Q_OBJECT

    static std::string packed(std::string_view bytes) {
        const ScratchFile file;
        gzFile out = gzopen(file.path().c_str(), "wb");
        gzwrite(out, bytes.data(), bytes.size());
        gzclose(out);
        std::ifstream in(file.path(), std::ios::binary);
        return {std::istreambuf_iterator<char>(in), {}};
    }

    static std::string zstd_frame(std::string_view bytes) {
        std::string frame(ZSTD_compressBound(bytes.size()), 0);
        frame.resize(ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1));
        return frame;
    }

    ScratchFile file_;

private slots:
    void reads_json_however_it_is_laid_out() {
        const auto json = [](std::string text) {
            std::ranges::replace(text, '`', '"');
            return text;
        };
        for (const std::string& bytes :
             {json("{`userId`: 1, `a`: `]\\``}\n\n{`userId`: 2}"),
              json("\xEF\xBB\xBF{`userId`: 1, `a`: `]\\``}\r{`userId`: 2, `a`: null}\r\n"),
              json("[{`userId`:1,`a`:`]\\``},{`userId`:2}]"),
              json("\n[\n  {\n    `userId`: 1,\n    `a`: `]\\``\n  },\n  {`userId`: 2}\n]\n"),
              json("{\n  `userId`: 1,\n  `a`: `]\\``\n}\n{\n  `userId`: 2\n}\n"),
              packed(json("[{`userId`:1,")) + packed(json("`a`:`]\\``},{`userId`:2}]"))}) {
            FakeFeed feed = file_.read(bytes, "FORMAT JSON");
            QCOMPARE(feed.columns(), "userid bigint, a text");
            QCOMPARE(feed.rows(), QStringList({"1|]\"", "2|NULL"}));
            QCOMPARE(FakeFeed(feed.prepared.definition).rows(), feed.rows());
            feed.restart();
            QCOMPARE(feed.rows().size(), 2);
        }
    }

    void infers_json_types_without_changing_values() {
        const FakeFeed feed = file_.read(
            R"({"n": 1, "big": 1, "code": "12", "at": "2001/01/02 03:04", "mixed": 1, "tree": [1], "ok": true, "a": 1})"
            "\n"
            R"({"n": 0.10, "big": 9223372036854775808, "mixed": "1", "A": 2})",
            "FORMAT JSON");
        QCOMPARE(feed.columns(),
                 "n numeric, big numeric, code text, at timestamp, mixed jsonb, tree jsonb, ok boolean, a "
                 "bigint, A bigint");
        QCOMPARE(feed.rows(), QStringList({"1|1|12|2001-01-02 03:04:00|1|[1]|t|1|NULL",
                                           "0.10|9223372036854775808|NULL|NULL|\"1\"|NULL|NULL|NULL|2"}));
    }

    void reads_json_into_declared_columns_or_whole() {
        const std::string_view line = R"({"id": 2.0, "tags": ["a", null], "price": "1.5", "more": {"x": 1}})";
        QCOMPARE(file_.read(line, "FORMAT JSON", "(price numeric, id int, tags text[], more text)").rows(),
                 QStringList({R"(1.5|2|{a,NULL}|{"x": 1})"}));
        QCONTAINS(file_.read(line, "FORMAT JSON", "(di int)").notices(),
                  "no record so far has the key \"di\"");
        QCONTAINS(file_.read(line, "FORMAT JSON", "(id date)").error(),
                  "line 1: column \"id\": a JSON number cannot be read as date");
        QCOMPARE(file_.read(R"({"a": 1})", "WITH (unpack = false) FORMAT JSON").rows(),
                 QStringList({R"({"a": 1})"}));
        QCOMPARE(file_.read("[1, 2]\n[3]\n", "FORMAT JSON").rows(), QStringList({"[1, 2]", "[3]"}));
        QCOMPARE(file_.read("[1, \"a,\"]", "FORMAT JSON").rows(), QStringList({"1", "\"a,\""}));
    }

    void names_the_place_of_bad_json() {
        const std::map<std::string, QString> causes{
            {"{\"a\": 1}\n{\"a\": }\n", "line 2: invalid JSON"},
            {"{\"a\": 1}\n7\n", "line 2: expected an object"},
            {"[{\"a\": 1},\n{\"a\": x}]", "line 2, element 2: invalid JSON"},
            {"{\"a\": 1}\n" + std::string(100'000, '['), "line 2: "}};
        for (const auto& [bytes, cause] : causes) QCONTAINS(file_.read(bytes, "FORMAT JSON").error(), cause);
        QCONTAINS(file_.refusal("[{\"a\": 1},\n{\"a\": 2}", "FORMAT JSON"),
                  "line 2: the array is never closed");
        QCONTAINS(file_.refusal("[{\"a\": 1}\n{\"a\": 2}]", "FORMAT JSON"), "line 2: expected \",\"");
        QCONTAINS(file_.refusal("", "FORMAT JSON"), "Declare them");
    }

    void follows_an_array_that_is_still_being_written() {
        FakeFeed feed = file_.read(R"([{"a": 1}, {"a": 2)", "WITH (tail = true) FORMAT JSON");
        file_.append("3}]");
        feed.advance(50);
        QCOMPARE(feed.rows(), QStringList({"1", "23"}));
    }

    void reads_text_bytes_and_patterns() {
        QCOMPARE(file_
                     .read("caf\xE9\r\n\r\nb",
                           "WITH (encoding = 'windows-1252') FORMAT TEXT INCLUDE LINE NUMBER, OFFSET AS o")
                     .rows(),
                 QStringList({"café|1|0", "|2|1", "b|3|2"}));
        QCONTAINS(file_.refusal("caf\xE9\n", "FORMAT TEXT"), "the option encoding");
        QCOMPARE(file_.read({"\0\xFF\r\n", 4}, "FORMAT BYTES").rows(), QStringList({"\\x00ff0d"}));
        QCONTAINS(file_.read({"abcd\n\0\n", 7}, "FORMAT TEXT").error(), "line 2: byte 1 is a NUL");

        const std::string pattern = R"(FORMAT REGEX '(?<Verb>\w+) (?P<code>\d+)( late)?')";
        const FakeFeed log =
            file_.read("GET 200\n\nPUT 500 late\nnoise\n", "WITH (on_error = 'skip') " + pattern);
        QCOMPARE(log.columns(), "verb text, code text, column3 text");
        QCOMPARE(log.rows(), QStringList({"GET|200|NULL", "PUT|500| late"}));
        QCOMPARE(log.remark, "skipped 1 record: line 4: it does not match the pattern");
        QCOMPARE(file_.read("GET 007", pattern, "(a, b int, c)").rows(), QStringList({"GET|7|NULL"}));
    }

    void refuses_what_does_not_go_together() {
        const std::map<std::string, QString> causes{
            {"", "needs a format"},
            {"FORMAT REGEX '('", "invalid regular expression"},
            {"FORMAT REGEX 'a'", "no group"},
            {"FORMAT TEXT INCLUDE PARTITION", "not supported"},
            {"FORMAT TEXT INCLUDE OFFSET AS text", "more than once"},
            {"KEY FORMAT TEXT VALUE FORMAT TEXT", "not supported"},
            {"FORMAT TEXT ENVELOPE UPSERT", "(KEY (id))"},
            {"FORMAT TEXT ENVELOPE UPSERT (KEY (id))", "does not exist"},
            {"WITH (trim = true) FORMAT TEXT", "unknown option"},
            {"WITH (comment = '') FORMAT TEXT", "the start of a line"},
            {"WITH (escape = '/') FORMAT CSV WITH HEADER", "must be"},
            {"WITH (json_member = 'a', json_layout = 'lines') FORMAT JSON", "beside json_member"},
            {"FORMAT AVRO", "not an object container"},
            {"COMPRESSION ZSTD FORMAT TEXT", "zstd data is damaged"},
            {"COMPRESSION GZIP FORMAT TEXT", "gzip data is damaged"}};
        for (const auto& [clauses, cause] : causes) QCONTAINS(file_.refusal("plain\n", clauses), cause);
    }

    void follows_gzip_and_stops_at_damage() {
        const std::string member = packed("b\n");
        FakeFeed feed = file_.read(packed("a\n") + member.substr(0, 5), "WITH (tail = true) FORMAT TEXT");
        QCONTAINS(feed.prepared.definition.c_str(), "COMPRESSION GZIP");
        file_.append(member.substr(5));
        feed.advance(50);
        QCOMPARE(feed.rows(), QStringList({"a", "b"}));
        file_.append("trailing rubbish");
        feed.advance(50);
        QCONTAINS(feed.error(), "gzip data is damaged near byte");
        QCONTAINS(file_.read(member.substr(0, member.size() - 3), "FORMAT BYTES").error(), "cut short");
    }

    void follows_zstd() {
        const std::string frame = zstd_frame("b\n");
        FakeFeed feed = file_.read(zstd_frame("a\n") + frame.substr(0, 6), "WITH (tail = true) FORMAT TEXT");
        QCONTAINS(feed.prepared.definition.c_str(), "COMPRESSION ZSTD");
        file_.append(frame.substr(6));
        feed.advance(50);
        QCOMPARE(feed.rows(), QStringList({"a", "b"}));
        QCOMPARE(file_.read(zstd_frame(std::string(1 << 20, 'x')), "FORMAT TEXT").rows().front().size(),
                 1 << 20);
        QCONTAINS(file_.read(frame.substr(0, frame.size() - 1), "FORMAT BYTES").error(), "cut short");
    }

    void knows_a_format_by_a_glob() {
        const auto by_glob = [](const char* glob) { return format_by_name(sql::ast::S3Connector{glob}); };
        QCOMPARE(by_glob("2024/**.tsv.zst")->delimiter, '\t');
        QCOMPARE(by_glob("*.{json,json.gz}")->kind, sql::ast::Format::Kind::Json);
        for (const char* silent : {"**", "*.{csv,json}", "a.csv/*", "*.gz", "*.csv*"})
            QVERIFY(!by_glob(silent));
    }

    void finds_the_array_in_a_document() {
        for (const char* bytes :
             {R"({"count": 2, "data": [{"a": 1}, {"a": 2}], "errors": []})",
              R"({"towns": [{"a": 1}, {"a": 2}]})", R"({"took": 5, "hits": {"hits": [{"a": 1}, {"a": 2}]}})",
              "{\n \"meta\": {\"s\": \"\\\"{\"},\n \"d\\u0061ta\" : [\n{\"a\": 1},\n{\"a\": 2}\n]\n}\n"}) {
            const FakeFeed feed = file_.read(bytes, "FORMAT JSON");
            QCOMPARE(feed.rows(), QStringList({"1", "2"}));
            QCOMPARE(FakeFeed(feed.prepared.definition).rows(), feed.rows());
        }
        const std::string page = R"({"data": [{"a": 1}]})";
        QCOMPARE(file_.read(page + "\n" + page, "FORMAT JSON").columns(), "data jsonb");
        QCOMPARE(file_.read(page + page, "WITH (json_member = 'data') FORMAT JSON").rows(),
                 QStringList({"1", "1"}));
        QCOMPARE(file_.read(page, "WITH (json_layout = 'values') FORMAT JSON").columns(), "data jsonb");
        QCOMPARE(file_.read(R"({"id": 1, "items": [{"a": 1}]})", "FORMAT JSON").columns(),
                 "id bigint, items jsonb");
        QCONTAINS(file_.refusal(R"({"name": "Ann", "pets": [{"a": 1}]})", "FORMAT JSON"),
                  "json_member = 'pets'");
        QCONTAINS(file_.refusal(page.substr(0, page.size() - 1), "FORMAT JSON"),
                  "the document is never closed");
    }

    void stops_at_a_bomb() {
        const auto thousands_of = [](const std::string& member) {
            std::string all;
            for (int i = 0; i < 5000; ++i) all += member;
            return all;
        };
        QCONTAINS(file_.read(thousands_of(packed(std::string(1 << 20, 'x'))), "FORMAT BYTES").error(),
                  "line 1 is longer than 16 MiB");
        QCONTAINS(file_.refusal(thousands_of(packed(std::string(1 << 20, '\n'))), "FORMAT TEXT"),
                  "max_expansion");
        QCONTAINS(file_.refusal(thousands_of(zstd_frame(std::string(1 << 20, ' ') + '\n')), "FORMAT TEXT"),
                  "max_expansion");
    }

    void upserts_by_named_columns() {
        FakeFeed feed = file_.read("id,n\n1,1\n2,2\n1,3\n",
                                   "WITH (tail = true) FORMAT CSV WITH HEADER ENVELOPE UPSERT (KEY (id))");
        QCOMPARE(feed.rows(), QStringList({"1|3", "2|2"}));
        file_.append("2,4\n");
        feed.restart();
        QCOMPARE(feed.table(), QStringList({"1|3", "2|4"}));
    }

    void applies_debezium_changes() {
        const std::string changes = R"({"before": null, "after": {"id": 1, "n": 1}, "op": "c"})"
                                    "\n"
                                    R"({"before": {"id": 1, "n": 1}, "after": {"id": 2, "n": 2}, "op": "u"})"
                                    "\n";
        const std::string deletion = R"({"payload": {"before": {"id": 2, "n": 2}, "after": null, "op": "d"}})"
                                     "\n";
        for (const std::string key : {"", " (KEY (id))"}) {
            FakeFeed feed = file_.read(changes, "WITH (tail = true) FORMAT JSON ENVELOPE DEBEZIUM" + key);
            QCOMPARE(feed.table(), QStringList({"2|2"}));
            file_.append(deletion + deletion);
            feed.restart();
            QVERIFY(feed.table().empty());
            QCOMPARE(feed.error().contains("line 4: there is no row (2, 2)"), key.empty());
        }
        QCONTAINS(file_.read(R"({"after": {"id": 1}, "op": "u"})", "FORMAT JSON ENVELOPE DEBEZIUM").error(),
                  "does not say which row");
    }
};

TIDELINE_SUITE(FileFormatsTest);

}  // namespace tideline::connectors

#include "file_formats_test.moc"
