// Whether memory and the workspace file stay level while an endless stream goes through a closing window.

#include <QDir>
#include <QTemporaryDir>

#include <thread>

#include "bench/live_engine.h"
#include "bench/orders.h"
#include "bench/results.h"
#include "bench/suites.h"
#include "bench/timing.h"
#include "connectors/event_time/event_source.h"

namespace tideline::bench {
namespace {

constexpr std::uint32_t kBidsPerMs = 1000;
constexpr std::uint32_t kCommitIntervalMs = 50;
/// Compaction and checkpoints make both figures rise and fall, so each is a median over these last events.
constexpr std::uint64_t kSampledBids = 2'000'000;

/// It keeps to the clock as well as it can. A bid's time counts from the start, and is up to 100 ms behind.
class SteadyBids final : public connectors::Source {
public:
    void start(connectors::Feed& feed, const std::optional<connectors::Resumption>& /*resumption*/) override {
        feed.report(connectors::SourceStatus::Running, "");
        commit(feed, feed.now());
    }

private:
    void commit(connectors::Feed& feed, Time due) {
        BlockWriter bids(std::vector<Type>(4, TypeId::BigInt));
        for (const std::uint32_t end = id_ + kBidsPerMs * kCommitIntervalMs; id_ < end; ++id_) {
            const Word luck = scramble(id_);
            Block& block = bids.next();
            for (std::size_t column = 0;
                 const Word value : {Word{id_}, luck % 1000, luck % 99'991, id_ / kBidsPerMs - luck % 100})
                block.column(column++).push_word(value);
            block.diffs().push_back(1);
        }
        feed.commit({{.blocks = bids.take()}}, std::to_string(id_),
                    [this, &feed, next = due + kCommitIntervalMs] {
                        feed.wake_at(next, [this, &feed, next] { commit(feed, next); });
                    });
    }

    std::uint32_t id_ = 0;
};

struct Footprint {
    double memory_bytes, file_bytes;
};

Footprint footprint_at(std::uint64_t bids, LiveEngine& engine, const QDir& folder) {
    std::vector<double> memory;
    std::vector<double> file;
    for (std::uint64_t counted = 0; counted < bids;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        counted = std::stoull(engine.value("SELECT coalesce(sum(bids), 0) FROM closed"));
        if (counted + kSampledBids < bids) continue;
        memory.push_back(static_cast<double>(engine.runtime().memory().used));
        double& bytes = file.emplace_back();
        for (const QFileInfo& each : folder.entryInfoList(QDir::Files))
            bytes += static_cast<double>(each.size());
    }
    return {median(memory), median(file)};
}

}  // namespace

void run_retention(const Options& /*options*/) {
    const QTemporaryDir folder;
    LiveEngine engine(folder.filePath("bench.tideline").toStdString());
    engine.runtime().trim_memory();
    engine.create_event_source(
        "bids", "id bigint, auction bigint, price bigint, at bigint, WATERMARK FOR at AS at - 100",
        "RETAIN ROWS FOR '1 second'", [](connectors::PreparedSource& prepared) {
            prepared.source =
                connectors::make_stamped_source(std::make_unique<SteadyBids>(), prepared.relations);
        });
    engine.run(
        "CREATE MATERIALIZED VIEW closed AS SELECT window_end, count(*) AS bids, sum(price) FROM "
        "TUMBLE(bids, at, 1000) GROUP BY window_end EMIT ON WINDOW CLOSE");
    print_heading("After 100,000,000 events through a closing window with RETAIN ROWS, and after 10,000,000");
    const Footprint early = footprint_at(10'000'000, engine, folder.path());
    const Footprint late = footprint_at(100'000'000, engine, folder.path());
    const auto print = [&](std::string_view measure, double Footprint::* bytes) {
        print_line(measure, as_size(static_cast<std::size_t>(late.*bytes)),
                   fmt::format("{:.2f} times {}", late.*bytes / early.*bytes,
                               as_size(static_cast<std::size_t>(early.*bytes))));
    };
    print("  memory", &Footprint::memory_bytes);
    print("  the workspace file and its log", &Footprint::file_bytes);
}

}  // namespace tideline::bench
