// The core workload through the whole engine: a source, storage, a replica and a subscriber.

#include <QTemporaryDir>

#include "bench/live_engine.h"
#include "bench/orders.h"
#include "bench/results.h"
#include "bench/suites.h"
#include "bench/timing.h"

namespace tideline::bench {
namespace {

struct Pipeline {
    std::uint32_t batch;
    bool is_durable = false;
    std::string size = "small";
};

double measure_pipeline(View view, const Pipeline& pipeline) {
    constexpr std::uint32_t kChanges = 4'000'000;
    const QTemporaryDir folder;
    std::uint64_t contents = 0;
    LiveEngine engine(pipeline.is_durable ? folder.filePath("bench.tideline").toStdString() : "");
    engine.run("DROP CLUSTER REPLICA main.r1");
    engine.run(fmt::format("CREATE CLUSTER REPLICA main.r1 (SIZE = '{}')", pipeline.size));
    engine.create_source("customers", kCustomerColumns,
                         [](Time time) { return time == 0 ? std::optional(all_customers()) : std::nullopt; });
    engine.create_source("orders", kOrderColumns,
                         [batch = pipeline.batch](Time time) -> std::optional<Blocks> {
                             if (time == 0) return order_changes(0, kOrders);
                             if (time > kChanges / batch) return {};
                             return order_changes(kOrders + (time - 1) * batch, batch);
                         });
    std::future<void> end = engine.subscribe(
        query_of(view), [&](const adapter::Changes& changes) { contents += fingerprint(changes.rows); });
    const double seconds = seconds_for([&] {
        engine.release_sources();
        end.get();
    });
    check(contents == expected_fingerprint(view, kChanges), "the subscriber has the query's answer");
    return kChanges / seconds;
}

}  // namespace

void run_pipeline(const Options& options) {
    const auto rate = [&](View view, const Pipeline& pipeline) {
        return median_of(options.runs, [&] { return measure_pipeline(view, pipeline); });
    };
    print_heading("The same orders, from a source to a subscriber");
    for (const std::uint32_t batch : {1'000, 100'000}) {
        for (const View view : kViews) {
            const double in_memory = rate(view, {batch});
            std::string beside = as_rate(rate(view, {batch, true})) + " durable";
            if (batch > kBlockRows) {
                const double by_two = rate(view, {batch, false, "medium"});
                beside +=
                    fmt::format("; two workers {}, {:.2f} times one", as_rate(by_two), by_two / in_memory);
            }
            print_line(fmt::format("  {}, batches of {}", name_of(view), batch), as_rate(in_memory), beside);
        }
    }
}

}  // namespace tideline::bench
