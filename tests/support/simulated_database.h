// The real engine on one thread, with statements as calls that give text.
#pragma once

#include "adapter/database/database.h"
#include "core/overloaded.h"
#include "core/values/times/local_zone.h"
#include "support/cells.h"
#include "support/memory_secrets.h"
#include "support/simulated_disk.h"
#include "support/simulated_runtime.h"

namespace tideline::testing {

/// What a statement has sent so far.
struct Outcome {
    Schema columns;
    /// `a | b`, with NULL spelled out. A subscription's are `time | diff | a | b`, sorted within a time.
    std::vector<std::string> rows;
    std::optional<Time> as_of;
    Time progress = 0;
    std::vector<std::shared_ptr<const void>> receipts;
    std::string tag;
    std::optional<Error> error;
    bool finished = false;
    const TimeZone* time_zone = nullptr;
};

class SimulatedDatabase {
public:
    /// With a `path`, the workspace is saved there, on the simulated disk.
    explicit SimulatedDatabase(unsigned seed = 1, adapter::Limits limits = {}, std::string path = "",
                               Time start = 1000)
        : runtime(seed, start), disk(seed), path(std::move(path)), limits_(limits) {
        open();
    }

    /// Stops the program where it stands, and opens the workspace again. The disk may then fail for good,
    /// after so many writes.
    void restart(bool loses_power, std::optional<unsigned> fails_after = {}) {
        disk.is_off = true;
        clients_.clear();
        database.reset();
        if (loses_power) disk.lose_power();
        disk.is_off = false;
        disk.fails_after = fails_after;
        disk.failure_lasts = true;
        disk.fills_after.reset();
        open();
    }

    adapter::Client& client(const std::string& name) {
        auto& client = clients_[name];
        if (!client) client = database->connect();
        return *client;
    }

    std::shared_ptr<Outcome> start(const std::string& sql, const std::string& session = "") {
        auto outcome = std::make_shared<Outcome>();
        client(session).submit({sql, [outcome](const adapter::Event& event) { record(event, *outcome); }});
        return outcome;
    }

    /// Lets up to five seconds pass, if the statement has to wait.
    void finish(const Outcome& outcome) {
        const Time deadline = runtime.now() + 5000;
        do {
            runtime.settle();
        } while (!outcome.finished && runtime.fire_next_timer(deadline));
    }

    Outcome run(const std::string& sql, const std::string& session = "") {
        const auto outcome = start(sql, session);
        finish(*outcome);
        return *outcome;
    }

    SimulatedRuntime runtime;
    SimulatedDisk disk;
    std::string path;
    std::shared_ptr<SecretStore> secrets = std::make_shared<MemorySecrets>();
    std::shared_ptr<SecretStore> trust = std::make_shared<MemorySecrets>();
    std::unique_ptr<adapter::Database> database;

private:
    void open() {
        database = std::make_unique<adapter::Database>(
            runtime, limits_, adapter::Persistence{path, disk.name(), secrets, trust});
    }

    static std::string row_text(const Schema& columns, const Block& block, std::size_t row) {
        return fmt::to_string(fmt::join(cells_of(columns, block, row), " | "));
    }

    static void record(const adapter::Event& event, Outcome& outcome) {
        std::vector<std::string>& rows = outcome.rows;
        const LocalZone zone(outcome.time_zone);
        std::visit(
            Overloaded{
                [&](const adapter::Started& started) {
                    outcome.columns = started.columns;
                    outcome.as_of = started.as_of;
                    outcome.time_zone = started.time_zone;
                },
                [&](const adapter::ResultRows& result) {
                    for (std::size_t i = 0; i < result.rows->size(); ++i) {
                        rows.insert(rows.end(), result.rows->diffs()[i],
                                    row_text(outcome.columns, *result.rows, i));
                    }
                },
                [&](const adapter::Changes& changes) {
                    if (changes.time < outcome.progress)
                        rows.emplace_back("a change after its time's progress");
                    const auto known = std::ssize(rows);
                    for (const BlockPtr& block : changes.rows) {
                        for (std::size_t i = 0; i < block->size(); ++i) {
                            rows.push_back(fmt::format("{} | {:+} | {}", changes.time, block->diffs()[i],
                                                       row_text(outcome.columns, *block, i)));
                        }
                    }
                    std::sort(rows.begin() + known, rows.end());
                    outcome.receipts.push_back(changes.receipt);
                },
                [&](const adapter::Progress& progress) { outcome.progress = progress.upper; },
                [&](const adapter::Done& done) {
                    outcome.tag = done.tag;
                    outcome.finished = true;
                },
                [&](const adapter::Failure& failure) {
                    outcome.error = failure.error;
                    outcome.finished = true;
                },
                [](const auto&) {},
            },
            event);
    }

    adapter::Limits limits_;
    std::map<std::string, std::unique_ptr<adapter::Client>> clients_;
};

}  // namespace tideline::testing
