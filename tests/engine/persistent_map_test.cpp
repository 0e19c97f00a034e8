#include "core/persistent_map.h"

#include <map>
#include <random>

#include "support/seeds.h"
#include "support/suites.h"

namespace tideline::testing {

class PersistentMapTest : public QObject {
    Q_OBJECT

private slots:
    /// Any version may be changed, so they branch.
    void every_version_is_like_a_map_of_its_own() {
        for (const unsigned seed : seeds(20)) {
            std::mt19937 random(seed);
            std::vector<std::pair<PersistentMap<int, int>, std::map<int, int>>> versions(1);
            for (int value = 0; value < 300; ++value) {
                auto [map, model] = versions[versions.size() - 1 - random() % std::min(value + 1, 4)];
                const int key = static_cast<int>(random() % 40);
                if (random() % 3 == 0) {
                    map.erase(key);
                    model.erase(key);
                } else {
                    map.set(key, value);
                    model[key] = value;
                }
                versions.emplace_back(map, model);
            }
            for (const auto& [map, model] : versions) {
                const int from = static_cast<int>(random() % 40);
                QVERIFY2(entries_from(map, from) == Entries(model.lower_bound(from), model.end()),
                         qPrintable(QString("seed %1").arg(seed)));
                QCOMPARE(map.find(from) != nullptr, model.contains(from));
                const auto& [other, other_model] = versions[random() % versions.size()];
                QVERIFY2(differences(map, other) == differences(model, other_model),
                         qPrintable(QString("seed %1").arg(seed)));
            }
        }
    }

    void a_comparison_looks_only_at_what_differs() {
        PersistentMap<CountedKey, int> map;
        for (int key = 0; key < 20'000; ++key) map.set({key}, key);
        PersistentMap<CountedKey, int> changed = map;
        changed.set({12'345}, -1);
        CountedKey::comparisons = 0;
        int found = 0;
        map.compare(changed, [&](const int* /*own*/, const int* /*others*/) { ++found; });
        QCOMPARE(found, 1);
        QVERIFY(CountedKey::comparisons < 500);
    }

private:
    using Entries = std::vector<std::pair<int, int>>;

    struct CountedKey {
        std::strong_ordering operator<=>(const CountedKey& other) const {
            ++comparisons;
            return value <=> other.value;
        }
        bool operator==(const CountedKey&) const = default;

        static inline int comparisons = 0;
        int value;
    };

    static Entries entries_from(const PersistentMap<int, int>& map, int from) {
        Entries entries;
        map.scan(from, [&](int key, int value) {
            entries.emplace_back(key, value);
            return true;
        });
        return entries;
    }

    /// Each is the two values of a key, with -1 for none.
    static Entries differences(const PersistentMap<int, int>& first, const PersistentMap<int, int>& second) {
        Entries found;
        first.compare(second, [&](const int* own, const int* others) {
            found.emplace_back(own != nullptr ? *own : -1, others != nullptr ? *others : -1);
        });
        return found;
    }

    static Entries differences(const std::map<int, int>& first, const std::map<int, int>& second) {
        Entries found;
        for (int key = 0; key < 40; ++key) {
            const int own = first.contains(key) ? first.at(key) : -1;
            const int others = second.contains(key) ? second.at(key) : -1;
            if (own != others) found.emplace_back(own, others);
        }
        return found;
    }
};

TIDELINE_SUITE(PersistentMapTest);

}  // namespace tideline::testing

#include "persistent_map_test.moc"
