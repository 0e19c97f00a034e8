// Stages the manual's pictures in the real window, and saves them in a folder.

#include <QApplication>
#include <QDateTime>
#include <QDir>
#include <QTest>

#include <iostream>

#include "desk.h"

namespace tideline::widgets {
namespace {

using namespace std::chrono_literals;

constexpr const char* kAuction = R"(
CREATE SOURCE auction_house FROM LOAD GENERATOR AUCTION;
CREATE VIEW active_bids AS
  SELECT b.id, b.buyer, b.auction_id, b.amount FROM bids b JOIN auctions a ON a.id = b.auction_id
  WHERE mz_now() < a.end_time;
CREATE VIEW outbids AS
  SELECT a.buyer, a.auction_id, a.amount, b.buyer AS other_buyer, b.amount AS other_amount
  FROM active_bids a JOIN active_bids b USING (auction_id) WHERE b.amount > a.amount AND b.buyer <> a.buyer;
CREATE INDEX active_by_auction ON active_bids (auction_id);
CREATE CLUSTER push;
CREATE INDEX outbids_by_buyer IN CLUSTER push ON outbids (buyer);
CREATE SOURCE ledger (account text, amount int) FROM MANUAL;
CREATE MATERIALIZED VIEW balances AS SELECT account, sum(amount) AS balance FROM ledger GROUP BY account;
)";

constexpr const char* kSubscription = R"(-- Who is outbidding buyer 500?
SUBSCRIBE (
  SELECT auction_id, max(other_amount) AS highest,
    count(DISTINCT other_buyer) AS rivals
  FROM outbids WHERE buyer = 500
  GROUP BY auction_id
);
)";

constexpr const char* kTrouble = R"(
DROP CLUSTER REPLICA push.r1;

SELECT * FROM bids JOIN ledger USING (amount);)";

void require(bool holds, const char* what) {
    if (!holds) throw std::runtime_error(std::string("could not ") + what);
}

/// The lanes show real history, which takes real time to gather.
void let_pass(std::chrono::milliseconds time) {
    QTest::qWait(static_cast<int>(time.count()));
}

QString ledger_entries() {
    QString script;
    for (int time = 2; time < 42; time += 1 + time * time % 7 % 3)
        script += QString(R"(CALL tideline.emit('ledger', '{"account": "a%1", "amount": %2}', %2, %3);)")
                      .arg(time % 4)
                      .arg(time)
                      .arg(1 + time % 5);
    return script + "CALL tideline.advance('ledger', 42);";
}

void save(Desk& desk, const QString& path) {
    let_pass(600ms);
    require(desk.window().grab().save(path), "save a picture");
}

void take_screenshots(const QDir& folder) {
    Desk desk;
    desk.window().resize(1600, 1000);
    desk.panels().editors->add_script("auction.sql", kAuction + ledger_entries());
    require(desk.run(Qt::Key_F5), "start the auction");

    desk.panels().editors->add_script("outbids.sql", kSubscription);
    require(desk.run(Qt::Key_F5) && desk.wait_for_snapshot(), "subscribe");
    let_pass(22s);
    desk.trigger(ActionId::ShowDataflow);
    desk.select("outbids");
    save(desk, folder.filePath("dataflow.png"));

    desk.trigger(ActionId::ShowFrontiers);
    SqlEditor& editor = desk.editor();
    const int first_line = editor.lines();
    editor.append(kTrouble);
    editor.setFocus();
    for (const int line : {first_line, first_line + 2}) {
        editor.setCursorPosition(line, 0);
        require(desk.run(), "run a statement");
    }
    let_pass(11s);
    desk.select("outbids_by_buyer");
    const api::Time moment = QDateTime::currentMSecsSinceEpoch() - 4000;
    desk.workbench().context().cursor.select_range("system", moment - 800, moment);
    require(settle(desk.result()), "read the past");
    save(desk, folder.filePath("window.png"));
}

void take_dashboard(const QDir& folder) {
    using enum Tile::Kind;
    Desk desk;
    require(desk.run_script("CREATE SOURCE house FROM LOAD GENERATOR AUCTION (BIDS PER SECOND 40)"),
            "start the auction");
    const QString sales = "FROM bids JOIN auctions a ON a.id = auction_id ";
    desk.trigger(ActionId::DashboardLayout);
    for (const Tile& tile : std::vector<Tile>{
             {Number, "Bids so far", "SELECT count(*) FROM bids"},
             {.kind = Number,
              .title = "Average bid",
              .query = "SELECT avg(amount) FROM bids",
              .caption = "dollars"},
             {Number, "Open auctions", "SELECT count(*) FROM auctions WHERE mz_now() < end_time"},
             {.kind = Number,
              .title = "Buyers",
              .query = "SELECT count(DISTINCT buyer) FROM bids",
              .caption = "have bid"},
             {.kind = Chart,
              .title = "Bids by the second",
              .query = "SELECT date_trunc('second', bid_time) AS second, item, amount " + sales +
                       "WHERE item < 'D'",
              .chart = {ChartSpec::Kind::Line,
                        "second",
                        {"amount"},
                        ChartSpec::Aggregate::Avg,
                        "item",
                        {"second", "item", "amount"}},
              .cells = {0, 2, 7, 5}},
             {.kind = Chart,
              .title = "Most wanted",
              .query = "SELECT item, count(*) AS bids " + sales + "GROUP BY item ORDER BY bids DESC",
              .cells = {7, 2, 5, 5}},
             {.kind = Chart,
              .title = "Money on the table",
              .query = "SELECT sum(amount) AS offered " + sales + "WHERE mz_now() < end_time",
              .chart = {.kind = ChartSpec::Kind::Area, .values = {"offered"}, .columns = {"offered"}},
              .cells = {0, 7, 7, 5}},
             {.title = "Highest bids",
              .query = "SELECT item, max(amount) AS highest, avg(amount) " + sales + "GROUP BY item",
              .cells = {7, 7, 5, 5}}})
        desk.panels().dashboards->add_tile(tile);
    desk.window().resize(1600, 1000);
    let_pass(20s);
    save(desk, folder.filePath("dashboard.png"));
}

}  // namespace
}  // namespace tideline::widgets

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    tideline::widgets::apply_theme(tideline::widgets::Scheme::Light);
    try {
        tideline::widgets::take_screenshots(QApplication::arguments().value(1, "."));
        tideline::widgets::take_dashboard(QApplication::arguments().value(1, "."));
    } catch (const std::exception& error) {
        std::cerr << "tideline-screenshots: " << error.what() << '\n';
        return 1;
    }
}
