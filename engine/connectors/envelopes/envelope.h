// What a record means for the collection: a new row, a key's new value, a change, or timed updates.
#pragma once

#include "connectors/formats/row_decoder.h"
#include "connectors/position.h"
#include "connectors/source.h"

namespace tideline::connectors {

/// A file has no tombstones. There, a row that has this value in this column stands for one.
inline constexpr std::string_view kStateColumn = "mz_state";
inline constexpr std::string_view kDeletedState = "delete";

struct Report {
    bool operator==(const Report&) const = default;

    SourceStatus status = SourceStatus::Starting;
    std::string message;
};

class Envelope {
public:
    explicit Envelope(RowDecoder decoder) : decoder(std::move(decoder)) {}
    virtual ~Envelope() = default;

    /// Throws for a bad record, and then nothing changes.
    virtual void apply(const Record& record) = 0;
    /// For ENVELOPE NONE: adds a row that has been decoded already.
    virtual void append(const Row& /*row*/) { ensure(false, "only plain rows are held back"); }
    /// The updates since the last call, with `errors` among them. A Batch if they have times of their own.
    virtual std::variant<Delta, Batch> take(ErrorCounts errors) = 0;
    /// Forgets every record so far, and what has not been taken, so that the input can be read afresh.
    /// The rows that were taken are the caller's to retract. Updates with times of their own stay.
    virtual void clear() {}

    virtual void save(PositionWriter& /*position*/) const {}
    virtual void restore(PositionReader& /*position*/, const Resumption& /*resumption*/) {}
    /// A status that the records themselves decide. If it is Ended or Failed, no more are read.
    virtual std::optional<Report> verdict(bool /*input_has_ended*/) const { return std::nullopt; }

    RowDecoder decoder;
};

std::unique_ptr<Envelope> make_append_envelope(RowDecoder decoder);
/// `key` gives the places in the row of the key's columns.
std::unique_ptr<Envelope> make_upsert_envelope(RowDecoder decoder, std::vector<std::size_t> key);
/// `key` may be empty, and then the messages' keys name it, or each change must say what the row was before.
std::unique_ptr<Envelope> make_debezium_envelope(RowDecoder decoder, std::vector<std::size_t> key);
std::unique_ptr<Envelope> make_materialize_envelope(RowDecoder decoder);

}  // namespace tideline::connectors
