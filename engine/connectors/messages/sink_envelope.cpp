#include "connectors/messages/sink_envelope.h"

#include <absl/container/flat_hash_map.h>

#include <numeric>

#include "connectors/avro/avro_encoder.h"
#include "connectors/envelopes/envelope.h"
#include "core/rows/consolidator.h"

namespace tideline::connectors {

namespace {

std::string record_at(const Block& block, std::size_t row, std::span<const std::uint32_t> columns) {
    ListBuilder record;
    for (const auto index : columns)
        record.push(block.column(index).datum(row), block.column(index).physical());
    return record.finish();
}

/// The columns of a row, after some of the envelope's own.
class Prefixed {
public:
    Prefixed(Schema own, const Type& row) : own_(own.size()), row_(row) {
        for (const Field& column : *row.fields) {
            if (std::ranges::count(own, column.name, &Field::name) > 0) {
                throw Error(sqlstate::kDuplicateColumn, "the sink adds a column \"{}\" of its own",
                            column.name)
                    .with_hint("Rename the other with AS, in a view.");
            }
            own.push_back(column);
        }
        type_ = Type::record_of(std::move(own));
    }

    MessageShape shape() const { return {type_, false, avro_record_schema("row", *type_.fields)}; }

    /// With `kept`, all other columns are NULL.
    std::string record(std::initializer_list<Datum> own, std::string_view row,
                       const std::vector<std::uint32_t>* kept = nullptr) const {
        ListBuilder record;
        for (const Datum value : own) record.push(value, (*type_.fields)[record.size()].type.physical());
        const Members members(row_, row);
        for (std::size_t i = 0; i < members.size(); ++i) {
            const bool is_kept = kept == nullptr || std::ranges::count(*kept, i) > 0;
            record.push(is_kept ? members[i] : Datum(), (*type_.fields)[own_ + i].type.physical());
        }
        return record.finish();
    }

private:
    std::size_t own_;
    Type row_, type_;
};

Datum time_datum(const Delta& delta) {
    return Datum::of(static_cast<Word>(delta.time));
}

class DiffEnvelope final : public SinkEnvelope {
public:
    using SinkEnvelope::SinkEnvelope;

    MessageShape value_shape() const override { return layout_.shape(); }

    void wrap(const Batch& batch, const Emit& emit) const override {
        for (const Delta& delta : batch.deltas) {
            for (const RowUpdate& update : updates_of(delta))
                emit(update.key, layout_.record({time_datum(delta), Datum::of(update.diff)}, update.row));
        }
    }

private:
    Prefixed layout_{{{"mz_timestamp", TypeId::BigInt}, {"mz_diff", TypeId::BigInt}}, row_type()};
};

/// What became of one key at one time. It borrows from the updates.
struct KeyChange {
    std::string_view key;
    Datum before, after;
};

std::vector<KeyChange> changes_by_key(const std::vector<RowUpdate>& updates) {
    std::vector<KeyChange> changes;
    absl::flat_hash_map<std::string_view, std::size_t> places;
    for (const RowUpdate& update : updates) {
        const auto [place, is_new] = places.try_emplace(update.key, changes.size());
        if (is_new) changes.push_back({update.key});
        Datum& side = update.diff < 0 ? changes[place->second].before : changes[place->second].after;
        ensure(side.null && std::abs(update.diff) == 1, "a sink's key has one row at a time");
        side = Datum::of(update.row);
    }
    return changes;
}

class UpsertSinkEnvelope final : public SinkEnvelope {
public:
    using SinkEnvelope::SinkEnvelope;

    MessageShape value_shape() const override { return layout_.shape(); }

    void wrap(const Batch& batch, const Emit& emit) const override {
        for (const Delta& delta : batch.deltas) {
            const std::vector<RowUpdate> updates = updates_of(delta);
            for (const auto& [key, before, after] : changes_by_key(updates)) {
                if (terms().has_tombstones) {
                    emit(key, after.null ? std::nullopt : std::optional(after.bytes));
                } else if (after.null) {
                    emit(key, layout_.record({Datum::of(kDeletedState)}, before.bytes, &terms().key));
                } else {
                    emit(key, layout_.record({Datum::of("upsert")}, after.bytes));
                }
            }
        }
    }

private:
    Prefixed layout_{terms().has_tombstones ? Schema() : Schema{{std::string(kStateColumn), TypeId::Text}},
                     row_type()};
};

class DebeziumSinkEnvelope final : public SinkEnvelope {
public:
    using SinkEnvelope::SinkEnvelope;

    MessageShape value_shape() const override {
        return {type_, false,
                fmt::format(R"({{"type":"record","name":"envelope","fields":[)"
                            R"({{"name":"before","type":["null",{}],"default":null}},)"
                            R"({{"name":"after","type":["null","row"],"default":null}},)"
                            R"({{"name":"op","type":"string"}},{{"name":"mz_timestamp","type":"long"}}]}})",
                            avro_record_schema("row", terms().columns))};
    }

    void wrap(const Batch& batch, const Emit& emit) const override {
        for (const Delta& delta : batch.deltas) {
            const std::vector<RowUpdate> updates = updates_of(delta);
            if (!terms().key.empty()) {
                for (const KeyChange& change : changes_by_key(updates))
                    emit(change.key, record(change, delta));
                continue;
            }
            for (const RowUpdate& update : updates) {
                KeyChange change;
                (update.diff < 0 ? change.before : change.after) = Datum::of(update.row);
                const std::string message = record(change, delta);
                for (Diff copies = std::abs(update.diff); copies > 0; --copies) emit(update.key, message);
            }
        }
    }

private:
    std::string record(const KeyChange& change, const Delta& delta) const {
        std::string_view operation = change.before.null ? "c" : "u";
        if (change.after.null) operation = "d";
        return make_record(type_, {change.before, change.after, Datum::of(operation), time_datum(delta)});
    }

    Type type_ = Type::record_of({{"before", row_type()},
                                  {"after", row_type()},
                                  {"op", TypeId::Text},
                                  {"mz_timestamp", TypeId::BigInt}});
};

}  // namespace

std::string make_record(const Type& type, std::initializer_list<Datum> members) {
    ListBuilder record;
    for (const Datum member : members) record.push(member, (*type.fields)[record.size()].type.physical());
    return record.finish();
}

SinkEnvelope::SinkEnvelope(Terms terms)
    : terms_(std::move(terms)), row_type_(Type::record_of(terms_.columns)) {}

MessageShape SinkEnvelope::key_shape() const {
    Schema columns;
    for (const auto index : terms_.key) columns.push_back(terms_.columns[index]);
    return {Type::record_of(columns), false, avro_record_schema("key", columns)};
}

std::vector<RowUpdate> SinkEnvelope::updates_of(const Delta& delta) const {
    const std::vector<Type> types = types_of(terms_.columns);
    Consolidator rows(types);
    for (const BlockPtr& block : delta.blocks) rows.add(block->chunk());
    rows.sort(RowOrder(types, {}));

    std::vector<std::uint32_t> all(types.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<RowUpdate> updates;
    for (Block block(types); rows.drain(block);) {
        for (std::size_t row = 0; row < block.size(); ++row)
            updates.push_back(
                {record_at(block, row, terms_.key), record_at(block, row, all), block.diffs()[row]});
    }
    std::ranges::stable_partition(updates, [](const RowUpdate& update) { return update.diff < 0; });
    return updates;
}

std::unique_ptr<SinkEnvelope> make_sink_envelope(sql::ast::EnvelopeClause::Kind kind,
                                                 SinkEnvelope::Terms terms) {
    switch (kind) {
        using enum sql::ast::EnvelopeClause::Kind;
        case Upsert: return std::make_unique<UpsertSinkEnvelope>(std::move(terms));
        case Debezium: return std::make_unique<DebeziumSinkEnvelope>(std::move(terms));
        case Materialize: return make_timed_sink_envelope(std::move(terms));
        case None: break;
    }
    return std::make_unique<DiffEnvelope>(std::move(terms));
}

}  // namespace tideline::connectors
