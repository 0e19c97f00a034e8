#include "bench/live_engine.h"

#include "connectors/event_time/watermark.h"
#include "core/values/text_form.h"
#include "support/cells.h"

namespace tideline::bench {
namespace {

class ScriptedSource final : public connectors::Source {
public:
    ScriptedSource(LiveEngine::Script script, const connectors::SourceRelation& relation)
        : script_(std::move(script)), terms_(relation.event_time) {
        if (terms_.watermark) judge_.emplace(terms_, relation.columns);
    }

    void start(connectors::Feed& feed, const std::optional<connectors::Resumption>& /*resumption*/) override {
        feed.report(connectors::SourceStatus::Running, "");
        commit(feed, 0);
    }

private:
    void commit(connectors::Feed& feed, Time time) {
        std::optional<Blocks> changes = script_(time);
        const bool has_ended = !changes;
        std::vector<Batch> batches;
        for (Blocks& blocks : by_relation(std::move(changes).value_or(Blocks()), has_ended)) {
            batches.push_back({time, has_ended ? kEndOfTime : time + 1});
            if (!blocks.empty()) batches.back().deltas.push_back({time, std::move(blocks)});
        }
        feed.commit_batches(std::move(batches), std::to_string(time), false, [this, &feed, time, has_ended] {
            if (!has_ended) commit(feed, time + 1);
        });
    }

    /// Rows are judged as any source's are, but each batch keeps its own time and does not take the clock's.
    std::vector<Blocks> by_relation(Blocks rows, bool has_ended) {
        if (!judge_) return {std::move(rows)};
        connectors::JudgedRows judged = judge_->judge(rows, {}, 0);
        const connectors::Watermark latest{has_ended ? kInfiniteFuture : judge_->watermark()};
        return {std::move(judged.on_time), std::move(judged.late),
                latest.replacing(std::exchange(shown_, latest), terms_.time->type)};
    }

    LiveEngine::Script script_;
    catalog::EventTime terms_;
    std::optional<connectors::Judge> judge_;
    connectors::Watermark shown_;
};

/// Settles `ended` at a request's last event.
void notice_end(const adapter::Event& event, std::promise<void>& ended) {
    if (const auto* failure = std::get_if<adapter::Failure>(&event))
        ended.set_exception(std::make_exception_ptr(failure->error));
    if (std::holds_alternative<adapter::Done>(event)) ended.set_value();
}

}  // namespace

LiveEngine::LiveEngine(const std::string& workspace)
    : database_(*runtime_, {}, {workspace},
                [this](const std::string& name, connectors::PreparedSource& prepared) {
                    if (stand_ins_.contains(name)) stand_ins_.at(name)(prepared);
                }) {}

std::pair<Schema, Blocks> LiveEngine::execute(const std::string& sql) {
    Schema columns;
    Blocks blocks;
    const auto ended = std::make_shared<std::promise<void>>();
    client_->submit({sql, [&, ended](const adapter::Event& event) {
                         if (const auto* started = std::get_if<adapter::Started>(&event))
                             columns = started->columns;
                         if (const auto* result = std::get_if<adapter::ResultRows>(&event))
                             blocks.push_back(result->rows);
                         notice_end(event, *ended);
                     }});
    ended->get_future().get();
    return {std::move(columns), std::move(blocks)};
}

Schema LiveEngine::columns_of(const std::string& relation) {
    return execute(fmt::format("SELECT * FROM {} WHERE false", relation)).first;
}

TextRows LiveEngine::run(const std::string& sql) {
    const auto [columns, blocks] = execute(sql);
    TextRows rows;
    for (const BlockPtr& block : blocks) {
        for (std::size_t row = 0; row < block->size(); ++row)
            rows.insert(rows.end(), block->diffs()[row], testing::cells_of(columns, *block, row, ""));
    }
    return rows;
}

LiveEngine::StandIn LiveEngine::scripted(Script script) const {
    const Script held = [release = release_, script = std::move(script)](Time time) {
        if (time > 0) release.wait();
        return script(time);
    };
    return [held](connectors::PreparedSource& prepared) {
        prepared.source = std::make_unique<ScriptedSource>(held, prepared.relations.front());
        prepared.carries_times = true;
    };
}

void LiveEngine::create_source(const std::string& name, std::string_view columns, Script script) {
    stand_ins_[name] = scripted(std::move(script));
    run(fmt::format("CREATE SOURCE {} ({}) FROM MANUAL WITH (timeline = 'scripted')", name, columns));
}

/// A manual source can have no watermark, so this is defined over files, which need not exist.
void LiveEngine::create_event_source(const std::string& name, std::string_view columns,
                                     std::string_view options, StandIn stand_in) {
    stand_ins_[name] = std::move(stand_in);
    run(fmt::format("CREATE SOURCE {} ({}) FROM FILE 'unread/*' WITH (tail = true, {}) FORMAT JSON", name,
                    columns, options));
}

std::future<void> LiveEngine::subscribe(const std::string& query, OnChanges on_changes) {
    const auto begun = std::make_shared<std::optional<std::promise<void>>>(std::in_place);
    const auto ended = std::make_shared<std::promise<void>>();
    const std::future<void> beginning = (*begun)->get_future();
    std::future<void> end = ended->get_future();
    subscribers_.emplace_back(database_.connect())
        ->submit({fmt::format("SUBSCRIBE ({}) AS OF 0", query),
                  [begun, ended, on_changes = std::move(on_changes)](const adapter::Event& event) {
                      const auto* changes = std::get_if<adapter::Changes>(&event);
                      if (changes != nullptr) on_changes(*changes);
                      notice_end(event, *ended);
                      if (changes != nullptr || std::holds_alternative<adapter::Failure>(event))
                          *begun = std::nullopt;
                  }});
    beginning.wait();
    return end;
}

}  // namespace tideline::bench
