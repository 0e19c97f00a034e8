// A join's own rows, against a map.
#include <random>

#include "compute/factored_rows.h"
#include "support/suites.h"

namespace tideline::compute {

class FactoredRowsTest : public QObject {
    Q_OBJECT

    /// The count and the total of each key and rest.
    using Contents = std::map<std::pair<Word, std::string>, std::pair<Diff, Word>>;

    const std::vector<Type> key_{TypeId::BigInt};
    const std::vector<Type> rest_{TypeId::Text};

    /// Its groups come second in each record, as those of a join's right side do.
    struct Side {
        Side(std::span<const Type> key, std::span<const Type> rest)
            : keys(key, FactoredRows::group_bytes(0) + FactoredRows::group_bytes(1)),
              other(keys, rest, 0),
              rows(keys, rest, 1) {}

        JoinKeys keys;
        FactoredRows other, rows;
    };

    /// Each row is a key, a rest and an amount.
    void update(Side& side, const std::vector<std::pair<Row, Diff>>& updates) const {
        Block block(std::vector<Type>{key_[0], rest_[0], TypeId::BigInt});
        for (const auto& [row, diff] : updates) block.push(row, diff);
        PackedRows keys(key_);
        keys.pack(block.chunk().columns.first(1), block.size());
        Buffer<Word> amounts;
        amounts.append({block.column(2).words(), block.size()});
        Buffer<Slot> found;
        side.keys.intern(keys, found);
        side.rows.update(found, block.chunk().columns.subspan(1, 1), block.diffs(), {&amounts, 1});
    }

    Contents read(Side& side, Word key_count) const {
        FactoredRows& rows = side.rows;
        Block wanted(key_);
        for (Word key = 0; key < key_count; ++key) wanted.push({Value(key)}, 1);
        PackedRows keys(key_);
        keys.pack(wanted.chunk().columns, wanted.size());
        Buffer<Slot> found;
        side.keys.find(keys, found);
        rows.start_reading(found);
        Buffer<std::uint32_t> places;
        Buffer<Match> matches;
        Buffer<Int128> totals;
        for (std::size_t before = SIZE_MAX; std::exchange(before, matches.size()) != matches.size();)
            rows.read(places, matches, totals);
        Contents contents;
        for (std::size_t i = 0; i < matches.size(); ++i) {
            auto& [count, total] =
                contents[{places[i], std::string(rows.rests().datum(matches[i].row, 0).bytes)}];
            count += matches[i].count;
            total += static_cast<Word>(totals[i]);
        }
        return contents;
    }

private slots:
    void holds_what_a_map_does_as_groups_grow_and_shrink() {
        for (unsigned seed = 0; seed < 24; ++seed) {
            std::mt19937 random(seed);
            const auto below = [&](Word limit) { return static_cast<Word>(random() % limit); };
            const Word keys = 1 + Word{seed} % 4 * 20;
            const Word rests = Word{2} << seed / 2;
            Side side(key_, rest_);
            Contents expected;
            std::vector<Row> present;
            for (int turn = 0; turn < 20 || !present.empty(); ++turn) {
                std::vector<std::pair<Row, Diff>> updates;
                for (Word left = below(400); left > 0; --left) {
                    const bool adds = turn < 20 && (present.empty() || below(4) > 0);
                    if (adds)
                        present.push_back(
                            {Value(below(keys)), Value(std::to_string(below(rests))), Value(below(5) - 2)});
                    if (present.empty()) break;
                    if (!adds) std::swap(present[below(std::ssize(present))], present.back());
                    const auto& [row, diff] = updates.emplace_back(present.back(), adds ? 1 : -1);
                    auto& [count, total] = expected[{row[0].word(), row[1].bytes()}];
                    count += diff;
                    total += diff * row[2].word();
                    if (!adds) present.pop_back();
                }
                std::ranges::shuffle(updates, random);
                update(side, updates);
                std::erase_if(expected, [](const auto& entry) { return entry.second.first == 0; });
                QVERIFY(read(side, keys) == expected);
            }
            QCOMPARE(side.keys.size() + side.rows.rests().size(), std::size_t{0});
        }
    }

    void stores_a_repeated_string_once() {
        constexpr Word kRows = 1000;
        const std::string label(10'000, 'x');
        std::vector<std::pair<Row, Diff>> updates;
        updates.reserve(kRows);
        for (Word key = 0; key < kRows; ++key)
            updates.emplace_back(Row{Value(key), Value(label), Value(0)}, 1);
        Side side(key_, rest_);
        update(side, updates);
        QCOMPARE(std::ssize(read(side, kRows)), kRows);
        QVERIFY(side.keys.memory() + side.rows.memory() < kRows * label.size() / 50);
    }

    void rows_that_differ_otherwise_share_a_common_string() {
        constexpr Word kRows = 20'000;
        const auto label_of = [](Word id) { return std::string(400, static_cast<char>('a' + id % 7)); };
        const std::vector<Type> types{TypeId::BigInt, TypeId::Text};
        Block block(types);
        for (Word id = 0; id < kRows; ++id) block.push({Value(id), Value(label_of(id))}, 1);
        PackedRows packed(types);
        packed.pack(block.chunk().columns, block.size());
        RowSet rows(types, 0);
        Buffer<Slot> stored;
        rows.intern(packed, stored);
        for (Word id = 0; id < kRows; id += 2) rows.erase(stored[id]);
        rows.intern(packed, stored);
        for (Word id = 0; id < kRows; ++id) QVERIFY(rows.datum(stored[id], 1).bytes == label_of(id));
        QVERIFY(rows.memory() < kRows * label_of(0).size() / 4);
    }
};

TIDELINE_SUITE(FactoredRowsTest);

}  // namespace tideline::compute

#include "factored_rows_test.moc"
