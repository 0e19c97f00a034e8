// The course of a run.

#include "engine/simulation/simulation.h"

#include <fmt/ranges.h>

namespace tideline::testing::simulation {
namespace {

constexpr Time kStart = 1'000'000;
constexpr int kActions = 120;

/// With no budget, history goes as soon as nothing holds it.
adapter::Limits limits_for(unsigned seed) {
    return seed % 2 == 0 ? adapter::Limits{.history_bytes = 0} : adapter::Limits{};
}

}  // namespace

Simulation::Simulation(unsigned seed, std::filesystem::path folder, Tally& tally)
    : random_(seed),
      database_(seed, limits_for(seed), "simulated.tideline", kStart),
      folder_(std::move(folder)),
      tally_(tally) {
    std::filesystem::remove_all(folder_);
    std::filesystem::create_directory(folder_);
}

void Simulation::run() {
    set_up();
    for (int action = 0; action < kActions; ++action) {
        act();
        if (below(3) == 0)
            database_.runtime.pass_time_to(database_.runtime.now() + (below(6) == 0 ? below(900) : below(5)));
        work(below(4) == 0 ? 2000 : below(40));
        // A new watch looks at once, so that frontiers are also seen in the midst of things.
        if (below(2) == 0) watch_frontiers();
        if (database_.disk.is_off) crash();
    }
    wind_up();
}

void Simulation::set_up() {
    must("CREATE TABLE lists (k int PRIMARY KEY, ids int[]) WITH (volatility = 'nonvolatile')");
    must("CREATE TABLE items (id int PRIMARY KEY, k int, ends bigint)");
    must(fmt::format("INSERT INTO lists SELECT generate_series(0, {}), '{{}}'", kKeys - 1));
    must("CREATE TABLE definer AS SELECT 0 AS number");
    must("CREATE SOURCE ticks FROM LOAD GENERATOR COUNTER (TICK INTERVAL '300ms')");
    must(fmt::format("CREATE CLUSTER side (SIZE = '{}')", any_size()));
    must("CREATE SOURCE hand (x int) FROM MANUAL");
    must(fmt::format("CREATE MATERIALIZED VIEW hand_total IN CLUSTER {} AS SELECT sum(x) FROM hand",
                     any_cluster()));
    must(fmt::format("CREATE DEFAULT INDEX IN CLUSTER {} ON hand_total", any_cluster()));
    for (const Relation& view : relations()) {
        if (view.query.empty()) continue;
        const std::string kind = pick({"VIEW", "MATERIALIZED VIEW", "MATERIALIZED VIEW"});
        must(fmt::format("CREATE {} {} {} AS {}", kind, view.name,
                         kind == "VIEW" ? "" : "IN CLUSTER " + any_cluster(), view.query));
        definitions_.kinds[view.name] = kind;
    }
    set_up_events();
    watch_frontiers();
}

void Simulation::watch_frontiers() {
    watch_ = database_.database->watch([this](const std::shared_ptr<const api::Overview>& overview) {
        // What a restart did not bring back may pass its id on.
        if (std::exchange(has_restarted_, false)) {
            std::erase_if(frontiers_, [&](const auto& seen) {
                return std::ranges::count(overview->objects, seen.first, &api::Object::id) == 0;
            });
            tally_["frontiers compared across a crash"] += frontiers_.size();
        }
        for (const api::Object& object : overview->objects) {
            if (!object.frontiers) continue;
            const std::pair now{object.frontiers->since, object.frontiers->upper};
            const std::pair before = std::exchange(frontiers_[object.id], now);
            if (now.first < before.first || now.second < before.second)
                throw Violation(
                    fmt::format("the frontiers of {} went from {} to {}", object.name, before, now));
        }
    });
}

void Simulation::act() {
    const std::string number = std::to_string(below(3));
    const unsigned choice = below(100);
    if (below(3) == 0) send_events();
    if (choice < 20) {
        write_alone("writer" + number);
    } else if (choice < 45) {
        write_transaction("writer" + number);
    } else if (choice < 62) {
        read("reader" + number, any_relation());
    } else if (choice < 65) {
        drive_by_hand();
    } else if (choice < 68) {
        below(2) == 0 ? read_counter("reader" + number) : check_added_column("reader" + number);
    } else if (choice < 74) {
        subscribe("subscriber" + number);
    } else if (choice < 82) {
        define();
    } else if (choice < 90) {
        administer();
    } else if (choice < 93) {
        const std::string client = pick({"writer", "reader", "subscriber"}) + number;
        log_.push_back("-- cancel " + client);
        database_.client(client).cancel();
    } else if (choice < 95) {
        const std::int64_t jump = static_cast<std::int64_t>(below(8000)) - 4000;
        log_.push_back(fmt::format("-- the clock jumps by {}", jump));
        database_.runtime.jump(jump);
    } else if (choice < 97) {
        const bool fills = !std::exchange(database_.disk.is_full, false) && below(2) == 0;
        if (fills) database_.disk.fills_after = below(20);
        log_.emplace_back(fills ? "-- the disk is about to fill" : "-- the disk has room");
    } else if (choice < 98) {
        crash();
    } else {
        database_.disk.fails_after = below(30);
        database_.disk.failure_lasts = below(4) > 0;
        log_.emplace_back("-- the disk is about to fail");
    }
}

void Simulation::work(unsigned tasks) {
    const auto has_finished = [](const Pending& pending) { return pending.outcome->finished; };
    for (; tasks > 0 && !database_.disk.is_off && database_.runtime.step(); --tasks) {
        for (auto done = std::ranges::find_if(pending_, has_finished); done != pending_.end();
             done = std::ranges::find_if(pending_, has_finished)) {
            const Pending finished = std::move(*done);
            pending_.erase(done);
            const std::optional<Error>& error = finished.outcome->error;
            log_.push_back(
                fmt::format("{} got: {}", finished.client, error ? error->message : finished.outcome->tag));
            if (error) ++tally_["error " + std::string(error->state.code)];
            if (error &&
                (error->state == sqlstate::kInternalError || error->state == sqlstate::kNotNullViolation))
                throw Violation(finished.sql + ": " + error->message);
            if (finished.then) finished.then(*finished.outcome);
        }
    }
}

/// Waits for all but the subscriptions.
void Simulation::drain(Patience patience) {
    const auto is_awaited = [](const Pending& pending) { return !pending.client.starts_with("subscriber"); };
    for (int round = 0; round < 400; ++round) {
        for (const Pending& pending : pending_) {
            if (patience == Patience::Cancel && is_awaited(pending))
                database_.client(pending.client).cancel();
        }
        work(100'000);
        if (std::ranges::none_of(pending_, is_awaited)) return;
        database_.runtime.pass_time_to(database_.runtime.now() + 50);
    }
    throw Violation("this never finished: " + std::ranges::find_if(pending_, is_awaited)->sql);
}

Outcome Simulation::must(const std::string& sql) {
    Outcome result;
    submit("owner", sql, [&](const Outcome& outcome) { result = outcome; });
    drain();
    if (result.error) throw Violation(sql + ": " + result.error->message);
    return result;
}

void Simulation::crash() {
    const bool loses_power = below(2) == 0;
    log_.emplace_back(loses_power ? "-- the power fails" : "-- the program is killed");
    ++tally_["crashes"];
    pending_.clear();
    watch_.reset();
    database_.restart(loses_power);
    has_restarted_ = true;
    watch_frontiers();

    check_definitions();
    for (const std::string& row :
         must("SELECT name, error FROM tideline.objects WHERE status = 'failed'").rows)
        throw Violation("not restored: " + row);
}

void Simulation::wind_up() {
    database_.disk.is_full = false;
    database_.disk.fails_after.reset();
    database_.disk.fills_after.reset();
    // A client's next statement may wait as well, on a cluster with no replica.
    drain(Patience::Cancel);
    bool is_broken = false;
    submit("owner", "ALTER SYSTEM SET clock = 'running'",
           [&](const Outcome& outcome) { is_broken = outcome.error.has_value(); });
    drain();
    if (is_broken || below(4) == 0) crash();
    check_definitions();
    for (const char* cluster : {"main", "side"})
        must(fmt::format("ALTER CLUSTER {} SET (REPLICATION FACTOR = 1)", cluster));

    // After a full disk, a view may rest for some seconds before it is saved again.
    for (int round = 0;
         !must("SELECT name FROM tideline.objects WHERE status = 'stalled' AND kind = 'materialized view'")
              .rows.empty();
         ++round) {
        if (round == 40) throw Violation("a view stayed stalled");
        database_.runtime.run_until(database_.runtime.now() + 200);
    }

    // With nothing in the way, every view must answer, and every subscription must catch up.
    for (const Relation& relation : relations()) {
        if (!relation.query.empty() && !definitions_.kinds.contains(relation.name)) continue;
        const Span span{++events_, ++events_};
        const Outcome outcome = must(fmt::format("SELECT * FROM {} AS r", relation.source()));
        history_.reads.push_back({span, &relation, true, outcome.as_of.value_or(0), outcome.rows});
    }
    const Time end = history_.reads.back().time + 1;
    database_.runtime.run_until(database_.runtime.now() + 200);
    for (const Pending& pending : pending_) {
        if (!pending.outcome->finished && pending.outcome->progress < end)
            throw Violation("this fell silent: " + pending.sql);
    }
    for (const auto& [relation, outcome] : subscriptions_) {
        if (outcome->as_of)
            history_.streams.push_back({relation, *outcome->as_of, outcome->progress, outcome->rows});
        tally_["changes sent"] += outcome->rows.size();
    }
    // What a view has stored must be right at all times, those around a crash too.
    for (const Relation& relation : relations()) {
        if (definitions_.kinds[relation.name] == "MATERIALIZED VIEW")
            history_.streams.push_back(stored_history(relation, end));
    }
    history_.check(stored_history(relations().front(), end));
    check_events();
}

Stream Simulation::stored_history(const Relation& relation, Time end) {
    const std::shared_ptr<const void> hold = database_.database->hold("system", 0, "the last check");
    const Time start = std::min<Time>(
        end, std::stoull(must(fmt::format("SELECT read_frontier FROM tideline.frontiers WHERE name = '{}'",
                                          relation.name))
                             .rows.at(0)));
    if (start == end) return {&relation, start, end, {}};
    return {&relation, start, end,
            must(fmt::format("SUBSCRIBE {} AS OF {} UP TO {}", relation.name, start, end)).rows};
}

}  // namespace tideline::testing::simulation
