// What the simulation's clients do. Each has one thing under way at a time.

#include "engine/simulation/simulation.h"

namespace tideline::testing::simulation {

const Relation& Simulation::any_relation(std::size_t first) {
    return relations()[first + below(relations().size() - first)];
}

bool Simulation::is_busy(const std::string& client) const {
    return std::ranges::count(pending_, client, &Pending::client) > 0;
}

void Simulation::submit(const std::string& client, const std::string& sql, Then then) {
    log_.push_back(fmt::format("{} at {}: {}", client, database_.runtime.now(), sql));
    pending_.push_back({client, sql, database_.start(sql, client), std::move(then)});
}

void Simulation::submit_all(const std::string& client, std::deque<std::string> statements, const Then& then) {
    const std::string first = std::move(statements.front());
    statements.pop_front();
    submit(client, first, [=, this](const Outcome& outcome) {
        if (!outcome.error && !statements.empty()) return submit_all(client, statements, then);
        if (outcome.error) roll_back(client);
        then(outcome);
    });
}

/// Even a ROLLBACK can be canceled.
void Simulation::roll_back(const std::string& client) {
    submit(client, "ROLLBACK", [=, this](const Outcome& outcome) {
        if (outcome.error) roll_back(client);
    });
}

void Simulation::settle_write(int id, const Outcome& outcome) {
    Write& write = history_.writes[id];
    write.has_failed = outcome.error && outcome.error->state != sqlstate::kIoError;
    if (outcome.error) return;
    write.span.returned = ++events_;
    ++tally_["commits"];
}

void Simulation::write_alone(const std::string& client) {
    if (is_busy(client)) return;
    const int id = static_cast<int>(history_.writes.size());
    const int key = static_cast<int>(below(kKeys));
    history_.writes.push_back({.span = {++events_}, .lists = {{key, std::nullopt}}});
    const std::string sql =
        below(2) == 0
            ? fmt::format("UPDATE lists SET ids = ids || {} WHERE k {} = {}", id, pick({"", "+ 0"}), key)
            : fmt::format("INSERT INTO lists VALUES ({}) ON CONFLICT (k) DO UPDATE SET ids = lists.ids || {}",
                          key, id);
    submit(client, sql, [=, this](const Outcome& outcome) {
        if (outcome.error && outcome.error->state == sqlstate::kSerializationFailure)
            throw Violation("a lone write lost a race: " + sql);
        settle_write(id, outcome);
    });
}

/// Reads a list and writes it back longer, which only a serializable transaction gets right.
void Simulation::write_transaction(const std::string& client) {
    if (is_busy(client)) return;
    const int id = static_cast<int>(history_.writes.size());
    const int key = static_cast<int>(below(kKeys));
    history_.writes.push_back({.span = {++events_}});
    const std::string lookup =
        fmt::format("SELECT ids FROM lists WHERE k {} = {}", pick({"", "", "+ 0"}), key);
    submit_all(client, {"BEGIN", lookup}, [=, this](const Outcome& found) {
        if (found.error) return settle_write(id, found);
        Write& write = history_.writes[id];
        std::vector<int> ids = write.lists[key].emplace(parse_list(found.rows.at(0)));
        ids.push_back(id);
        std::deque<std::string> rest{
            fmt::format("UPDATE lists SET ids = '{}' WHERE k = {}", list_text(ids), key)};
        if (const int other = static_cast<int>(below(2 * kKeys));
            other < kKeys && write.lists.emplace(other, std::nullopt).second)
            rest.push_back(fmt::format("UPDATE lists SET ids = ids || {} WHERE k = {}", id, other));
        const Item& item =
            write.adds.emplace(Item{static_cast<int>(below(kKeys)), found.as_of.value_or(0) + below(1500)});
        rest.push_back(
            fmt::format("INSERT INTO items (id, k, ends) VALUES ({}, {}, {})", id, item.key, item.ends));
        // It has seen the writes in its list, so their items are there to remove.
        if (ids.size() > 1 && below(2) == 0)
            rest.push_back(fmt::format("DELETE FROM items WHERE id = {}",
                                       write.removes.emplace(ids[below(ids.size() - 1)])));
        rest.emplace_back("COMMIT");
        submit_all(client, rest, [=, this](const Outcome& outcome) { settle_write(id, outcome); });
    });
}

void Simulation::read(const std::string& client, const Relation& relation) {
    if (is_busy(client)) return;
    const bool is_strict = below(3) > 0;
    const bool looks_back = latest_read_ > 0 && below(4) == 0;
    const std::size_t began = ++events_;
    submit_all(
        client,
        {"SET statement_timeout = 500", "SET cluster = " + any_cluster(),
         fmt::format("SET transaction_isolation = '{}serializable'", is_strict ? "strict " : ""),
         fmt::format("SELECT * FROM {} AS r", relation.source()) +
             (looks_back ? fmt::format(" AS OF {}", latest_read_) : "")},
        [=, this, &relation](const Outcome& outcome) {
            if (outcome.error && outcome.error->state == sqlstate::kUndefinedTable && relation.query.empty())
                throw Violation("a name that was never committed was in use: " + outcome.error->message);
            if (outcome.error || !outcome.as_of) return;
            history_.reads.push_back(
                {{began, ++events_}, &relation, is_strict && !looks_back, *outcome.as_of, outcome.rows});
            if (below(3) == 0) latest_read_ = *outcome.as_of;
            ++tally_["reads"];
        });
}

/// A source that dropped or repeated a record would leave a gap in its count, or a duplicate.
void Simulation::read_counter(const std::string& client) {
    if (is_busy(client)) return;
    const std::string sql =
        "SELECT count(*), count(*) = count(DISTINCT counter) AND count(*) = coalesce(max(counter), 0) FROM "
        "ticks";
    submit_all(client, {"SET statement_timeout = 500", sql}, [this](const Outcome& outcome) {
        if (outcome.error) return;
        const int count = std::stoi(outcome.rows.at(0));
        const bool agrees = counts_.emplace(outcome.as_of.value_or(0), count).first->second == count;
        if (!outcome.rows[0].ends_with("t") || !agrees ||
            !std::ranges::is_sorted(counts_, {}, [](const auto& entry) { return entry.second; }))
            throw Violation("the counter source gave " + outcome.rows[0]);
    });
}

/// Moves a timeline that the clock does not.
void Simulation::drive_by_hand() {
    if (is_busy("teacher")) return;
    const Time time = hand_upper_ + below(3);
    hand_upper_ = time + 1 + below(3);
    std::deque statements{fmt::format("CALL tideline.advance('hand', {})", hand_upper_)};
    if (below(2) == 0)
        statements.push_front(fmt::format(R"(CALL tideline.emit('hand', '{{"x": 1}}', {}, 1))", time));
    statements.emplace_front("SET statement_timeout = 500");
    submit_all("teacher", statements, [](const Outcome&) {});
}

void Simulation::subscribe(const std::string& client) {
    if (is_busy(client)) return;
    const Relation& relation = any_relation();
    submit(client, "SET cluster = " + any_cluster(), [=, this, &relation](const Outcome&) {
        submit(client, "SUBSCRIBE " + relation.source() +
                           (latest_read_ > 0 && below(3) == 0 ? fmt::format(" AS OF {}", latest_read_) : ""));
        subscriptions_.emplace_back(&relation, pending_.back().outcome);
    });
}

void Simulation::administer() {
    if (is_busy("administrator")) return;
    const Relation& relation = any_relation();
    const std::string cluster = any_cluster();
    const std::string index = fmt::format("index{}", below(4));
    submit(
        "administrator",
        pick({fmt::format("CREATE INDEX {} IN CLUSTER {} ON {} ({})", index, cluster, relation.name,
                          relation.first_column),
              fmt::format("CREATE OR REPLACE INDEX {} IN CLUSTER {} ON items (k)", index, cluster),
              "DROP INDEX IF EXISTS " + index,
              fmt::format("CREATE SINK sink{} IN CLUSTER {} FROM {} INTO FILE '{}' FORMAT JSON", below(2),
                          cluster, relation.name, (folder_ / std::to_string(log_.size())).string()),
              fmt::format("CREATE CLUSTER REPLICA {}.r{} (SIZE = '{}')", cluster, 1 + below(2), any_size()),
              fmt::format("CREATE CLUSTER REPLICA {}.r{} (SIZE = '{}')", cluster, 1 + below(2), any_size()),
              fmt::format("DROP CLUSTER REPLICA {}.r{}", pick({"main", "side", "side"}), 1 + below(2)),
              fmt::format("ALTER CLUSTER {} SET (SIZE = '{}', REPLICATION FACTOR = {})", cluster, any_size(),
                          1 + below(2)),
              fmt::format("ALTER SYSTEM SET clock = '{}'", pick({"manual", "running", "wall"})),
              fmt::format("CALL tideline.step('{} ms')", below(1500)),
              fmt::format("ALTER SOURCE ticks {}", pick({"PAUSE", "RESUME", "RESUME"}))}));
}

}  // namespace tideline::testing::simulation
