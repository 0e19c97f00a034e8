#include <set>

#include "support/fake_feed.h"
#include "support/suites.h"

namespace tideline::connectors {
namespace {

using testing::FakeFeed;

constexpr std::size_t kAuctionsRelation = 3;
constexpr std::size_t kBidsRelation = 4;

std::vector<Row> generated_rows(const FakeFeed& feed, std::size_t relation) {
    std::vector<Row> rows;
    for (const BlockPtr& block : feed.contents[relation].blocks) {
        for (std::size_t i = 0; i < block->size(); ++i) rows.push_back(block->row(i));
    }
    return rows;
}

/// The demo's answer: each active bid of buyer 500, with every higher bid of another buyer.
std::set<std::pair<Word, Word>> demo_outbids(const FakeFeed& feed) {
    const std::vector<Row> auctions = generated_rows(feed, kAuctionsRelation);
    const std::vector<Row> bids = generated_rows(feed, kBidsRelation);
    std::set<std::pair<Word, Word>> pairs;
    for (const Row& bid : bids) {
        if (bid[1].word() != 500 ||
            std::cmp_less_equal(auctions.at(bid[2].word() - 1)[3].word(), feed.now() * 1000))
            continue;
        for (const Row& other : bids) {
            if (other[2] == bid[2] && other[1] != bid[1] && other[3] > bid[3])
                pairs.emplace(bid[0].word(), other[0].word());
        }
    }
    return pairs;
}

}  // namespace

class GeneratorTest : public QObject {
    Q_OBJECT

private slots:
    void replays_from_its_definition_in_bounded_commits() {
        FakeFeed live("CREATE SOURCE s FROM LOAD GENERATOR AUCTION (SEED 7, BIDS PER SECOND 1000)");
        for (int second = 0; second < 40; ++second) live.advance(1000);
        const FakeFeed replay(live.prepared.definition, live.now());
        QCOMPARE(replay.prepared.definition, live.prepared.definition);
        QVERIFY(generated_rows(replay, kBidsRelation) == generated_rows(live, kBidsRelation));
        QCOMPARE(replay.rows(kAuctionsRelation), live.rows(kAuctionsRelation));
        QCOMPARE(replay.commits, 4);
    }

    void skips_a_long_absence_and_makes_up_for_a_short_one() {
        constexpr Time kMonth = Time{30} * 24 * 3'600'000;
        FakeFeed feed("CREATE SOURCE s FROM LOAD GENERATOR BANK (TICK INTERVAL '1s')");
        const auto transfers = [&] { return generated_rows(feed, 1); };
        feed.is_frozen = false;
        feed.advance(60'000);
        QCOMPARE(transfers().size(), 60U);
        feed.advance(kMonth);
        QCOMPARE(transfers().size(), 61U);
        QCOMPARE(transfers().back()[4].word(), static_cast<Word>(feed.now()) * 1000);
        feed.restart();
        feed.advance(1000);
        QCOMPARE(transfers().size(), 62U);
        QCOMPARE(transfers().back()[4].word(), static_cast<Word>(feed.now()) * 1000);
        QCOMPARE(feed.table(0).size(), 10);
    }

    void starts_with_the_backlog() {
        const FakeFeed feed(
            "CREATE SOURCE s FROM LOAD GENERATOR AUCTION (PAST AUCTIONS 700, PAST BIDS 3000, OPEN AUCTIONS "
            "5, BIDS PER SECOND 0)");
        QCOMPARE(feed.contents[kAuctionsRelation].rows(), 705U);
        QCOMPARE(feed.contents[kBidsRelation].rows(), 3005U);
    }

    void keeps_the_demo_lively() {
        FakeFeed feed("CREATE SOURCE s FROM LOAD GENERATOR AUCTION");
        auto before = demo_outbids(feed);
        QVERIFY2(before.size() >= 24, qPrintable(QString::number(before.size())));
        int changes = 0;
        for (int second = 0; second < 120; ++second) {
            feed.advance(1000);
            const auto after = demo_outbids(feed);
            QVERIFY(!after.empty() && after.size() < 100);
            if (std::exchange(before, after) != after) ++changes;
        }
        QVERIFY(changes >= 105);
    }

    void resumes_where_it_stopped() {
        for (const std::string generator :
             {"AUCTION", "BANK (SPLIT TRANSACTIONS)", "COUNTER (TICK INTERVAL '70ms')"}) {
            FakeFeed steady("CREATE SOURCE s FROM LOAD GENERATOR " + generator);
            FakeFeed broken(steady.prepared.definition);
            for (int i = 0; i < 4; ++i) {
                steady.advance(330);
                broken.advance(330);
                broken.restart();
            }
            for (std::size_t i = 0; i < steady.contents.size(); ++i) QCOMPARE(broken.rows(i), steady.rows(i));
        }
    }

    void counts_and_keeps_the_latest() {
        FakeFeed feed("CREATE SOURCE s FROM LOAD GENERATOR COUNTER (MAX CARDINALITY 2)");
        QCOMPARE(feed.prepared.relations.front().name, "s");
        QCOMPARE(feed.table(), QStringList({"1"}));
        feed.advance(3000);
        QCOMPARE(feed.table(), QStringList({"3", "4"}));
    }

    void keeps_the_banks_total_unless_transactions_are_split() {
        const auto total = [](const FakeFeed& feed) {
            int sum = 0;
            for (const QString& account : feed.table()) sum += account.section('|', 2).toInt();
            return sum;
        };
        FakeFeed whole("CREATE SOURCE s FROM LOAD GENERATOR BANK (ACCOUNTS 3)");
        FakeFeed split("CREATE SOURCE s FROM LOAD GENERATOR BANK (ACCOUNTS 3, SPLIT TRANSACTIONS)");
        for (int half = 1; half <= 41; ++half) {
            whole.advance(50);
            split.advance(50);
            QCOMPARE(total(whole), 3000);
            QCOMPARE(total(split) < 3000, half % 2 == 0);
        }
        QCOMPARE(whole.rows(1).size(), 20);
        for (std::size_t i = 0; i < whole.contents.size(); ++i) QCOMPARE(split.table(i), whole.table(i));
    }

    void refuses_bad_options() {
        for (const std::string option : {"TICK INTERVAL '0s'", "SEED 'x'", "OPEN AUCTIONS 0", "PAST BIDS 1",
                                         "START TIME 'infinity'", "SPEED 1"}) {
            QVERIFY_THROWS_EXCEPTION(
                Error, FakeFeed("CREATE SOURCE s FROM LOAD GENERATOR AUCTION (" + option + ")"));
        }
    }
};

TIDELINE_SUITE(GeneratorTest);

}  // namespace tideline::connectors

#include "generator_test.moc"
