// ENVELOPE UPSERT: each record is the new row for its key, or removes it.
#include "connectors/envelopes/envelope.h"
#include "connectors/envelopes/keyed_rows.h"

namespace tideline::connectors {

namespace {

class UpsertEnvelope final : public Envelope {
public:
    UpsertEnvelope(RowDecoder row_decoder, std::vector<std::size_t> key)
        : Envelope(std::move(row_decoder)), keyed_(decoder.schema(), std::move(key)) {}

    void apply(const Record& record) override {
        const bool has_own_keys = keyed_.columns() == decoder.key_columns();
        if (has_own_keys && !record.key) throw Error(sqlstate::kDataException, "the record has no key");
        if (record.value) {
            const Row row = decoder.row(record);
            is_deletion(row) ? keyed_.remove(keyed_.key_of(row), changes_)
                             : keyed_.put(keyed_.key_of(row), row, changes_);
        } else if (has_own_keys) {
            keyed_.remove(keyed_.encode_key(decoder.key(record)), changes_);
        } else {
            throw Error(sqlstate::kDataException,
                        "a tombstone needs a KEY FORMAT to say which row it deletes");
        }
    }

    std::variant<Delta, Batch> take(ErrorCounts errors) override {
        return changes_.take(decoder.schema(), std::move(errors));
    }

    void clear() override {
        changes_.clear();
        keyed_.rows.clear();
    }

    void restore(PositionReader& /*position*/, const Resumption& resumption) override {
        for (const auto& [row, copies] : net_rows(resumption.contents.front()))
            keyed_.rows.emplace(keyed_.key_of(decode_row(row)), row);
    }

private:
    bool is_deletion(const Row& row) const {
        return state_ < row.size() && row[state_].bytes() == kDeletedState;
    }

    KeyedRows keyed_;
    RowChanges changes_;
    std::size_t state_ =
        std::ranges::find(decoder.schema(), kStateColumn, &Field::name) - decoder.schema().begin();
};

}  // namespace

std::unique_ptr<Envelope> make_upsert_envelope(RowDecoder decoder, std::vector<std::size_t> key) {
    return std::make_unique<UpsertEnvelope>(std::move(decoder), std::move(key));
}

}  // namespace tideline::connectors
