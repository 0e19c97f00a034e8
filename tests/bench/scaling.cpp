// Whether the cost of one changed row follows the change, and not the data.

#include "bench/bare_dataflow.h"
#include "bench/orders.h"
#include "bench/results.h"
#include "bench/suites.h"
#include "bench/timing.h"
#include "support/standalone_planner.h"

namespace tideline::bench {
namespace {

enum class Change : std::uint8_t { DeleteAny, DeleteLast, UpdateAny };

/// Tables `a` and `b` each hold `(id, value)` for the ids from zero, with scattered values below their size.
struct ScalingCase {
    std::string_view name;
    std::string_view query;
    Change change = Change::DeleteAny;
};

constexpr std::array kScalingCases{
    ScalingCase{"outer join", "SELECT a.id, b.id FROM a FULL JOIN b ON b.id = a.value"},
    ScalingCase{"NOT IN", "SELECT id FROM b WHERE id NOT IN (SELECT value FROM a)"},
    ScalingCase{"distinct aggregate", "SELECT id % 10, count(DISTINCT value) FROM a GROUP BY 1"},
    ScalingCase{"the maximum of one group", "SELECT max(id) FROM a", Change::DeleteLast},
    ScalingCase{"top-k", "SELECT * FROM a ORDER BY id DESC LIMIT 10", Change::DeleteLast},
    ScalingCase{"row_number in one partition", "SELECT value, row_number() OVER (ORDER BY id) FROM a",
                Change::UpdateAny},
    ScalingCase{"lag in one partition", "SELECT id, lag(value) OVER (ORDER BY id) FROM a"},
    ScalingCase{"recursion, near the leaves",
                "WITH RECURSIVE r (id) AS (SELECT 0::bigint UNION SELECT a.id FROM r JOIN a ON a.id / 2 = "
                "r.id) SELECT * FROM r",
                Change::DeleteLast},
    ScalingCase{"one key with every row", "SELECT a.id, b.value FROM a JOIN b ON b.id = a.id / 10000000"},
    ScalingCase{"sessions, of a few rows each",
                "SELECT window_start, window_end, count(*) FROM SESSION(a, value, 2) GROUP BY 1, 2"},
    ScalingCase{"the end of one session with every row",
                "SELECT window_start, window_end, count(*) FROM SESSION(a, id, 5) GROUP BY 1, 2",
                Change::DeleteLast},
    ScalingCase{"ASOF JOIN, on the left", "SELECT a.id, b.id FROM a ASOF JOIN b ON a.value >= b.value"},
    ScalingCase{"ASOF JOIN, on the right", "SELECT b.id, a.id FROM b ASOF JOIN a ON b.value >= a.value"},
    ScalingCase{"BETWEEN join",
                "SELECT a.id, b.id FROM a JOIN b ON b.value BETWEEN a.value - 2 AND a.value + 2"},
    ScalingCase{"BETWEEN join, with an equality of ten values",
                "SELECT a.id, b.id FROM a JOIN b ON b.id % 10 = a.id % 10 AND a.value BETWEEN b.value - 20 "
                "AND b.value + 20"},
};

/// In seconds. Each change is made and then undone, which must leave the view as it was.
double cost_of_one_change(const ScalingCase& scaling, std::uint32_t size) {
    testing::StandalonePlanner planner;
    const ObjectId a = planner.create_table("CREATE TABLE a (id bigint, value bigint)").id;
    const ObjectId b = planner.create_table("CREATE TABLE b (id bigint, value bigint)").id;
    const auto rows = [&](std::uint32_t first, std::uint32_t count, Diff diff, Word added = 0) {
        BlockWriter writer({TypeId::BigInt, TypeId::BigInt});
        for (std::uint32_t id = first; id < first + count; ++id)
            writer.push({Value(Word{id}), Value(scramble(id) % size + added)}, diff);
        return writer.take();
    };
    BareDataflow dataflow(planner.plan(std::string(scaling.query)));
    dataflow.feed(a, rows(0, size, 1));
    dataflow.feed(b, rows(0, size, 1));
    dataflow.finish();

    std::uint64_t net_change = 0;
    bool has_changed = false;
    const auto change = [&](std::uint32_t id, Diff diff) {
        Blocks changes = rows(id, 1, diff);
        if (scaling.change == Change::UpdateAny) changes.push_back(rows(id, 1, -diff, 1).front());
        dataflow.feed(a, std::move(changes));
        for (const BlockPtr& block : dataflow.finish()) {
            has_changed = true;
            for (std::size_t row = 0; row < block->size(); ++row)
                net_change +=
                    fingerprint(block->column(0).word(row), block->column(block->width() - 1).word(row)) *
                    block->diffs()[row];
        }
    };
    constexpr std::uint32_t kRowsPerSample = 200;
    std::vector<double> samples(51);
    std::uint32_t turn = 0;
    for (double& sample : samples) {
        sample = seconds_for([&] {
            for (std::uint32_t i = 0; i < kRowsPerSample; ++i, ++turn) {
                const std::uint32_t id =
                    scaling.change == Change::DeleteLast ? size - 1 - turn % 2 : scramble(~turn) % size;
                change(id, -1);
                change(id, 1);
            }
        });
    }
    check(has_changed && net_change == 0, "undoing a change restores the view");
    return median(samples) / (2 * kRowsPerSample);
}

}  // namespace

void run_scaling(const Options& /*options*/) {
    print_heading("One changed row among 1,000,000, and among 100,000");
    for (const ScalingCase& scaling : kScalingCases) {
        const double small = cost_of_one_change(scaling, 100'000);
        const double large = cost_of_one_change(scaling, 1'000'000);
        print_line(fmt::format("  {}", scaling.name), as_time(large),
                   fmt::format("{:.2f} times {}", large / small, as_time(small)));
    }
}

}  // namespace tideline::bench
