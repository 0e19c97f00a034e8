#include <iconv.h>

#include <QCheckBox>
#include <QComboBox>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QProcess>

#include "desk.h"
#include "dialogs/form_dialog.h"
#include "dialogs/preview.h"
#include "dialogs/time_offers.h"
#include "refusing_port.h"
#include "support/suites.h"

namespace tideline::widgets {

class DialogsTest : public QObject {
    Q_OBJECT

    static FormDialog& dialog_of(Desk& desk) { return *desk.window().findChildren<FormDialog*>().back(); }

    /// Each entry is "key=value".
    static void fill_in(Desk& desk, const QStringList& entries) {
        for (const QString& entry : entries) {
            const auto inputs = dialog_of(desk).findChildren<QWidget*>(entry.section('=', 0, 0));
            const auto shown = std::ranges::find_if(inputs, &QWidget::isVisible);
            QVERIFY2(shown != inputs.end(), qPrintable(entry));
            QWidget* input = *shown;
            if (auto* box = qobject_cast<QComboBox*>(input))
                box->setCurrentText(entry.section('=', 1));
            else if (auto* flag = qobject_cast<QCheckBox*>(input))
                flag->click();
            else
                QTest::keyClicks(input, entry.section('=', 1));
        }
    }

    static bool previews_rows(const Preview& preview) {
        return wait_until(&preview, &Preview::changed, [&] {
            return preview.page() != nullptr && preview.page()->model().sheet()->is_loaded();
        });
    }

    static void write(Desk& desk) {
        click(dialog_of(desk), "Write the SQL");
        desk.activate();
    }

    static void drop_file(Desk& desk, const QString& name, const QByteArray& bytes) {
        QMimeData files;
        files.setUrls({QUrl::fromLocalFile(desk.append_to_file(name, bytes))});
        QDragEnterEvent enter({600, 200}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QDropEvent drop({600, 200}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QApplication::sendEvent(&desk.window(), &enter);
        QApplication::sendEvent(&desk.window(), &drop);
    }

    /// What the form says of the file's times, once it has read them.
    static QString surveyed(Desk& desk) {
        const TimeOffers& offers = *dialog_of(desk).findChild<TimeOffers*>();
        if (!wait_until(&offers, &TimeOffers::changed, [&] { return offers.has_finished(); }))
            return "no answer";
        return offers.finding().title + " | " + offers.finding().body;
    }

    static bool takes_offer_and_runs(Desk& desk, const QString& offer) {
        click(dialog_of(desk), offer);
        click(dialog_of(desk), "Write and run");
        desk.activate();
        const StatementQueue& queue = desk.workbench().queue();
        return wait_until(&queue, &StatementQueue::busy_changed, [&] { return !queue.busy(); }) &&
               !desk.log().contains("✗") && desk.wait_for_snapshot() && desk.catch_up();
    }

private slots:
    void a_dropped_log_is_scrubbed_in_three_clicks_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QByteArray>("log");
        QTest::newRow("csv")
            << "log.csv"
            << QByteArray("Seen At,code\n2001-01-01 10:00,a\n2001-03-31 10:00,a\n2001-02-01 10:00,b\n");
        QTest::newRow("json, in milliseconds")
            << "log.json"
            << QByteArray(
                   R"([{"Seen At": 978343200000, "code": "a"}, {"Seen At": 986032800000, "code": "a"}, {"Seen At": 981021600000, "code": "b"}])");
    }

    void a_dropped_log_is_scrubbed_in_three_clicks() {
        QFETCH(const QString, name);
        QFETCH(const QByteArray, log);
        constexpr api::Time kEveningOfFebruaryFirst = 981'064'800'000;
        Desk desk;
        drop_file(desk, name, log);
        QCOMPARE(surveyed(desk),
                 "seen at looks like the time of each event | 3 rows, from 2001-01-01 10:00 to "
                 "2001-03-31 10:00. Out of order: 1 row, by up to 58.0 days.");
        QVERIFY2(takes_offer_and_runs(desk, "Use as the timeline"),
                 qPrintable(desk.editor().text() + desk.log()));
        const FrontierView& lanes = *desk.panels().frontiers;
        const LaneGroup& group = lanes.groups().front();
        QTest::mouseClick(lanes.viewport(), Qt::LeftButton, {},
                          {qRound(lanes.scale_of(group).x(kEveningOfFebruaryFirst)), group.lane_top(0) + 10});
        const ResultPage& page = desk.result();
        QVERIFY(
            wait_until(&page, &ResultPage::refreshed, [&] { return page.source().moment().has_value(); }) &&
            settle(page));
        QVERIFY2(page.time_text().startsWith("as of 2001-02-0"), qPrintable(page.time_text()));
        QCOMPARE(shown_rows(page.model()).size(), 1);
        QVERIFY(shown_rows(page.model()).front().endsWith("|b"));

        drop_file(desk, "codes.csv", "code,meaning,rank\na,apple,1\nb,banana,2\n");
        QVERIFY(surveyed(desk).startsWith("It has no times of its own"));
        QVERIFY2(takes_offer_and_runs(desk, "Use as reference data on log"), qPrintable(desk.log()));
        desk.trigger(ActionId::BackToLive);
        QVERIFY(
            desk.run_script("SELECT meaning FROM log JOIN codes USING (code) AS OF timestamp '2001-01-02'") &&
            desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"apple"});
    }

    void the_offered_watermark_leaves_no_row_late() {
        Desk desk;
        drop_file(desk, "log.csv",
                  "born,at\n1990-01-01,2001-01-01 10:00\n,2001-01-01 10:20\n1970-01-01,2001-01-01 10:08\n");
        QVERIFY2(surveyed(desk).endsWith("by up to 12 min."), qPrintable(surveyed(desk)));
        fill_in(desk, {"time_column=born"});
        QVERIFY2(surveyed(desk).contains("It is missing from 1 row"), qPrintable(surveyed(desk)));
        dialog_of(desk).findChild<QLineEdit*>("time_column")->clear();
        fill_in(desk, {"retention=1 day"});
        QVERIFY2(takes_offer_and_runs(desk, "Add a watermark"), qPrintable(desk.log()));
        QVERIFY(desk.editor().text().contains("(WATERMARK FOR at AS at - INTERVAL '15 minutes')"));
        QVERIFY(settle(desk.result()));
        QCOMPARE(shown_rows(desk.result().model()).size(), 3);
    }

    void a_watermark_needs_its_column() {
        Desk desk;
        drop_file(desk, "words.csv", "word,n\ntea,1\n");
        QCOMPARE(surveyed(desk), " | ");
        fill_in(desk, {"watermark_delay=5 seconds"});
        QVERIFY(!button_in(dialog_of(desk), "Write and run").isEnabled());
        QCOMPARE(dialog_of(desk).findChild<QPlainTextEdit*>()->placeholderText(),
                 "Still needed: Time column");
    }

    void a_dropped_file_is_previewed_with_what_was_detected() {
        Desk desk;
        drop_file(desk, "Bob's prices.csv", "name;price\ntea;1,50\n");

        const Preview& preview = *dialog_of(desk).findChild<Preview*>();
        QVERIFY(previews_rows(preview));
        QCOMPARE(shown_rows(preview.page()->model()), QStringList{"tea|1.50"});
        QCOMPARE(preview.remark().data, "name text, price numeric");
        QVERIFY2(preview.remark().body.contains("';'") || preview.remark().body.contains("semicolon"),
                 qPrintable(preview.remark().body));
        QVERIFY(desk.catch_up() && desk.overview().objects.empty());

        write(desk);
        QVERIFY(desk.run(Qt::Key_F5) && desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"tea|1.50"});
        QVERIFY(desk.wait_for_entry("bob_s_prices").isValid());
    }

    void an_encoding_is_picked_by_its_preview() {
        Desk desk;
        const QString path = desk.append_to_file("towns.json", "{\"town\": \"\xCA\xE0\xE7\xE0\xED\xFC\"}\n");
        desk.trigger(ActionId::NewSource);
        fill_in(desk, {"name=towns", "path=" + path});
        const Preview& preview = *dialog_of(desk).findChild<Preview*>();
        QVERIFY(wait_until(&preview, &Preview::changed, [&] { return preview.remark().ink == Ink::Bad; }));
        QVERIFY2((preview.remark().title + preview.remark().body).contains("encoding"),
                 qPrintable(preview.remark().body));

        const auto* picker = dialog_of(desk).findChild<QComboBox*>("encoding");
        for (int i = 1; i < picker->count(); ++i) {
            const std::string name = picker->itemText(i).section(' ', 0, 0).toStdString();
            iconv_t converter = iconv_open("utf-8", name.c_str());
            QVERIFY2(reinterpret_cast<std::intptr_t>(converter) != -1, name.c_str());
            iconv_close(converter);
        }
        for (const auto& [encoding, town] :
             {std::pair("windows-1251 (Cyrillic)", "Казань"), std::pair("latin1", "Êàçàíü")}) {
            fill_in(desk, {QString("encoding=") + encoding});
            QVERIFY(previews_rows(preview));
            QCOMPARE(shown_rows(preview.page()->model()), QStringList{town});
        }
    }

    void every_connector_has_a_form_whose_sql_runs_data() {
        QTest::addColumn<QStringList>("entries");
        QTest::addColumn<QString>("made");
        const QStringList aws{"endpoint=http://$ADDRESS", "access_key_id=dummy",
                              "secret_access_key=dummy-secret", "format=TEXT"};
        QTest::newRow("file") << QStringList{"path=$DIR/a.log",      "tail=",     "format=REGEX",
                                             "regex=(?P<word>\\w+)", "on_error=", "volatility=nonvolatile"}
                              << "it's";
        QTest::newRow("csv") << QStringList{"path=$DIR/a.log", "format=CSV with header",
                                            "comment=#",       "escape=",
                                            "delimiter=;",     "decimal_mark=,",
                                            "date_order=dmy"}
                             << "it's";
        QTest::newRow("cdc") << QStringList{"path=$DIR/empty",      "tail=",
                                            "format=JSON",          "columns=id numeric(5, 2), Note text",
                                            "envelope=MATERIALIZE", "timeline=x"}
                             << "it's";
        QTest::newRow("kafka") << QStringList{"connector=Kafka", "broker=$ADDRESS", "topic=t",
                                              "start_offset=3",  "format=CSV",      "column_count=2",
                                              "envelope=UPSERT", "key=column1"}
                               << "it's";
        QTest::newRow("s3") << QStringList{"connector=S3", "bucket=b", "glob=*.txt", "region=us-east-1"} + aws
                            << "it's";
        QTest::newRow("kinesis") << QStringList{"connector=Kinesis",
                                                "arn=arn:aws:kinesis:us-east-1:000000000000:stream/s"} +
                                        aws
                                 << "it's";
        QTest::newRow("pubnub") << QStringList{"connector=PubNub", "subscribe_key=dummy", "channel=c",
                                               "endpoint=http://$ADDRESS", "format=JSON"}
                                << "it's";
        QTest::newRow("sqlite") << QStringList{"connector=SQLite", "path=$DIR/a.db", "tables=notes"}
                                << "notes";
        QTest::newRow("generator") << QStringList{"connector=Load generator", "generator=BANK", "tick=1s",
                                                  "seed=4", "split="}
                                   << "transfers";
        QTest::newRow("manual") << QStringList{"connector=Manual", "columns=id int"} << "it's";
    }

    void every_connector_has_a_form_whose_sql_runs() {
        QFETCH(QStringList, entries);
        QFETCH(const QString, made);
        const RefusingPort port;
        Desk desk;
        desk.append_to_file("a.log", "one\n");
        desk.append_to_file("empty", "");
        QCOMPARE(QProcess::execute("sqlite3", {desk.path_of("a.db"), "CREATE TABLE notes (a int)"}), 0);
        desk.trigger(ActionId::NewSource);
        QVERIFY(!button_in(dialog_of(desk), "Write the SQL").isEnabled());
        fill_in(desk, entries.replaceInStrings("$DIR/", desk.path_of("") + '/')
                              .replaceInStrings("$ADDRESS", port.address())
                          << "name=it's");
        QVERIFY(!dialog_of(desk).findChild<QPlainTextEdit*>()->toPlainText().contains("dummy-secret"));
        write(desk);
        QVERIFY(desk.run(Qt::Key_F5));
        QVERIFY2(!desk.log().contains("✗"), qPrintable(desk.editor().text() + desk.log()));
        QVERIFY(desk.wait_for_entry(made).isValid());
    }

    void a_preview_says_why_a_service_cannot_be_read() {
        const RefusingPort port;
        Desk desk;
        desk.trigger(ActionId::NewSource);
        fill_in(desk, {"connector=PubNub", "name=p", "endpoint=http://" + port.address(),
                       "subscribe_key=dummy", "channel=c", "format=JSON"});
        const Preview& preview = *dialog_of(desk).findChild<Preview*>();
        click(dialog_of(desk), "Preview");
        QVERIFY(wait_until(&preview, &Preview::changed,
                           [&] { return preview.remark().title == "It has stalled"; }));
        QVERIFY2(preview.remark().body.contains("connect"), qPrintable(preview.remark().body));
    }

    void timelines_clusters_indexes_and_sinks_are_written() {
        Desk desk;
        QVERIFY(
            desk.run_script("CREATE TABLE other (x int); CREATE TABLE \"T\" (\"A\" int, b int); INSERT INTO "
                            "\"T\" VALUES (1, 2);"));
        const auto creates = [&](ActionId action, const QStringList& entries, const QString& made) {
            desk.trigger(action);
            fill_in(desk, entries);
            write(desk);
            return desk.run(Qt::Key_F5) && !desk.log().contains("✗") && desk.wait_for_entry(made).isValid();
        };
        QVERIFY(creates(ActionId::NewTimeline, {"name=ledger"}, "ledger"));
        QVERIFY(creates(ActionId::NewCluster, {"name=Side", "size=medium"}, "Side"));
        desk.select("T");
        QVERIFY2(
            creates(ActionId::NewIndex, {"key=A, b", "name=by a", "cluster=Side", "history=1 hour"}, "by a"),
            qPrintable(desk.log()));

        QVERIFY2(creates(ActionId::NewSink,
                         {"name=copy", "path=" + desk.path_of("copy.csv"), "format=CSV", "envelope=UPSERT",
                          "key=A"},
                         "copy"),
                 qPrintable(desk.log()));
        QVERIFY(desk.run_script("CALL tideline.flush()"));
        QCOMPARE(contents_of(desk.path_of("copy.csv")), "mz_state,A,b\nupsert,1,2\n");

        const RefusingPort port;
        desk.trigger(ActionId::NewSink);
        fill_in(desk, {"name=outlet", "into=Kafka", "broker=" + port.address(), "topic=t", "key=A",
                       "exactly_once=", "envelope=UPSERT"});
        const Preview& preview = *dialog_of(desk).findChild<Preview*>();
        QVERIFY(previews_rows(preview));
        QCOMPARE(shown_rows(preview.page()->model()), QStringList{"1|2"});
        write(desk);
        QCOMPARE(
            desk.editor().text().simplified(),
            QString(
                R"(CREATE OR REPLACE SINK outlet FROM "T" INTO KAFKA BROKER '%1' TOPIC 't' KEY ("A") WITH (exactly_once = true) FORMAT JSON ENVELOPE UPSERT;)")
                .arg(port.address()));
    }
};

TIDELINE_SUITE(DialogsTest);

}  // namespace tideline::widgets

#include "dialogs_test.moc"
