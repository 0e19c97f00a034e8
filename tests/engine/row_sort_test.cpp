// Sorting by digits, and keeping only the first rows, against plain comparison.
#include <numeric>
#include <random>

#include "compute/first_rows.h"
#include "core/rows/consolidator.h"
#include "core/rows/row_sort.h"
#include "core/values/numbers/numeric.h"
#include "support/suites.h"

namespace tideline {
namespace {

const std::vector<Type> sorted_types{TypeId::BigInt, TypeId::Text, TypeId::Double, TypeId::Numeric,
                                     TypeId::Boolean};

}  // namespace

class RowSortTest : public QObject {
    Q_OBJECT

    /// With few values to a column as often as with many, so that later keys matter.
    static Block random_rows(std::mt19937_64& random) {
        const auto below = [&](std::uint64_t limit) { return static_cast<Word>(random() % limit); };
        const std::uint64_t spread = std::uint64_t{1} << (1 + below(4) * 15);
        const std::string prefix(below(3) * below(150), 'p');
        const bool has_one_scale = below(2) == 0;
        Block rows(sorted_types);
        for (Word left = below(3) == 0 ? below(40) : below(3000); left > 0; --left) {
            const Word number = below(spread) - static_cast<Word>(spread / 2);
            Row row{Value(number),
                    Value(prefix + std::string(below(16), below(2) == 0 ? 'a' : '\xc3') +
                          std::to_string(below(spread))),
                    Value(std::bit_cast<Word>(
                        number == 0 && below(2) == 0 ? -0.0 : static_cast<double>(number) / 3)),
                    Value(Numeric::parse(std::to_string(below(spread) - 1) +
                                         (has_one_scale || below(2) == 0 ? ".50" : ".5"))
                              .encode()),
                    Value(below(2))};
            if (below(4) == 0) row[below(row.size())] = Value();
            rows.push(row, 1 + below(2));
        }
        return rows;
    }

    static std::vector<SortKey> random_keys(std::mt19937_64& random) {
        std::vector<SortKey> keys(random() % 4);
        for (SortKey& key : keys)
            key = {static_cast<std::uint32_t>(random() % sorted_types.size()), random() % 2 == 0,
                   random() % 2 == 0};
        return keys;
    }

    /// Each copy by itself.
    static std::vector<Row> first_of(Chunk rows, const RowOrder& order, std::size_t count) {
        Consolidator sorted(sorted_types);
        sorted.add(rows);
        sorted.sort(order);
        std::vector<Row> first;
        for (Block block(sorted_types); sorted.drain(block);) {
            for (std::size_t i = 0; i < block.size(); ++i)
                first.insert(first.end(), block.diffs()[i], block.row(i));
        }
        first.resize(std::min(count, first.size()));
        return first;
    }

private slots:
    void digits_give_the_order_of_comparison() {
        for (std::uint64_t seed = 0; seed < 300; ++seed) {
            std::mt19937_64 random(seed);
            Consolidator distinct(sorted_types);
            distinct.add(random_rows(random).chunk());
            const RowSet& rows = distinct.counts();
            const RowOrder order(sorted_types, random_keys(random));
            std::vector<Slot> expected(rows.slot_limit());
            std::iota(expected.begin(), expected.end(), 0);
            std::vector<Slot> sorted = expected;
            std::ranges::sort(expected, [&](Slot a, Slot b) { return order.less(rows.row(a), rows.row(b)); });
            sort_rows(sorted, rows, order);
            QVERIFY2(sorted == expected, qPrintable(QString("seed %1").arg(seed)));
        }
    }

    void the_first_rows_are_those_of_a_whole_sort() {
        for (std::uint64_t seed = 0; seed < 100; ++seed) {
            std::mt19937_64 random(seed);
            const RowOrder order(sorted_types, random_keys(random));
            const std::size_t wanted = 1 + random() % (seed % 2 == 0 ? 5 : 900);
            compute::FirstRows first(sorted_types, order.keys(), wanted);
            Block all(sorted_types);
            for (int chunks = 0; chunks < 4; ++chunks) {
                const Block rows = random_rows(random);
                all.append(rows.chunk());
                first.add(rows.chunk());
            }
            const Chunk kept = first.take();
            QVERIFY(kept.size() <= 2 * wanted + kBlockRows);
            QVERIFY2(first_of(kept, order, wanted) == first_of(all.chunk(), order, wanted),
                     qPrintable(QString("seed %1").arg(seed)));
        }
    }
};

TIDELINE_SUITE(RowSortTest);

}  // namespace tideline

#include "row_sort_test.moc"
