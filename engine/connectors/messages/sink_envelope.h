// What messages a sink's changes become. The same batch always gives the same ones, in the same order.
#pragma once

#include <functional>

#include "connectors/messages/message_format.h"
#include "core/rows/batch.h"
#include "core/values/list.h"

namespace tideline::connectors {

/// A record of the given members. A NULL one is `Datum()`.
std::string make_record(const Type& type, std::initializer_list<Datum> members);

/// A consolidated change to one row. The row and its key are records.
struct RowUpdate {
    std::string key;
    std::string row;
    Diff diff = 0;
};

class SinkEnvelope {
public:
    struct Terms {
        Schema columns;
        std::vector<std::uint32_t> key;
        bool has_tombstones = false;  ///< Whether a message can have a key and no value.
        bool is_flat = false;         ///< Whether the format lacks nested lists.
    };
    /// Takes records of the shapes of the key and the value.
    using Emit = std::function<void(std::string_view key, std::optional<std::string_view> value)>;

    explicit SinkEnvelope(Terms terms);
    virtual ~SinkEnvelope() = default;

    MessageShape key_shape() const;
    virtual MessageShape value_shape() const = 0;
    virtual void wrap(const Batch& batch, const Emit& emit) const = 0;

protected:
    const Terms& terms() const { return terms_; }
    const Type& row_type() const { return row_type_; }
    /// Retractions come first.
    std::vector<RowUpdate> updates_of(const Delta& delta) const;

private:
    Terms terms_;
    Type row_type_;
};

/// Throws if the columns have a name that the envelope needs for itself.
std::unique_ptr<SinkEnvelope> make_sink_envelope(sql::ast::EnvelopeClause::Kind kind,
                                                 SinkEnvelope::Terms terms);
std::unique_ptr<SinkEnvelope> make_timed_sink_envelope(SinkEnvelope::Terms terms);

}  // namespace tideline::connectors
