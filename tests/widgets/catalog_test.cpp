#include <QPushButton>
#include <QTextDocumentFragment>

#include "desk.h"
#include "support/suites.h"

namespace tideline::widgets {

class CatalogTest : public QObject {
    Q_OBJECT

    static QStringList listed(const Desk& desk) {
        const CatalogModel& model = desk.panels().catalog->model();
        QStringList names;
        for (int row = 0; row < model.rowCount(); ++row) names << model.index(row).data().toString();
        return names;
    }

    static void double_click(const Desk& desk, const QModelIndex& index) {
        const auto* list = desk.panels().catalog->findChild<QListView*>();
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualRect(index).center());
        QTest::mouseDClick(list->viewport(), Qt::LeftButton, {}, list->visualRect(index).center());
    }

    static bool wait_for_subscriptions(Desk& desk, std::ptrdiff_t count) {
        return desk.wait_for_overview([&] {
            return std::ranges::count(desk.overview().objects, api::ObjectKind::Subscription,
                                      &api::Object::kind) == count;
        });
    }

private slots:
    void groups_and_filters_objects() {
        Desk desk;
        QVERIFY(desk.run_script(
            "CREATE TABLE t (a int); CREATE VIEW v AS SELECT 1; CREATE INDEX by_a ON t (a);"));
        QVERIFY(desk.wait_for_entry("by_a").isValid());
        QCOMPARE(listed(desk).join(' '), "Timelines system Tables t Views v Indexes by_a Clusters main");
        const CatalogModel& model = desk.panels().catalog->model();
        QVERIFY(model.entry(desk.wait_for_entry("t")).volatility == api::Volatility::Volatile);
        QVERIFY(model.entry(desk.wait_for_entry("v")).volatility == api::Volatility::Nonvolatile);

        desk.press(Qt::CTRL | Qt::Key_P);
        QTest::keyClicks(desk.workbench().window().focusWidget(), "BY_");
        QCOMPARE(listed(desk), QStringList({"Indexes", "by_a"}));
    }

    void a_double_click_subscribes_until_the_tab_closes() {
        const QString name = "<b>\"; DROP & x";
        Desk desk;
        QVERIFY(desk.run_script(
            R"(CREATE TABLE "<b>""; DROP & x" (a int); INSERT INTO "<b>""; DROP & x" VALUES (7);)"));
        const QModelIndex entry = desk.wait_for_entry(name);
        QVERIFY(QTextDocumentFragment::fromHtml(entry.data(Qt::ToolTipRole).toString())
                    .toPlainText()
                    .startsWith(name));

        double_click(desk, entry);
        const ResultPanel* results = desk.panels().results;
        QVERIFY(
            wait_until(results, &ResultPanel::states_changed, [&] { return results->live_count() == 1; }));
        QVERIFY(desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"7"});
        QCOMPARE(results->findChild<QTabBar*>()->tabText(0), "<b>\"; DROP && x");
        QCOMPARE(desk.panels().inspector->title(), name);

        QVERIFY(wait_for_subscriptions(desk, 1));
        desk.press(Qt::CTRL | Qt::SHIFT | Qt::Key_W);
        QVERIFY(wait_for_subscriptions(desk, 0));
    }

    void the_inspector_moves_on_from_a_dropped_object() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a int); CREATE INDEX by_a ON t (a);"));
        const QModelIndex index = desk.wait_for_entry("by_a");
        desk.panels().catalog->select(desk.panels().catalog->model().object(index)->id);
        const Inspector& inspector = *desk.panels().inspector;
        QCOMPARE(inspector.title(), "by_a");
        QVERIFY(inspector.facts().front().second.endsWith(" on main"));

        QVERIFY(desk.run_script("DROP INDEX by_a;"));
        QVERIFY(desk.wait_for_overview([&] { return !listed(desk).contains("by_a"); }));
        QCOMPARE(inspector.title(), "t");
    }

    void badges_grow_for_presenting() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a int); SELECT * FROM t") && desk.wait_for_snapshot());
        desk.select("t");
        const auto widths = [&] {
            QCoreApplication::processEvents();
            const auto* list = desk.panels().catalog->findChild<QListView*>();
            const QImage entry = list->viewport()->grab(list->visualRect(desk.wait_for_entry("t"))).toImage();
            std::set<int> washed;
            for (int y = 0; y < entry.height(); ++y) {
                for (int x = 0; x < entry.width(); ++x) {
                    if (entry.pixelColor(x, y) == theme().border) washed.insert(x);
                }
            }
            return QList{static_cast<int>(washed.size()),
                         widget_named<QWidget>(desk.result(), "volatile").sizeHint().width(),
                         widget_named<QWidget>(*desk.panels().inspector, "volatile").sizeHint().width()};
        };
        const QList<int> usual = widths();
        desk.trigger(ActionId::Present);
        desk.window().showNormal();  // The test's screen has no room for a badge.
        desk.window().resize(1366, 768);
        const QList<int> large = widths();
        for (qsizetype badge = 0; badge < usual.size(); ++badge)
            QCOMPARE_GT(large[badge], usual[badge] * 11 / 10);
        desk.trigger(ActionId::Present);
        QCOMPARE(widths(), usual);
    }

    void the_status_bar_follows_the_workspace_and_its_clock() {
        const QTemporaryDir folder;
        Desk desk;
        const auto comes_to_say = [&](const QString& phrase) {
            return desk.wait_for_overview(
                [&] { return desk.panels().status->place_text().contains(phrase); });
        };
        QVERIFY(comes_to_say("in memory"));
        QVERIFY(desk.run_script("ALTER SYSTEM SET clock = 'manual'; CALL tideline.step('3 hours')"));
        QVERIFY(comes_to_say("h ahead of real time"));
        choose_next_file(folder.filePath("it's.tideline"));
        desk.trigger(ActionId::SaveWorkspace);
        QVERIFY(comes_to_say("saved in it's.tideline"));
    }

    void the_welcome_starts_the_demo() {
        Desk desk;
        QTest::mouseClick(desk.panels().editors->findChild<QPushButton*>("primary"), Qt::LeftButton);
        const ResultPanel* results = desk.panels().results;
        QVERIFY(
            wait_until(results, &ResultPanel::states_changed, [&] { return results->live_count() == 1; }));
        QVERIFY2(desk.wait_for_snapshot(), qPrintable(desk.log()));
        QVERIFY(Desk::wait_for_change(desk.result(), shown_rows(desk.result().model())));
        QVERIFY(desk.wait_for_entry("outbids").isValid());

        const FrontierView& lanes = *desk.panels().frontiers;
        const LaneGroup& system = lanes.groups().at(0);
        const QPoint now(qRound(lanes.scale_of(system).right()), system.lane_top(0) + 5);
        QVERIFY2(lanes.describe(now).contains("Read frontier"), qPrintable(lanes.describe(now)));
    }
};

TIDELINE_SUITE(CatalogTest);

}  // namespace tideline::widgets

#include "catalog_test.moc"
