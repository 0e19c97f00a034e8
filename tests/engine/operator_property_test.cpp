// Runs random plans over random histories, and compares their output at every time with the naive answer.
// Batches span several times, there may be several workers, and indexes run ahead of their readers and are
// compacted behind them.

#include "plan/explain.h"
#include "support/naive_evaluator.h"
#include "support/query_generator.h"
#include "support/seeds.h"
#include "support/standalone_planner.h"
#include "support/suites.h"
#include "support/teamwork.h"

namespace tideline::testing {
namespace {

constexpr Time kTimes = 24;

class Trial {
public:
    explicit Trial(unsigned seed)
        : generator_(seed, true), arrangements_(seed % 3 == 0 ? 2 + seed % 9 / 3 : 1) {
        for (int i = 0; i < 3; ++i) {
            const catalog::Object& table =
                planner_.create_table(fmt::format("CREATE TABLE t{} (a int, b int, c int)", i));
            invent_history(table);
            const catalog::Object& index =
                planner_.create_index(fmt::format("CREATE INDEX i{0} ON t{0} ({1})", i, i == 0 ? "b" : "a"));
            for (auto& at_time : contents_) at_time[index.id] = at_time[table.id];
            indexes_.emplace_back(compute::DataflowSpec{index.id, index.as<catalog::Index>()->plan, 0,
                                                        kEndOfTime, index.as<catalog::Index>()->key.columns},
                                  arrangements_);
        }
        invent_events(
            planner_.create_table("CREATE TABLE events (a int, b int, c int, WATERMARK FOR c AS c - 3)"));
        query = seed % 7 == 0 ? generator_.event_query() : generator_.query();
        plan = planner_.plan(query, seed % 2 == 0, {seed % 5 == 0 ? generator_.below(128) : 0});
    }

    /// The first time at which the output is wrong.
    std::optional<Time> run() {
        const Time as_of = generator_.below(6);
        const Time until = generator_.below(8) == 0 ? as_of + 1 : kTimes;
        Teamwork dataflow({.plan = plan, .as_of = as_of, .until = until}, arrangements_);
        Contents seen;
        for (Time lower = as_of; lower < until;) {
            const Time upper = std::min(until, lower + 1 + generator_.below(5));
            advance_indexes(upper + generator_.below(3));
            feed(dataflow, lower, upper, lower == as_of);
            while (!dataflow.run(1 + generator_.below(50)))
                advance_indexes(indexes_upper_ + (generator_.below(20) == 0 ? 1 : 0));
            const Batch output = dataflow.take_output();
            for (auto delta = output.deltas.begin(); lower < upper; ++lower) {
                if (delta != output.deltas.end() && delta->time == lower) apply(*delta++, seen);
                Contents wanted = evaluate_naively(*plan, contents_[lower], lower);
                had_rows |= !wanted.rows.empty();
                had_errors |= !wanted.errors.empty();
                wanted.errors.add(seen.errors, -1);
                if (wanted.rows == seen.rows && wanted.errors.empty()) continue;
                for (const std::string& line :
                     plan::explain(*plan, [&](ObjectId id) { return planner_.catalog.get(id).name.name; }))
                    qWarning("%s", line.c_str());
                qWarning("the difference is in: %s",
                         wanted.errors.empty() ? "the rows" : wanted.errors.first().what());
                return lower;
            }
            for (const compute::SharedArrangements& share : arrangements_) {
                for (const auto& [id, arrangement] : share) arrangement->compact(upper - 1);
            }
        }
        return {};
    }

    std::string query;
    plan::PlanPtr plan;
    bool had_rows = false;
    bool had_errors = false;

private:
    void invent_history(const catalog::Object& table) {
        Bag rows;
        for (Time time = 0; time < kTimes; ++time) {
            Delta& delta = history_[table.id].emplace_back(Delta{time});
            for (std::size_t changes = generator_.below(time == 0 ? 8 : 4); changes > 0; --changes) {
                Row row;
                while (row.size() < 3)
                    row.push_back(generator_.below(7) == 0 ? Value()
                                                           : Value(static_cast<Word>(generator_.below(5))));
                const bool removes = generator_.below(14) < rows.size();
                if (removes)
                    row = std::next(rows.begin(), static_cast<Word>(generator_.below(rows.size())))->first;
                const Diff diff = removes ? -1 : 1 + static_cast<Diff>(generator_.below(6) / 5);
                add_to(rows, row, diff);
                // Any order will do within a time, even a retraction before its row.
                BlockWriter writer(types_of(table.columns));
                writer.push(row, diff);
                delta.blocks.insert(generator_.below(2) == 0 ? delta.blocks.begin() : delta.blocks.end(),
                                    writer.take().front());
            }
            contents_[time][table.id] = rows;
        }
    }

    /// No row is late, and the watermark follows the rows.
    void invent_events(const catalog::Object& table) {
        const catalog::Object& watermarks = planner_.catalog.resolve("", "events_watermark");
        const auto change = [&](const catalog::Object& relation, Time time, const Row& row, Diff diff) {
            BlockWriter writer(types_of(relation.columns));
            writer.push(row, diff);
            history_[relation.id][time].blocks.push_back(writer.take().front());
            for (Time later = time; later < kTimes; ++later) add_to(contents_[later][relation.id], row, diff);
        };
        std::optional<Word> watermark;
        for (Time time = 0; time < kTimes; ++time) {
            for (const catalog::Object* relation : {&table, &watermarks}) {
                history_[relation->id].push_back({time});
                contents_[time].try_emplace(relation->id);
            }
            const std::optional<Word> before = watermark;
            for (std::size_t rows = generator_.below(3); rows > 0; --rows) {
                const Word at = before.value_or(0) + static_cast<Word>(generator_.below(8));
                change(table, time,
                       {Value(static_cast<Word>(generator_.below(2))),
                        Value(static_cast<Word>(generator_.below(5))), Value(at)},
                       1);
                watermark = std::max(watermark.value_or(at - 3), at - 3);
            }
            if (before) change(watermarks, time, {Value(*before), {}, {}}, -1);
            if (watermark) change(watermarks, time, {Value(*watermark), {}, {}}, 1);
        }
    }

    void feed(Teamwork& dataflow, Time lower, Time upper, bool with_snapshot) {
        for (const auto& [id, history] : history_) {
            std::vector<Delta> deltas(history.begin() + static_cast<Word>(lower),
                                      history.begin() + static_cast<Word>(upper));
            for (Time earlier = 0; with_snapshot && earlier < lower; ++earlier)
                deltas.front().add(history[earlier]);
            dataflow.feed(id, deltas);
        }
        dataflow.advance(upper);
    }

    void advance_indexes(Time upper) {
        upper = std::clamp(upper, indexes_upper_, kTimes);
        for (Teamwork& index : indexes_) {
            feed(index, indexes_upper_, upper, false);
            while (!index.run(100)) {
            }
        }
        indexes_upper_ = upper;
    }

    static void apply(const Delta& delta, Contents& contents) {
        contents.errors.add(delta.errors);
        std::set<Row> changed;
        for (const BlockPtr& block : delta.blocks) {
            for (std::size_t i = 0; i < block->size(); ++i) {
                ensure(block->diffs()[i] != 0 && changed.insert(block->row(i)).second,
                       "output is consolidated");
                add_to(contents.rows, block->row(i), block->diffs()[i]);
            }
        }
    }

    QueryGenerator generator_;
    StandalonePlanner planner_;
    std::map<ObjectId, std::vector<Delta>> history_;
    std::array<std::map<ObjectId, Bag>, kTimes> contents_;
    std::vector<compute::SharedArrangements> arrangements_;  ///< By worker.
    std::list<Teamwork> indexes_;
    Time indexes_upper_ = 0;
};

}  // namespace

class OperatorPropertyTest : public QObject {
    Q_OBJECT

private slots:
    void every_operator_matches_the_naive_evaluator() {
        std::set<std::size_t> operators;
        std::size_t with_errors = 0;
        constexpr unsigned kUsualSeeds = 600;
        const auto all_seeds = seeds(kUsualSeeds);
        for (const unsigned seed : all_seeds) {
            Trial trial(seed);
            const std::optional<Time> wrong = trial.run();
            QVERIFY2(!wrong,
                     fmt::format("seed {}, time {}: {}", seed, wrong.value_or(0), trial.query).c_str());
            with_errors += trial.had_errors ? 1 : 0;
            for (const plan::Node& node : trial.plan->nodes) {
                if (trial.had_rows) operators.insert(node.op.index());
            }
        }
        if (all_seeds.size() < kUsualSeeds) return;
        // All but Exchange, which only the workers see.
        QCOMPARE(operators.size(), std::variant_size_v<decltype(plan::Node::op)> - 1);
        QVERIFY(with_errors > 0);
    }
};

TIDELINE_SUITE(OperatorPropertyTest);

}  // namespace tideline::testing

#include "operator_property_test.moc"
