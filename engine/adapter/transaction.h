// What a transaction has read and written. Nothing is locked: a commit checks that all it read still
// stands, and so it is as if the whole transaction had run at the time of its commit.
#pragma once

#include "adapter/coordinator.h"

namespace tideline::adapter {

class Transaction {
    struct TableWrites {
        Delta rows;
        /// For each unique key, the rows now under the values that changed; nothing where one went.
        std::vector<std::unordered_map<std::string, std::optional<std::string>>> keys;
    };

public:
    using Writes = std::map<ObjectId, TableWrites>;

    explicit Transaction(Coordinator& coordinator) : coordinator_(coordinator) {}

    /// The time that its reads share, once one has been chosen. Until then, a write's own lookups see
    /// each table as it stands.
    std::optional<Time> read_time() const { return read_time_; }
    void read_at(const std::string& timeline, Time time);
    /// Throws if it has already used another timeline.
    void use_timeline(const std::string& timeline);

    /// Throws if the name meant another object in an earlier read.
    void use_definition(const catalog::Object& object);

    /// Whether its own writes would change what this object shows.
    bool affects(const catalog::Object& object) const;
    /// Notes what a plan reads, and gives the contents to use for the tables that it must see
    /// differently from storage. With `latest`, that is all its inputs.
    std::map<ObjectId, Delta> read(const sql::OptimizedPlan& plan, bool latest);

    /// All of a table as it stands, with the transaction's own writes.
    Delta read_table(ObjectId table);
    /// The row that has these values of a unique key.
    std::optional<Row> find(const catalog::Object& table, std::size_t key, const Row& values);
    /// Both keep the unique keys up to date, and adding throws for a duplicate.
    void add(const catalog::Object& table, const BlockPtr& rows);
    void remove(const catalog::Object& table, const BlockPtr& rows);

    const Writes& writes() const { return writes_; }
    void forget(ObjectId table) { writes_.erase(table); }

    /// For a savepoint. From the first on, each write is logged with its way back, so neither call costs more
    /// than what has changed.
    std::size_t mark();
    void roll_back_to(std::size_t mark);

    /// Whether something that it read has changed since, or is being changed by a commit in flight.
    bool is_stale() const;
    storage::Changeset changes() const;
    /// Brings the tables' keys up to date, once its updates have been stored at `time`.
    void apply(Time time);

private:
    struct KeyRead {
        ObjectId table;
        std::size_t key;
        std::string value;
        std::optional<std::string> row;
    };

    /// What a key had among the transaction's own writes, before it was written.
    struct KeyUndo {
        std::size_t key;
        std::string value;
        std::optional<std::optional<std::string>> row;
    };
    /// For one block of writes, which may have failed partway.
    struct Undo {
        ObjectId table;
        std::size_t blocks;  ///< How many there were before.
        std::vector<KeyUndo> keys{};
    };

    bool conflicts_with(const Transaction& earlier) const;
    TableWrites& writes_to(const catalog::Object& table);
    void write_key(TableWrites& writes, std::size_t key, const std::string& value,
                   std::optional<std::string> row);
    const TableState& state_of(const catalog::Object& table);
    Delta with_own_writes(ObjectId id, bool latest) const;
    void note_whole_read(ObjectId table);
    std::optional<Delta> probe(const catalog::Object& table, const std::vector<sql::KeyProbe>& probes);

    Coordinator& coordinator_;
    std::optional<Time> read_time_;
    std::string timeline_;
    ReadHold hold_;
    Writes writes_;
    std::optional<std::vector<Undo>> undo_log_;
    std::map<catalog::Name, ObjectId> definitions_read_;
    std::map<ObjectId, std::uint64_t> versions_read_;
    std::map<ObjectId, std::uint64_t> keys_versions_;
    std::vector<KeyRead> keys_read_;
};

Error serialization_failure();

}  // namespace tideline::adapter
