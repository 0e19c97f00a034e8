#include "adapter/session/table_access.h"

#include "core/rows/consolidator.h"
#include "core/rows/row_encoding.h"

namespace tideline::adapter {
namespace {

std::optional<std::string> stored_row(const TableState::KeyMap& map, const std::string& key) {
    const auto entry = map.find(key);
    return entry == map.end() ? std::nullopt : std::optional(entry->second.row);
}

const catalog::Layout& layout_of(const catalog::Object& table) {
    return table.as<catalog::Table>()->layout;
}

}  // namespace

Error serialization_failure() {
    return Error(sqlstate::kSerializationFailure, "could not serialize access due to concurrent update")
        .with_detail("Another transaction changed something that this one read.")
        .with_hint("The transaction might succeed if retried.");
}

void TableAccess::use(const catalog::Object& table) {
    const catalog::Object* committed = coordinator_.catalog().find(table.id);
    const auto known = revisions_.find(table.id);
    if (known == revisions_.end()) {
        if (committed != nullptr) revisions_[table.id] = committed->revision;
    } else if (committed == nullptr || committed->revision != known->second) {
        throw serialization_failure().with_detail(
            fmt::format("Another transaction changed table {}.", table.name.to_string()));
    }
}

void TableAccess::note_whole_read(ObjectId table) {
    const TableState* state = coordinator_.table(table);
    if (state == nullptr) return;
    const bool is_current = !read_time_ || state->last_write <= *read_time_;
    versions_read_.try_emplace(table, is_current ? state->version : 0);
}

Delta TableAccess::contents(const catalog::Object& table, bool latest) const {
    // Its own writes may not fit rows that came after those that it read, and it could never commit anyway.
    const auto read = versions_read_.find(table.id);
    const TableState* state = coordinator_.table(table.id);
    if (latest && has_written(table.id) && state != nullptr && read != versions_read_.end() &&
        read->second != state->version)
        throw serialization_failure();
    Delta contents;
    if (const storage::Collection* stored = coordinator_.collection(table.id))
        contents = latest ? stored->latest() : stored->snapshot(*read_time_);
    if (const auto written = writes_.find(table.id); written != writes_.end())
        contents.add(written->second.rows);
    storage::pad(contents.blocks, layout_of(table).types);
    return contents;
}

Blocks TableAccess::examine(const catalog::Object& table) {
    use(table);
    note_whole_read(table.id);
    has_examined_ = true;
    Blocks rows = consolidate(layout_of(table).types, contents(table, true).blocks);
    for (BlockPtr& block : rows) block = layout_of(table).to_columns(block);
    return rows;
}

const TableState* TableAccess::stored_keys(const catalog::Object& table) {
    use(table);
    const auto written = writes_.find(table.id);
    return written != writes_.end() && written->second.has_all_keys ? nullptr : coordinator_.table(table.id);
}

std::optional<Delta> TableAccess::probe(const catalog::Object& table,
                                        const std::vector<sql::KeyProbe>& probes) {
    const TableState* state = stored_keys(table);
    std::set<Row> rows;
    for (const auto& [key, all_values] : probes) {
        for (const Row& values : all_values) {
            const auto encoded = encode_key(values, table.constraints().keys[key], table.columns);
            if (!encoded) continue;
            if (state != nullptr && read_time_) {
                const auto entry = state->keys[key].find(*encoded);
                if (*read_time_ <
                    (entry == state->keys[key].end() ? state->last_removal : entry->second.written))
                    return {};
            }
            if (auto row = find(table, key, values)) rows.insert(std::move(*row));
        }
    }
    BlockWriter writer(types_of(table.columns));
    for (const Row& row : rows) writer.push(row);
    Delta found{0, writer.take()};
    for (BlockPtr& block : found.blocks) block = layout_of(table).to_slots(block);
    return found;
}

std::optional<Row> TableAccess::find(const catalog::Object& table, std::size_t key, const Row& values) {
    const TableState* state = stored_keys(table);
    auto encoded = encode_key(values, table.constraints().keys[key], table.columns);
    if (!encoded) return {};
    const auto decoded = [&](const std::optional<std::string>& row) {
        return row ? std::optional(decode_row(*row)) : std::nullopt;
    };
    if (const auto written = writes_.find(table.id); written != writes_.end()) {
        const auto& own = written->second.keys[key];
        if (const auto entry = own.find(*encoded); entry != own.end()) return decoded(entry->second);
    }
    if (state == nullptr) return {};
    std::optional<std::string> row = stored_row(state->keys[key], *encoded);
    return decoded(keys_read_.emplace_back(KeyRead{table.id, key, std::move(*encoded), std::move(row)}).row);
}

TableWrites& TableAccess::writes_to(const catalog::Object& table) {
    use(table);
    const auto [written, is_first] = writes_.try_emplace(table.id);
    TableWrites& writes = written->second;
    if (is_first) {
        writes.keys.resize(table.constraints().keys.size());
        writes.has_all_keys = coordinator_.table(table.id) == nullptr;
    }
    if (undo_log_)
        undo_log_->push_back({table.id, is_first ? std::nullopt : std::optional(writes.rows.blocks.size())});
    return writes;
}

void TableAccess::write_key(TableWrites& writes, std::size_t key, const std::string& value,
                            std::optional<std::string> row) {
    const auto [entry, is_new] = writes.keys[key].try_emplace(value);
    if (undo_log_) {
        KeyUndo& undo = undo_log_->back().keys.emplace_back(KeyUndo{key, value, {}});
        if (!is_new) undo.row.emplace(std::move(entry->second));
    }
    entry->second = std::move(row);
}

void TableAccess::add_keys(const catalog::Object& table, const Block& rows) {
    TableWrites& writes = writes_to(table);
    for (std::size_t i = 0; i < rows.size() && !writes.keys.empty(); ++i) {
        const Row row = rows.row(i);
        for (std::size_t k = 0; k < writes.keys.size(); ++k) {
            const catalog::UniqueKey& key = table.constraints().keys[k];
            const Row values = key_values(row, key);
            const auto encoded = encode_key(values, key, table.columns);
            if (!encoded) continue;
            if (rows.diffs()[i] > 1 || find(table, k, values)) throw duplicate_key(row, key, table.columns);
            write_key(writes, k, *encoded, encode_row(row));
        }
    }
}

void TableAccess::add(const catalog::Object& table, const BlockPtr& rows) {
    add_keys(table, *rows);
    writes_.at(table.id).rows.blocks.push_back(layout_of(table).to_slots(rows));
}

void TableAccess::retract(const catalog::Object& table, const BlockPtr& rows) {
    auto retractions = std::make_shared<Block>(*layout_of(table).to_slots(rows));
    for (Diff& diff : retractions->diffs()) diff *= -1;
    writes_to(table).rows.blocks.push_back(std::move(retractions));
}

void TableAccess::remove(const catalog::Object& table, const BlockPtr& rows) {
    retract(table, rows);
    TableWrites& writes = writes_.at(table.id);
    for (std::size_t i = 0; i < rows->size(); ++i) {
        for (std::size_t k = 0; k < writes.keys.size(); ++k) {
            const catalog::UniqueKey& key = table.constraints().keys[k];
            if (const auto encoded = encode_key(key_values(rows->row(i), key), key, table.columns))
                write_key(writes, k, *encoded, {});
        }
    }
}

Word TableAccess::take_number(const catalog::Object& table, std::uint32_t column) {
    const storage::Collection* stored = coordinator_.collection(table.id);
    const bool is_committed = stored != nullptr && layout_of(table).slot_of[column] < stored->types().size();
    return is_committed ? coordinator_.take_number(table, column)
                        : new_counters_[table.id].take_number(table, column);
}

void TableAccess::reshape(const catalog::Object& table) {
    TableWrites& writes = writes_to(table);
    if (undo_log_)
        undo_log_->back().reshaped = {{}, std::move(writes.keys), writes.has_all_keys, writes.marks};
    writes.keys.assign(table.constraints().keys.size(), {});
    writes.has_all_keys = true;
}

void TableAccess::start_slot(const catalog::Object& table, std::uint32_t slot,
                             std::optional<std::uint32_t> old) {
    std::map<std::uint32_t, Word>& counters = new_counters_[table.id].last_numbers;
    counters.erase(slot);
    if (!old) return;
    writes_.at(table.id).marks.retyped_at[slot];
    const TableState* stored = coordinator_.table(table.id);
    if (stored != nullptr && stored->marks.last_numbers.contains(*old))
        counters[slot] = stored->marks.last_numbers.at(*old);
    if (counters.contains(*old)) counters[slot] = counters.at(*old);
}

std::size_t TableAccess::mark() {
    if (!undo_log_) undo_log_.emplace();
    return undo_log_->size();
}

void TableAccess::roll_back_to(std::size_t mark) {
    for (; undo_log_->size() > mark; undo_log_->pop_back()) {
        Undo& undo = undo_log_->back();
        if (!undo.blocks) {
            writes_.erase(undo.table);
            continue;
        }
        TableWrites& writes = writes_.at(undo.table);
        writes.rows.blocks.resize(*undo.blocks);
        if (undo.reshaped) {
            undo.reshaped->rows = std::move(writes.rows);
            writes = std::move(*undo.reshaped);
        }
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

bool TableAccess::is_stale() const {
    const auto is_altered = [&](const std::pair<ObjectId, Word>& used) {
        const catalog::Object* committed = coordinator_.catalog().find(used.first);
        return committed == nullptr ? writes_.contains(used.first) : committed->revision != used.second;
    };
    const auto is_written = [&](const std::pair<ObjectId, std::uint64_t>& read) {
        const TableState* state = coordinator_.table(read.first);
        return state != nullptr && state->version != read.second;
    };
    const auto has_other_row = [&](const KeyRead& read) {
        const TableState* state = coordinator_.table(read.table);
        return state != nullptr && stored_row(state->keys[read.key], read.value) != read.row;
    };
    return std::ranges::any_of(revisions_, is_altered) || std::ranges::any_of(versions_read_, is_written) ||
           std::ranges::any_of(keys_read_, has_other_row) ||
           std::ranges::any_of(coordinator_.commits_in_flight(),
                               [&](const Commit& other) { return conflicts_with(other); });
}

bool TableAccess::conflicts_with(const Commit& earlier) const {
    const auto changes_table = [&](const auto& read) { return earlier.writes.contains(read.first); };
    const auto changes_key = [&](const KeyRead& read) {
        const auto written = earlier.writes.find(read.table);
        return written != earlier.writes.end() && written->second.keys[read.key].contains(read.value);
    };
    return std::ranges::any_of(versions_read_, changes_table) || std::ranges::any_of(keys_read_, changes_key);
}

std::map<ObjectId, TableWrites> TableAccess::take_writes(const catalog::Catalog& catalog) {
    std::erase_if(writes_, [&](const auto& written) { return catalog.find(written.first) == nullptr; });
    for (auto& [id, counters] : new_counters_) {
        if (!writes_.contains(id)) continue;
        // A rollback to a savepoint may have taken a slot away again.
        std::erase_if(counters.last_numbers, [&, &id = id](const auto& counter) {
            return !layout_of(catalog.get(id)).has_slot(counter.first);
        });
        writes_.at(id).marks.last_numbers = std::move(counters.last_numbers);
    }
    return std::exchange(writes_, {});
}

}  // namespace tideline::adapter
