// The whole engine on real threads, with calls that wait for it, and with sources that read from memory.
#pragma once

#include <future>

#include "adapter/database/database.h"

namespace tideline::bench {

/// Each row as its values' text.
using TextRows = std::vector<std::vector<std::string>>;

class LiveEngine {
public:
    /// Gives a source's changes at each time from zero on, and nothing once it has ended. It may wait.
    using Script = std::function<std::optional<Blocks>(Time)>;
    /// Puts another source in the place of the one that a definition has prepared.
    using StandIn = std::function<void(connectors::PreparedSource&)>;
    using OnChanges = std::function<void(const adapter::Changes&)>;

    explicit LiveEngine(const std::string& workspace = "");

    std::pair<Schema, Blocks> execute(const std::string& sql);
    TextRows run(const std::string& sql);
    Schema columns_of(const std::string& relation);
    std::string value(const std::string& sql) { return run(sql).at(0).at(0); }

    /// On a timeline that all such sources share. It stops after time zero, until `release_sources`.
    void create_source(const std::string& name, std::string_view columns, Script script);
    /// The `columns` end with a WATERMARK.
    void create_event_source(const std::string& name, std::string_view columns, std::string_view options,
                             StandIn stand_in);
    /// What `create_source` puts in.
    StandIn scripted(Script script) const;
    void release_sources() { released_.set_value(); }

    /// From time zero until the sources end. Returns once the snapshot has come.
    std::future<void> subscribe(const std::string& query, OnChanges on_changes);

    Runtime& runtime() { return *runtime_; }
    adapter::Database& database() { return database_; }

private:
    std::unique_ptr<Runtime> runtime_ = make_system_runtime();
    std::map<std::string, StandIn> stand_ins_;
    adapter::Database database_;
    std::unique_ptr<adapter::Client> client_ = database_.connect();
    std::vector<std::unique_ptr<adapter::Client>> subscribers_;
    std::promise<void> released_;
    std::shared_future<void> release_ = released_.get_future();
};

}  // namespace tideline::bench
