// The tables that QueryGenerator's queries read, with random updates at each of a few times.
#pragma once

#include "support/naive_evaluator.h"
#include "support/query_generator.h"
#include "support/standalone_planner.h"
#include "support/teamwork.h"

namespace tideline::testing {

/// Throws unless the delta is consolidated.
inline void apply_output(const Delta& delta, Contents& contents) {
    contents.errors.add(delta.errors);
    std::set<Row> changed;
    for (const BlockPtr& block : delta.blocks) {
        for (std::size_t i = 0; i < block->size(); ++i) {
            ensure(block->diffs()[i] != 0 && changed.insert(block->row(i)).second, "output is consolidated");
            add_to(contents.rows, block->row(i), block->diffs()[i]);
        }
    }
}

class RandomHistory {
public:
    static constexpr Time kTimes = 24;

    RandomHistory(StandalonePlanner& planner, QueryGenerator& generator) : generator_(generator) {
        for (int i = 0; i < 3; ++i)
            invent_history(planner.create_table(fmt::format("CREATE TABLE t{} (a int, b int, c int)", i)));
        invent_events(planner, planner.create_table(
                                   "CREATE TABLE events (a int, b int, c int, WATERMARK FOR c AS c - 3)"));
    }

    void feed(Teamwork& dataflow, Time lower, Time upper, bool with_snapshot) const {
        for (const auto& [id, history] : history_) {
            std::vector<Delta> deltas(history.begin() + static_cast<Word>(lower),
                                      history.begin() + static_cast<Word>(upper));
            for (Time earlier = 0; with_snapshot && earlier < lower; ++earlier)
                deltas.front().add(history[earlier]);
            dataflow.feed(id, deltas);
        }
        dataflow.advance(upper);
    }

    std::array<std::map<ObjectId, Bag>, kTimes> contents;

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
            contents[time][table.id] = rows;
        }
    }

    /// No row is late, and the watermark follows the rows.
    void invent_events(const StandalonePlanner& planner, const catalog::Object& table) {
        const catalog::Object& watermarks = planner.catalog.resolve("", "events_watermark");
        const auto change = [&](const catalog::Object& relation, Time time, const Row& row, Diff diff) {
            BlockWriter writer(types_of(relation.columns));
            writer.push(row, diff);
            history_[relation.id][time].blocks.push_back(writer.take().front());
            for (Time later = time; later < kTimes; ++later) add_to(contents[later][relation.id], row, diff);
        };
        std::optional<Word> watermark;
        for (Time time = 0; time < kTimes; ++time) {
            for (const catalog::Object* relation : {&table, &watermarks}) {
                history_[relation->id].push_back({time});
                contents[time].try_emplace(relation->id);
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

    QueryGenerator& generator_;
    std::map<ObjectId, std::vector<Delta>> history_;
};

}  // namespace tideline::testing
