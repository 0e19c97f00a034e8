// The time that counts towards idle_timeout, with a source that commits only when the test says so.
#include "connectors/event_time/event_source.h"
#include "connectors/scratch_file.h"
#include "support/suites.h"

namespace tideline::connectors {
namespace {

class TwoPartitions final : public Source {
public:
    void start(Feed& feed, const std::optional<Resumption>& /*resumption*/) override {
        feed_ = &feed;
        feed.report(SourceStatus::Running, "");
    }
    Provenance take_provenance() override { return {{{partition_, 1}}, {"a", "b"}}; }

    void give(std::string partition, Word time) {
        partition_ = std::move(partition);
        BlockWriter rows({TypeId::BigInt});
        rows.push({Value(time)});
        feed_->commit({{.blocks = rows.take()}}, "", {});
    }

private:
    Feed* feed_ = nullptr;
    std::string partition_;
};

}  // namespace

class IdlePartitionTest : public QObject {
    Q_OBJECT

private slots:
    /// A commit waits while its source is paused, or the disk is full, and meanwhile nothing is read.
    void is_not_idle_while_a_commit_waits() {
        constexpr Time kMinute = 60'000;
        const ScratchFile empty;
        FakeFeed feed = empty.read("", "WITH (tail = true, idle_timeout = '10 minutes') FORMAT TEXT",
                                   "(at bigint, WATERMARK FOR at AS at)");
        auto inner = std::make_unique<TwoPartitions>();
        TwoPartitions& partitions = *inner;
        const std::unique_ptr<Source> source = make_stamped_source(std::move(inner), feed.prepared.relations);
        source->start(feed, {});
        partitions.give("b", 5);
        feed.advance(0);
        feed.advance(6 * kMinute);
        partitions.give("a", 100);
        feed.advance(60 * kMinute);
        feed.advance(3 * kMinute);
        QCOMPARE(feed.table(2), QStringList({"5|NULL|b"}));
        feed.advance(2 * kMinute);
        QCOMPARE(feed.table(2), QStringList({"100|NULL|a"}));
    }
};

TIDELINE_SUITE(IdlePartitionTest);

}  // namespace tideline::connectors

#include "idle_partition_test.moc"
