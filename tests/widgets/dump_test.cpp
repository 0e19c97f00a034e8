#include <QClipboard>
#include <QPushButton>

#include "desk.h"
#include "dialogs/dump_dialog.h"
#include "editor/completion.h"
#include "support/suites.h"

namespace tideline::widgets {

class DumpTest : public QObject {
    Q_OBJECT

    static constexpr const char* kDump = R"(--
-- PostgreSQL database dump
--
SELECT pg_catalog.set_config('search_path', '', false);
CREATE TYPE public.mood AS ENUM ('sad', 'glad');
COMMENT ON TYPE public.mood IS '<b>How it went</b>';
CREATE DOMAIN public.positive AS int CHECK (VALUE > 0);
CREATE SEQUENCE public.tickets;
CREATE FUNCTION public.touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NEW; END $$;
CREATE FUNCTION public.twice(n int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT n * 2';
CREATE TABLE public.visits (id public.positive, felt public.mood) PARTITION BY RANGE (id);
CREATE TABLE public.early PARTITION OF public.visits FOR VALUES FROM (1) TO (10);
CREATE TABLE public.later PARTITION OF public.visits DEFAULT;
COPY public.early (id, felt) FROM stdin;
1	glad
\.
CREATE INDEX early_felt ON public.early (felt);
)";

    static DumpDialog* offered(Desk& desk) {
        QCoreApplication::sendPostedEvents();
        return desk.window().findChild<DumpDialog*>();
    }

    [[nodiscard]] static bool wait_for_end(const DumpDialog& dialog) {
        return wait_until(&dialog, &DumpDialog::ended, [&] { return dialog.has_ended(); });
    }

    /// Null if the load does not end.
    static DumpDialog* load(Desk& desk, const QByteArray& bytes) {
        choose_next_file(desk.append_to_file("dump.sql", bytes));
        desk.trigger(ActionId::LoadDump);
        DumpDialog* dialog = offered(desk);
        return dialog != nullptr && wait_for_end(*dialog) ? dialog : nullptr;
    }

    static QString listed(const Desk& desk) {
        const CatalogModel& model = desk.panels().catalog->model();
        QStringList names;
        for (int row = 0; row < model.rowCount(); ++row) names << model.index(row).data().toString();
        return names.join(' ');
    }

private slots:
    void loads_a_dump_and_lists_what_was_refused() {
        Desk desk;
        const DumpDialog* dialog = load(desk, kDump);
        QVERIFY(dialog != nullptr);
        QCOMPARE(dialog->summary(), "Loaded dump.sql: 11 of 12 statements ran. 1 was refused.");
        QVERIFY(dialog->report().startsWith("line 9: CREATE FUNCTION public.touch()"));
        QVERIFY(dialog->report().contains("PL/pgSQL"));
        click(*dialog, "Copy the list");
        QCOMPARE(QApplication::clipboard()->text(), dialog->report());
        click(*dialog, "Close");
        desk.activate();

        // The editor's session still has its own search path.
        QVERIFY(desk.run_script("SELECT twice(id), felt FROM visits"));
        QVERIFY(desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"2|glad"});
    }

    void offers_a_dump_in_place_of_opening_it() {
        Desk desk;
        emit desk.window().file_dropped(desk.append_to_file("shop.backup", kDump));
        const DumpDialog* dialog = offered(desk);
        QVERIFY(dialog != nullptr);
        QCOMPARE(desk.panels().editors->tab_count(), 0);
        click(*dialog, "Open in the editor");
        QCOMPARE(desk.editor().text(), kDump);
        QVERIFY(desk.catch_up());
        QVERIFY(desk.overview().declarations.empty());
    }

    void stops_and_keeps_what_was_committed() {
        Desk desk;
        choose_next_file(desk.append_to_file("endless.sql",
                                             "CREATE TABLE kept (a int); SUBSCRIBE kept; DROP TABLE kept;"));
        desk.trigger(ActionId::LoadDump);
        const DumpDialog* dialog = offered(desk);
        QVERIFY(dialog != nullptr);
        QVERIFY(desk.wait_for_entry("kept").isValid());
        click(*dialog, "Stop");
        QVERIFY(wait_for_end(*dialog));
        QVERIFY(dialog->summary().startsWith("Stopped loading endless.sql after 1 of its statements. None"));
    }

    void says_what_to_do_with_an_archive() {
        Desk desk;
        const DumpDialog* dialog = load(desk, "PGDMP\1\16");
        QVERIFY(dialog != nullptr);
        QVERIFY(dialog->summary().contains("pg_restore"));
    }

    void lists_declarations_and_folds_partitions() {
        Desk desk;
        QVERIFY(load(desk, kDump) != nullptr);
        QVERIFY(desk.catch_up());
        const QString rest = "Sequences tickets Types mood Domains positive Functions twice Clusters main";
        const auto* list = desk.panels().catalog->findChild<QListView*>();
        const auto toggle = [&] {
            QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                              list->visualRect(desk.wait_for_entry("2 partitions")).center());
        };
        QCOMPARE(listed(desk), "Timelines system Tables visits 2 partitions " + rest);
        toggle();
        QCOMPARE(listed(desk),
                 "Timelines system Tables visits 2 partitions early later Indexes early_felt " + rest);

        desk.select("mood");
        QVERIFY(desk.catch_up());
        QCOMPARE(desk.panels().inspector->title(), "mood");
        QVERIFY(desk.explanations().contains("<b>How it went</b>"));
        QVERIFY(desk.explanations().contains("AS ENUM ('sad', 'glad')"));
    }

    void completes_declarations() {
        api::Overview overview;
        overview.declarations = {{1, "public", "mood", "type"}, {2, "app", "Twice", "function"}};
        const auto first = [&](std::string_view typed) {
            const Completions found = complete(typed, typed.size(), overview, {});
            return found.choices.empty() ? QString() : found.choices.front().text;
        };
        QCOMPARE(first("SELECT 'sad'::"), "mood");
        QCOMPARE(first("SELECT tw"), "app.\"Twice\"");
        QCOMPARE(first("SELECT app."), "\"Twice\"");
        QCOMPARE(first("CREATE SEQ"), "SEQUENCE");
    }

    void subscribes_under_the_editors_search_path() {
        Desk desk;
        QVERIFY(
            desk.run_script("CREATE SCHEMA app; CREATE TABLE app.t AS SELECT 7;"
                            "SET search_path = app, public; SUBSCRIBE t"));
        QVERIFY(desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"7"});
    }
};

TIDELINE_SUITE(DumpTest);

}  // namespace tideline::widgets

#include "dump_test.moc"
