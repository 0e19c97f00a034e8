// ENVELOPE NONE: each record is a new row.
#include "connectors/envelopes/envelope.h"

namespace tideline::connectors {

namespace {

class AppendEnvelope final : public Envelope {
public:
    using Envelope::Envelope;

    void apply(const Record& record) override {
        if (record.value) decoder.append(record, rows_.next());
    }

    void append(const Row& row) override { rows_.push(row); }

    std::variant<Delta, Batch> take(ErrorCounts errors) override {
        return Delta{.blocks = rows_.take(), .errors = std::move(errors)};
    }

    void clear() override { rows_.take(); }

private:
    BlockWriter rows_{types_of(decoder.schema())};
};

}  // namespace

std::unique_ptr<Envelope> make_append_envelope(RowDecoder decoder) {
    return std::make_unique<AppendEnvelope>(std::move(decoder));
}

}  // namespace tideline::connectors
