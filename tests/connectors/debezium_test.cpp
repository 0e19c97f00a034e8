// ENVELOPE DEBEZIUM over JSON, as Kafka Connect's converter writes it, with its schema and without.
#include "connectors/scratch_file.h"
#include "support/suites.h"

namespace tideline::connectors {

class DebeziumTest : public QObject {
    Q_OBJECT

    /// Backquotes stand for double quotes.
    static std::string line(std::string text) {
        std::ranges::replace(text, '`', '"');
        return text + "\n";
    }
    static std::string change(std::string_view operation, std::string_view before, std::string_view after) {
        return fmt::format("{{`op`:`{}`,`before`:{},`after`:{},`source`:{{`lsn`:1}}}}", operation, before,
                           after);
    }
    /// Of a table with the columns `id` and `v`, where `v` has that schema.
    static std::string wrapped(std::string_view schema, std::string_view payload) {
        return line(fmt::format(
            "{{`schema`:{{`type`:`struct`,`fields`:[{{`field`:`before`,{0}}},{{`field`:`after`,{0}}}]}},`"
            "payload`:{1}}}",
            fmt::format("`type`:`struct`,`fields`:[{{`field`:`id`,`type`:`int32`}},{{`field`:`v`,{}}}]",
                        schema),
            payload));
    }
    static std::string row(int id, std::string_view value) {
        return fmt::format("{{`id`:{},`v`:{}}}", id, value);
    }
    static std::string logical(std::string_view base, std::string_view name) {
        return fmt::format("`type`:`{}`,`name`:`io.debezium.{}`", base, name);
    }
    static std::string decimal(int scale) {
        return fmt::format(
            "`type`:`bytes`,`name`:`org.apache.kafka.connect.data.Decimal`,`parameters`:{{`scale`:`{}`}}",
            scale);
    }
    static std::string array(std::string_view items) {
        return fmt::format("`type`:`array`,`items`:{{{}}}", items);
    }

    FakeFeed read(std::string_view bytes, std::string_view columns = "",
                  std::string_view options = "") const {
        return file_.read(
            bytes, fmt::format("WITH (tail = true{}) FORMAT JSON ENVELOPE DEBEZIUM (KEY (id))", options),
            columns);
    }

    ScratchFile file_;

private slots:
    void reads_each_logical_type() {
        const std::string variable =
            logical("struct", "data.VariableScaleDecimal") +
            ",`fields`:[{`field`:`scale`,`type`:`int32`},{`field`:`value`,`type`:`bytes`}]";
        const std::string point = logical("struct", "data.geometry.Point") +
                                  ",`fields`:[{`field`:`x`,`type`:`double`},{`field`:`wkb`,`type`:`bytes`}]";
        const std::vector<std::array<std::string, 4>> cases{
            {decimal(2), "`9000`", "numeric", "-5700.60"},
            {decimal(-2), "`Bw==`", "numeric", "700"},
            {decimal(2), "12.50", "numeric", "12.50"},
            {variable, "{`scale`:3,`value`:`MDk=`}", "numeric", "12.345"},
            {logical("int32", "time.Date"), "-1", "date", "1969-12-31"},
            {logical("int32", "time.Date"), "-2147472692", "date", "infinity"},
            {logical("int32", "time.Time"), "3723004", "time without time zone", "01:02:03.004"},
            {logical("int64", "time.MicroTime"), "86400000000", "time without time zone", "24:00:00"},
            {logical("int64", "time.NanoTime"), "1999", "time without time zone", "00:00:00.000002"},
            {logical("int64", "time.Timestamp"), "-1", "timestamp without time zone",
             "1969-12-31 23:59:59.999"},
            {logical("int64", "time.MicroTimestamp"), "1529507596945104", "timestamp without time zone",
             "2018-06-20 15:13:16.945104"},
            {logical("int64", "time.MicroTimestamp"), "-9223372036832400000", "timestamp without time zone",
             "-infinity"},
            {logical("int64", "time.NanoTimestamp"), "1000000000", "timestamp without time zone",
             "1970-01-01 00:00:01"},
            {"`type`:`int64`,`name`:`org.apache.kafka.connect.data.Timestamp`", "1000",
             "timestamp without time zone", "1970-01-01 00:00:01"},
            {logical("string", "time.ZonedTimestamp"), "`2024-02-29T10:00:00.5+02:00`",
             "timestamp with time zone", "2024-02-29 08:00:00.5+00"},
            {logical("string", "time.ZonedTimestamp"), "`-infinity`", "timestamp with time zone",
             "-infinity"},
            {logical("string", "time.ZonedTimestamp"), "`-0043-03-15T12:00:00Z`", "timestamp with time zone",
             "0044-03-15 12:00:00+00 BC"},
            {logical("string", "time.ZonedTime"), "`01:30:00+02:00`", "time without time zone", "23:30:00"},
            {logical("string", "time.IsoDate"), "`+10000-09-15Z`", "date", "10000-09-15"},
            {logical("string", "time.IsoTime"), "`04:05:11.789Z`", "time without time zone", "04:05:11.789"},
            {logical("string", "time.IsoTimestamp"), "`2019-07-09T02:28:57Z`", "timestamp without time zone",
             "2019-07-09 02:28:57"},
            {logical("int64", "time.MicroDuration"), "-90061000000", "interval", "-25:01:01"},
            {logical("string", "time.Interval"), "`P1Y2M-3DT4H5M6.78S`", "interval",
             "1 year 2 mons -3 days +04:05:06.78"},
            {logical("struct", "time.StructuredZonedTimestamp"),
             "{`year`:2024,`month`:1,`day`:1,`hour`:1,`minute`:0,`second`:0,`nanos`:5000,`offsetSeconds`:"
             "7200}",
             "timestamp with time zone", "2023-12-31 23:00:00.000005+00"},
            {logical("struct", "time.StructuredDate"), "{`specialValue`:`POSITIVE_INFINITY`}", "date",
             "infinity"},
            {logical("struct", "time.StructuredDuration"), "{`years`:1,`days`:2,`seconds`:3}", "interval",
             "1 year 2 days 00:00:03"},
            {logical("int32", "time.Year"), "2024", "bigint", "2024"},
            {logical("string", "data.Json"), R"(`{\`a\`: [1]}`)", "jsonb", R"({"a": [1]})"},
            {logical("string", "data.Json"), "`null`", "jsonb", "null"},
            {logical("string", "data.Uuid"), "`00000000-0000-0000-0000-000000000007`", "uuid",
             "00000000-0000-0000-0000-000000000007"},
            {logical("string", "data.Enum"), "`2024-01-01`", "text", "2024-01-01"},
            {logical("bytes", "data.Bits") + ",`parameters`:{`length`:`12`}", "`BQI=`", "text",
             "001000000101"},
            {"`type`:`bytes`", "`AAH/`", "bytea", "\\x0001ff"},
            {"`type`:`double`", "`-Infinity`", "double precision", "-Infinity"},
            {array(decimal(1)), "[`Bw==`,null]", "numeric[]", "{0.7,NULL}"},
            {array(logical("int32", "time.Date")), "[1]", "date[]", "{1970-01-02}"},
            {array(logical("string", "data.Json")), "[`[1]`]", "jsonb", "[[1]]"},
            {"`type`:`map`,`keys`:{`type`:`string`},`values`:{`type`:`bytes`}", "{`k`:`AQ==`}", "jsonb",
             R"({"k": "\\x01"})"},
            {point, "{`x`:1.5,`wkb`:`AQ==`}", "jsonb", R"({"x": 1.5, "wkb": "\\x01"})"}};
        for (const auto& [schema, sent, type, shown] : cases) {
            const FakeFeed feed = read(wrapped(schema, change("c", "null", row(1, sent))) +
                                       wrapped(schema, change("r", "null", row(2, "null"))));
            QCOMPARE(feed.error(), "");
            QCOMPARE(feed.prepared.relations[0].columns[1].type.name(), type);
            QCOMPARE(feed.table(), QStringList({QString::fromStdString("1|" + shown), "2|NULL"}));
            QCOMPARE(FakeFeed(feed.prepared.definition).table(), feed.table());
        }
    }

    void reads_a_value_for_its_declared_column() {
        const std::string bits = logical("bytes", "data.Bits") + ",`parameters`:{`length`:`12`}";
        const std::vector<std::array<std::string, 4>> cases{
            {logical("int64", "time.NanoTimestamp"), "1001", "bigint", "1001"},
            {logical("string", "time.ZonedTimestamp"), "`2024-01-01T00:00:00Z`", "text",
             "2024-01-01T00:00:00Z"},
            {logical("int64", "time.MicroTime"), "-90000000000", "interval", "-25:00:00"},
            {logical("string", "data.Json"), "`[1,  2]`", "json", "[1,  2]"},
            {decimal(2), "`9000`", "text", "-5700.60"},
            {"`type`:`string`", "`9000`", "numeric", "9000"},
            {bits, "`BQI=`", "int", "517"},
            {bits, "`BQI=`", "bytea", "\\x0502"}};
        for (const auto& [schema, sent, type, shown] : cases) {
            QCOMPARE(
                read(wrapped(schema, change("c", "null", row(1, sent))), fmt::format("(id int, v {})", type))
                    .table(),
                QStringList{QString::fromStdString("1|" + shown)});
        }
        QCONTAINS(read(wrapped(decimal(2), change("c", "null", row(1, "`?`")))).error(),
                  "line 1: column \"v\": it is not base64");
    }

    void follows_a_schema_that_changes() {
        const FakeFeed feed = read(wrapped(decimal(1), change("c", "null", row(1, "`Bw==`"))) +
                                   wrapped(decimal(3), change("c", "null", row(2, "`Bw==`"))));
        QCOMPARE(feed.table(), QStringList({"1|0.7", "2|0.007"}));
    }

    void without_a_schema_names_the_option_that_decides() {
        const std::vector<std::array<std::string, 5>> cases{
            {"`9000`", "numeric(6, 2)", "decimal_handling_mode", "precise", "-5700.60"},
            {"`9000`", "numeric", "decimal_handling_mode", "string", "9000"},
            {"1000", "timestamp", "time_precision_mode", "adaptive", "1970-01-01 00:00:00.001"},
            {"1000", "timestamp(3)", "time_precision_mode", "adaptive", "1970-01-01 00:00:01"},
            {"1000", "time(0)", "time_precision_mode", "connect", "00:00:01"},
            {"[1000]", "time[]", "time_precision_mode", "nanoseconds", "{00:00:00.000001}"},
            {"`abcd`", "bytea", "binary_handling_mode", "bytes", "\\x69b71d"},
            {"`abcd`", "bytea", "binary_handling_mode", "hex", "\\xabcd"}};
        for (const auto& [sent, type, option, mode, shown] : cases) {
            const std::string bytes = line(change("c", "null", row(1, sent)));
            const std::string columns = fmt::format("(id int, v {})", type);
            QCONTAINS(read(bytes, columns).error(), option.c_str());
            QCOMPARE(read(bytes, columns, fmt::format(", {} = '{}'", option, mode)).table(),
                     QStringList{QString::fromStdString("1|" + shown)});
        }
        QCONTAINS(read(line(change("c", "null", row(1, "`9000`"))), "(id int, v numeric)",
                       ", decimal_handling_mode = 'precise'")
                      .error(),
                  "scale must be declared");
    }

    void without_a_schema_reads_what_has_one_meaning() {
        const std::vector<std::array<std::string, 3>> cases{
            {"19000", "date", "2022-01-08"},
            {"`12.50`", "numeric", "12.50"},
            {"{`scale`:3,`value`:`MDk=`}", "numeric", "12.345"},
            {"1000000", "interval", "00:00:01"},
            {"`AAH/`", "bytea", "\\x0001ff"},
            {"`[7]`", "jsonb", "[7]"}};
        for (const auto& [sent, type, shown] : cases) {
            QCOMPARE(
                read(line(change("c", "null", row(1, sent))), fmt::format("(id int, v {})", type)).table(),
                QStringList{QString::fromStdString("1|" + shown)});
        }
        QCOMPARE(read(line("{`after`:{`id`:1,`v`:`[7]`},`mz_timestamp`:5}"), "(id int, v jsonb)").table(),
                 QStringList{R"(1|"[7]")"});
    }

    void keeps_a_value_that_is_sent_as_unchanged() {
        const std::string text = "`__debezium_unavailable_value`";
        const std::string bytes = "`X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==`";
        std::string numbers;
        for (const char c : text.substr(1, text.size() - 2)) numbers += fmt::format(",{:d}", c);
        const std::vector<std::array<std::string, 3>> cases{
            {"`type`:`string`", "`long`", text},
            {"`type`:`bytes`", "`AAH/`", bytes},
            {logical("string", "data.Json"), "`[7]`", text},
            {logical("string", "data.Json"), "`{}`",
             R"(`{\`__debezium_unavailable_value\`:\`__debezium_unavailable_value\`}`)"},
            {array("`type`:`string`"), "[`a`]", "[" + text + "]"},
            {array("`type`:`bytes`"), "[`AAH/`]", "[" + bytes + "]"},
            {array("`type`:`int32`"), "[1]", "[" + numbers.substr(1) + "]"},
            {array(logical("string", "data.Uuid")), "[]", "[`b68a35a7-17ad-35b3-af2a-ae46edb4545a`]"}};
        for (const auto& [schema, value, placeholder] : cases) {
            FakeFeed feed = read(wrapped(schema, change("c", "null", row(1, value))));
            const QString kept = feed.table().front().mid(1);
            file_.append(wrapped(schema, change("u", "null", row(1, placeholder))) +
                         wrapped(schema, change("d", "{`id`:1}", "null")) + line("null") +
                         wrapped(schema, change("c", "null", row(2, placeholder))));
            feed.restart();
            QCOMPARE(feed.error(), "");
            QCOMPARE(feed.table(), QStringList{"2" + kept});
            file_.append(wrapped(schema, change("u", "null", row(3, placeholder))));
            feed.advance(50);
            QCONTAINS(feed.error(), "line 6: column \"v\" is sent as unchanged");
        }
        const std::string update =
            line(change("c", "null", row(1, "`long`"))) + line(change("u", row(1, "`long`"), row(2, text)));
        QCOMPARE(file_.read(update, "FORMAT JSON ENVELOPE DEBEZIUM").table(), QStringList{"2|long"});
        QCOMPARE(file_.read(update, "WITH (unpack = false) FORMAT JSON ENVELOPE DEBEZIUM").table(),
                 QStringList{R"({"v": "long", "id": 2})"});
    }

    void deletes_by_the_key_alone() {
        const std::string rows =
            line(change("c", "null", row(1, "1"))) + line(change("c", "null", row(2, "2")));
        const std::string_view columns = "(id int NOT NULL, v int NOT NULL)";
        for (const std::string_view before : {"{`id`:1}", "{`id`:1,`v`:null}", "{`id`:1,`v`:0}"}) {
            const std::string bytes =
                rows + line(change("d", before, "null")) + line("{`schema`:null,`payload`:null}");
            const FakeFeed feed = read(bytes, columns);
            QCOMPARE(feed.error(), "");
            QCOMPARE(feed.table(), QStringList{"2|2"});
            QCONTAINS(file_.read(bytes, "FORMAT JSON ENVELOPE DEBEZIUM", columns).error(), "(KEY (id))");
        }
        QCONTAINS(read(rows + line(change("d", "{`id`:null,`v`:1}", "null"))).error(), "lacks the key");
    }

    void truncates_and_passes_over_log_messages() {
        for (const std::string key : {"", " (KEY (id))"}) {
            const std::string insertion = line(change("c", "null", row(1, "1")));
            FakeFeed feed =
                file_.read(insertion + insertion, "WITH (tail = true) FORMAT JSON ENVELOPE DEBEZIUM" + key);
            file_.append(line("{`op`:`t`}") + line("{`op`:`m`,`message`:{}}") +
                         line(change("c", "null", row(2, "2"))));
            feed.restart();
            QCOMPARE(feed.error(), "");
            QCOMPARE(feed.table(), QStringList{"2|2"});
        }
    }
};

TIDELINE_SUITE(DebeziumTest);

}  // namespace tideline::connectors

#include "debezium_test.moc"
