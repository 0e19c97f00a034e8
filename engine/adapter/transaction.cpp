#include "adapter/transaction.h"
#include "core/rows/row_encoding.h"

namespace tideline::adapter {
namespace {

std::optional<std::string> stored_row(const TableState::KeyMap& map, const std::string& key) {
    const auto entry = map.find(key);
    return entry == map.end() ? std::nullopt : std::optional(entry->second.row);
}

}  // namespace

Error serialization_failure() {
    return Error(sqlstate::kSerializationFailure, "could not serialize access due to concurrent update")
        .with_detail("Another transaction changed something that this one read.")
        .with_hint("The transaction might succeed if retried.");
}

void Transaction::use_definition(const catalog::Object& object) {
    if (definitions_read_.try_emplace(object.name, object.id).first->second == object.id) return;
    throw serialization_failure().with_detail(
        fmt::format("{} was replaced after this transaction read it.", object.name.to_string()));
}

void Transaction::use_timeline(const std::string& timeline) {
    if (timeline_.empty()) timeline_ = timeline;
    if (timeline.empty() || timeline == timeline_) return;
    throw Error(sqlstate::kFeatureNotSupported, "multiple timelines within one dataflow are not supported")
        .with_detail(
            fmt::format(R"(This transaction is on timeline "{}"; this statement is on timeline "{}".)",
                        timeline_, timeline))
        .with_hint("A transaction's reads share one time. End it first.");
}

void Transaction::read_at(const std::string& timeline, Time time) {
    read_time_ = time;
    hold_ = coordinator_.timeline(timeline).times.hold(time, "a transaction");
}

bool Transaction::affects(const catalog::Object& object) const {
    return !writes_.empty() && std::ranges::any_of(coordinator_.upstream_of({&object.id, 1}),
                                                   [&](ObjectId id) { return writes_.contains(id); });
}

const TableState& Transaction::state_of(const catalog::Object& table) {
    const TableState& state = coordinator_.tables.at(table.id);
    if (keys_versions_.try_emplace(table.id, state.keys_version).first->second != state.keys_version)
        throw serialization_failure();
    return state;
}

void Transaction::note_whole_read(ObjectId table) {
    const auto state = coordinator_.tables.find(table);
    if (state == coordinator_.tables.end()) return;
    const bool is_current = !read_time_ || state->second.last_write <= *read_time_;
    versions_read_.try_emplace(table, is_current ? state->second.version : 0);
}

std::map<ObjectId, Delta> Transaction::read(const sql::OptimizedPlan& plan, bool latest) {
    std::map<ObjectId, Delta> contents;
    std::vector<ObjectId> indirect = plan.plan->indexes();
    for (const ObjectId id : plan.plan->collections()) {
        const auto probes = plan.probes.find(id);
        if (auto rows = probes == plan.probes.end() ? std::nullopt
                                                    : probe(coordinator_.catalog.get(id), probes->second)) {
            contents[id] = std::move(*rows);
            continue;
        }
        indirect.push_back(id);
        if (latest || writes_.contains(id)) contents[id] = with_own_writes(id, latest);
    }
    for (const ObjectId id : coordinator_.upstream_of(indirect)) note_whole_read(id);
    return contents;
}

Delta Transaction::read_table(ObjectId table) {
    note_whole_read(table);
    return with_own_writes(table, true);
}

Delta Transaction::with_own_writes(ObjectId id, bool latest) const {
    const storage::Collection& stored = *coordinator_.collections.at(id);
    Delta contents = latest ? stored.latest() : stored.snapshot(*read_time_);
    if (const auto written = writes_.find(id); written != writes_.end()) contents.add(written->second.rows);
    return contents;
}

/// Nothing if the keys as they stand now might differ from the keys at the transaction's time.
std::optional<Delta> Transaction::probe(const catalog::Object& table,
                                        const std::vector<sql::KeyProbe>& probes) {
    const TableState& state = state_of(table);
    std::set<Row> rows;
    for (const auto& [key, all_values] : probes) {
        for (const Row& values : all_values) {
            const auto encoded = encode_key(values, table.constraints.keys[key], table.columns);
            if (!encoded) continue;
            const auto entry = state.keys[key].find(*encoded);
            if (read_time_ &&
                *read_time_ < (entry == state.keys[key].end() ? state.last_removal : entry->second.written))
                return {};
            if (auto row = find(table, key, values)) rows.insert(std::move(*row));
        }
    }
    BlockWriter found(types_of(table.columns));
    for (const Row& row : rows) found.push(row);
    return Delta{0, found.take()};
}

std::optional<Row> Transaction::find(const catalog::Object& table, std::size_t key, const Row& values) {
    const TableState& state = state_of(table);
    auto encoded = encode_key(values, table.constraints.keys[key], table.columns);
    if (!encoded) return {};
    const auto decoded = [&](const std::optional<std::string>& row) {
        return row ? std::optional(decode_row(*row)) : std::nullopt;
    };
    if (const auto written = writes_.find(table.id); written != writes_.end()) {
        const auto& own = written->second.keys[key];
        if (const auto entry = own.find(*encoded); entry != own.end()) return decoded(entry->second);
    }
    std::optional<std::string> row = stored_row(state.keys[key], *encoded);
    return decoded(keys_read_.emplace_back(KeyRead{table.id, key, std::move(*encoded), std::move(row)}).row);
}

Transaction::TableWrites& Transaction::writes_to(const catalog::Object& table) {
    const std::size_t keys = state_of(table).keys.size();
    TableWrites& writes = writes_[table.id];
    writes.keys.resize(keys);
    if (undo_log_) undo_log_->push_back({table.id, writes.rows.blocks.size()});
    return writes;
}

void Transaction::write_key(TableWrites& writes, std::size_t key, const std::string& value,
                            std::optional<std::string> row) {
    const auto [entry, is_new] = writes.keys[key].try_emplace(value);
    if (undo_log_) {
        KeyUndo& undo = undo_log_->back().keys.emplace_back(KeyUndo{key, value, {}});
        if (!is_new) undo.row.emplace(std::move(entry->second));
    }
    entry->second = std::move(row);
}

std::size_t Transaction::mark() {
    if (!undo_log_) undo_log_.emplace();
    return undo_log_->size();
}

void Transaction::roll_back_to(std::size_t mark) {
    for (; undo_log_->size() > mark; undo_log_->pop_back()) {
        Undo& undo = undo_log_->back();
        const auto written = writes_.find(undo.table);
        if (written == writes_.end()) continue;
        if (undo.blocks == 0) {
            writes_.erase(written);
            continue;
        }
        TableWrites& writes = written->second;
        writes.rows.blocks.resize(undo.blocks);
        for (; !undo.keys.empty(); undo.keys.pop_back()) {
            auto& [key, value, row] = undo.keys.back();
            if (row) {
                writes.keys[key][value] = std::move(*row);
            } else {
                writes.keys[key].erase(value);
            }
        }
    }
}

void Transaction::add(const catalog::Object& table, const BlockPtr& rows) {
    TableWrites& writes = writes_to(table);
    for (std::size_t i = 0; i < rows->size() && !writes.keys.empty(); ++i) {
        const Row row = rows->row(i);
        for (std::size_t k = 0; k < writes.keys.size(); ++k) {
            const catalog::UniqueKey& key = table.constraints.keys[k];
            const Row values = key_values(row, key);
            const auto encoded = encode_key(values, key, table.columns);
            if (!encoded) continue;
            if (rows->diffs()[i] > 1 || find(table, k, values)) throw duplicate_key(row, key, table.columns);
            write_key(writes, k, *encoded, encode_row(row));
        }
    }
    writes.rows.blocks.push_back(rows);
}

void Transaction::remove(const catalog::Object& table, const BlockPtr& rows) {
    TableWrites& writes = writes_to(table);
    auto retractions = std::make_shared<Block>(*rows);
    for (std::size_t i = 0; i < rows->size(); ++i) {
        retractions->diffs()[i] *= -1;
        for (std::size_t k = 0; k < writes.keys.size(); ++k) {
            const catalog::UniqueKey& key = table.constraints.keys[k];
            if (const auto encoded = encode_key(key_values(rows->row(i), key), key, table.columns))
                write_key(writes, k, *encoded, {});
        }
    }
    writes.rows.blocks.push_back(std::move(retractions));
}

bool Transaction::is_stale() const {
    const auto differs = [&](const auto& versions, std::uint64_t TableState::* version) {
        return std::ranges::any_of(versions, [&](const auto& seen) {
            const auto state = coordinator_.tables.find(seen.first);
            return state == coordinator_.tables.end() ? writes_.contains(seen.first)
                                                      : state->second.*version != seen.second;
        });
    };
    return differs(keys_versions_, &TableState::keys_version) ||
           differs(versions_read_, &TableState::version) ||
           std::ranges::any_of(coordinator_.committing,
                               [&](const Transaction* other) { return conflicts_with(*other); }) ||
           std::ranges::any_of(keys_read_, [&](const KeyRead& read) {
               const auto state = coordinator_.tables.find(read.table);
               return state != coordinator_.tables.end() &&
                      stored_row(state->second.keys[read.key], read.value) != read.row;
           });
}

bool Transaction::conflicts_with(const Transaction& earlier) const {
    const auto changes_table = [&](const auto& read) { return earlier.writes_.contains(read.first); };
    const auto changes_key = [&](const KeyRead& read) {
        const auto written = earlier.writes_.find(read.table);
        if (written == earlier.writes_.end()) return false;
        return earlier.keys_versions_.at(read.table) != keys_versions_.at(read.table) ||
               written->second.keys[read.key].contains(read.value);
    };
    return std::ranges::any_of(versions_read_, changes_table) || std::ranges::any_of(keys_read_, changes_key);
}

storage::Changeset Transaction::changes() const {
    storage::Changeset changes;
    for (const auto& [id, writes] : writes_) {
        changes.updates.emplace_back(id, writes.rows);
        if (auto numbers = coordinator_.tables.at(id).saved_numbers())
            changes.bookmarks.push_back({id, {.position = std::move(numbers)}});
    }
    return changes;
}

void Transaction::apply(Time time) {
    for (auto& [id, writes] : std::exchange(writes_, {})) {
        if (!coordinator_.tables.contains(id)) continue;
        TableState& state = coordinator_.tables.at(id);
        ++state.version;
        state.last_write = time;
        if (state.keys_version != keys_versions_.at(id)) {
            // A unique index was dropped while this was being saved.
            state.rebuild_keys(coordinator_.catalog.get(id), coordinator_.collections.at(id)->latest());
            continue;
        }
        for (std::size_t k = 0; k < writes.keys.size(); ++k) {
            for (auto& [key, row] : writes.keys[k]) {
                if (row) {
                    state.keys[k][key] = {std::move(*row), time};
                } else if (state.keys[k].erase(key) > 0) {
                    state.last_removal = time;
                }
            }
        }
    }
}

}  // namespace tideline::adapter
