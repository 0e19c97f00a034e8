#include "adapter/session/dml/table_writer.h"

#include "adapter/session/dml/partition_router.h"
#include "core/values/numbers/integer.h"

namespace tideline::adapter {
namespace {

/// Some adjacent columns of a block, as a block of their own.
BlockPtr columns_of(const BlockPtr& block, std::size_t first, std::size_t count) {
    if (count == block->width()) return block;
    std::vector<Column> columns;
    for (std::size_t i = first; i < first + count; ++i) columns.push_back(block->column(i));
    auto part = std::make_shared<Block>(std::move(columns));
    part->diffs() = block->diffs();
    return part;
}

class TableWriter {
public:
    TableWriter(const sql::PlannedWrite& write, const catalog::Object& table, RowChanges& changes,
                const OpenSequence& open_sequence)
        : write_(write), table_(table), types_(types_of(table.columns)), changes_(changes) {
        for (const auto& [column, sequence] : write.numbered) numbers_[column] = open_sequence(sequence).next;
    }

    void add(const Blocks& blocks) {
        for (const BlockPtr& block : blocks) {
            const BlockPtr given = columns_of(block, 0, types_.size());
            for (const BlockPtr& rows :
                 numbers_.empty() ? Blocks{given} : numbered(given, table_.columns, numbers_))
                write_.on_conflict ? upsert(*completed(table_, rows))
                                   : insert({nullptr, completed(table_, rows)});
        }
    }

    void change(const Blocks& blocks) {
        const std::size_t width = types_.size();
        std::vector<RowChange> all;
        for (const BlockPtr& block : blocks) {
            all.push_back({written.removed.emplace_back(columns_of(block, 0, width)),
                           write_.adds ? completed(table_, columns_of(block, width, width)) : nullptr});
            count_in(columns_of(block, block->width() - write_.columns.size(), write_.columns.size()));
        }
        changes_.apply(table_, all);
    }

    Written written;

private:
    void insert(const RowChange& change) {
        changes_.apply(table_, {change});
        count_in(evaluated(write_.returning, *change.after));
    }

    void count_in(const BlockPtr& rows) {
        for (const Diff copies : rows->diffs()) written.count += copies;
        if (rows->width() > 0) written.returned.push_back(rows);
    }

    BlockPtr block_of(const Row& row) const {
        auto block = std::make_shared<Block>(types_);
        block->push(row, 1);
        return block;
    }

    void upsert(const Block& rows) {
        for (std::size_t i = 0; i < rows.size(); ++i) upsert(rows.row(i), rows.diffs()[i]);
    }

    void upsert(const Row& proposed, Diff copies) {
        const BlockPtr block = block_of(proposed);
        check_rows(table_, *block, changes_.tables().start());
        for (Diff copy = 0; copy < copies; ++copy) {
            const std::optional<Row> existing = conflict_with(block);
            if (!existing) {
                insert({nullptr, block});
                touched_.insert(proposed);
            } else if (write_.on_conflict->condition) {
                update(*existing, proposed);
            }
        }
    }

    using Route = std::vector<const catalog::Object*>;

    /// The partitions below a table that one of its rows goes through.
    Route route_of(const catalog::Object& table, const BlockPtr& row) const {
        Route route;
        for (const catalog::Object* at = &table; at->as<catalog::Table>()->partitioning;
             route.push_back(at)) {
            at = PartitionRouter(changes_.catalog(), *at).route(*rearranged(row, table, *at)).front();
            if (at == nullptr) break;
        }
        return route;
    }

    /// The row that has one of the keys already, in the table's own columns.
    std::optional<Row> conflict_with(const BlockPtr& proposed) const {
        const catalog::Catalog& catalog = changes_.catalog();
        std::vector<std::pair<ObjectId, std::size_t>> keys = write_.on_conflict->keys;
        for (const catalog::Object* below :
             write_.on_conflict->takes_any_key ? route_of(table_, proposed) : Route()) {
            for (std::size_t key = 0; key < below->constraints().keys.size(); ++key)
                keys.emplace_back(below->id, key);
        }
        for (const auto& [id, key] : keys) {
            const catalog::Object& holder = catalog.get(id);
            const Row values = key_values(rearranged(proposed, table_, holder)->row(0),
                                          holder.constraints().keys[key], holder.columns);
            const std::optional<Row> existing = changes_.tables().find(holder, key, values);
            if (!existing) continue;
            auto row = std::make_shared<Block>(types_of(holder.columns));
            row->push(*existing, 1);
            // A statement on one partition must not change a row of another.
            const Route route = route_of(holder, row);
            const bool is_within =
                std::ranges::count(route, table_.id, &catalog::Object::id) > 0 ||
                std::ranges::count(route_of(table_, proposed), id, &catalog::Object::id) > 0;
            if (id == table_.id || is_within) return rearranged(row, holder, table_)->row(0);
        }
        return {};
    }

    void update(const Row& existing, const Row& proposed) {
        if (touched_.contains(existing)) {
            throw Error(sqlstate::kCardinalityViolation,
                        "ON CONFLICT DO UPDATE command cannot affect row a second time")
                .with_hint(
                    "Ensure that no rows proposed for insertion within the same command have duplicate "
                    "constrained values.");
        }
        Block both(make_columns(doubled(types_)));
        Row row = existing;
        row.insert(row.end(), proposed.begin(), proposed.end());
        both.push(row, 1);
        if (evaluated({write_.on_conflict->condition}, both)->column(0).word(0) == 0) return;
        const BlockPtr updated = completed(table_, evaluated(write_.on_conflict->new_row, both));
        insert({written.removed.emplace_back(block_of(existing)), updated});
        touched_.insert(updated->row(0));
    }

    static std::vector<Type> doubled(const std::vector<Type>& types) {
        std::vector<Type> twice = types;
        twice.insert(twice.end(), types.begin(), types.end());
        return twice;
    }

    const sql::PlannedWrite& write_;
    const catalog::Object& table_;
    std::vector<Type> types_;
    RowChanges& changes_;
    std::map<std::uint32_t, std::function<Word()>> numbers_;
    std::set<Row> touched_;
};

}  // namespace

Written write_rows(const sql::PlannedWrite& write, const catalog::Object& table, const Blocks& rows,
                   RowChanges& changes, const OpenSequence& open_sequence) {
    TableWriter writer(write, table, changes, open_sequence);
    write.removes ? writer.change(rows) : writer.add(rows);
    return std::move(writer.written);
}

Blocks numbered(const BlockPtr& rows, const Schema& columns,
                const std::map<std::uint32_t, std::function<Word()>>& numbers) {
    BlockWriter writer(types_of(columns));
    for (std::size_t i = 0; i < rows->size(); ++i) {
        for (Diff copy = 0; copy < rows->diffs()[i]; ++copy) {
            Row row = rows->row(i);
            for (const auto& [column, next] : numbers)
                row[column] = Value(checked_integer(columns[column].type.id, next()));
            writer.push(row);
        }
    }
    return writer.take();
}

}  // namespace tideline::adapter
