// A table in PostgreSQL that a sink keeps equal to its object.
//
// It remembers where each row lies, so a delete goes straight to it, and the table needs no key, index or
// extra column. What a delete returns is checked, and an audit finds the rest. If rows have moved or been
// edited either fails, and the next writer's population puts that right.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "connectors/encoded_rows.h"
#include "connectors/postgres/destination.h"
#include "connectors/postgres/text_rows.h"
#include "connectors/postgres/writer_pool.h"
#include "connectors/sink.h"

namespace tideline::connectors::postgres {

class ResultTable final : public TableWriter {
public:
    ResultTable(SinkSettings settings, const std::stop_token& stop);

    void populate(const Blocks& rows) override;
    void apply(const Blocks& changes) override;
    void audit() override;

private:
    /// A `ctid`.
    using Place = std::uint64_t;
    using Places = absl::flat_hash_map<Fingerprint, absl::InlinedVector<Place, 1>>;
    /// What PostgreSQL's statistics show of others' work on the table.
    struct Traces {
        std::string file;
        std::int64_t foreign_writes = 0;
    };
    struct Removal {
        Place place;
        Fingerprint row;
    };
    struct Addition {
        const Block* block;
        std::size_t row;
        Diff copies;
    };

    using Lease = WriterPool::Lease;

    Lease lease() const { return pool_->lease(rights_, stop_); }
    /// Brings `destination_` up to date, and finishes any rename.
    void locate(const Lease& lease);
    void stage(const Blocks& rows);
    void copy_in_parallel(Connection& connection, const Blocks& rows) const;
    void copy_into_staging(Connection& connection, std::span<const BlockPtr> rows) const;
    void widen(const std::string& statement);
    /// A transaction in which the table can be written. While someone has it locked, this holds no
    /// connection.
    Lease begin();
    void check_no_suspect(const Result& suspect) const;
    /// `statement` gives rows' places and values.
    std::string confined(const Lease& lease, const std::string& statement) const;
    Places read_places();
    Traces read_traces();
    void write(const std::vector<Removal>& removals, const std::vector<Addition>& additions);
    void remove(const Lease& lease, std::span<const Removal> removals);
    void insert(const Lease& lease, const std::string& values);
    /// Of the cells after the first, which is the row's place.
    std::pair<Place, Fingerprint> identify(const Cells& cells) const;
    std::pair<Place, Fingerprint> identify(const Result& result, int row) const;

    SinkSettings settings_;
    std::stop_token stop_;
    std::shared_ptr<WriterPool> pool_;
    WriterPool::Rights rights_;
    Destination destination_;
    WriterPool::TableLock lock_;
    std::string column_list_;
    Places places_;
    std::int64_t own_writes_ = 0;
    Traces audited_;
};

}  // namespace tideline::connectors::postgres
