#include "bench/live_engine.h"

#include "connectors/source.h"
#include "core/values/text_form.h"
#include "support/cells.h"

namespace tideline::bench {
namespace {

class ScriptedSource final : public connectors::Source {
public:
    explicit ScriptedSource(LiveEngine::Script script) : script_(std::move(script)) {}

    void start(connectors::Feed& feed, const std::optional<connectors::Resumption>& /*resumption*/) override {
        feed.report(connectors::SourceStatus::Running, "");
        commit(feed, 0);
    }

private:
    void commit(connectors::Feed& feed, Time time) {
        std::optional<Blocks> changes = script_(time);
        if (!changes) return feed.commit_timed({time, kEndOfTime}, "ended", {});
        feed.commit_timed({time, time + 1, {{time, std::move(*changes)}}}, std::to_string(time),
                          [this, &feed, time] { commit(feed, time + 1); });
    }

    LiveEngine::Script script_;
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
                    if (scripts_.contains(name))
                        prepared.source = std::make_unique<ScriptedSource>(scripts_.at(name));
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

void LiveEngine::create_source(const std::string& name, std::string_view columns, Script script) {
    scripts_[name] = [release = release_, script = std::move(script)](Time time) {
        if (time > 0) release.wait();
        return script(time);
    };
    run(fmt::format("CREATE SOURCE {} ({}) FROM MANUAL WITH (timeline = 'scripted')", name, columns));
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
