// ENVELOPE UPSERT and ENVELOPE DEBEZIUM: records that replace and remove rows.
#include "connectors/encoded_rows.h"
#include "connectors/envelopes/envelope.h"
#include "core/values/order.h"

namespace tideline::connectors {

namespace {

/// Gathers changes, so that a row which comes and goes within a commit is never sent.
class ChangingEnvelope : public Envelope {
public:
    using Envelope::Envelope;

    std::variant<Delta, Batch> take(ErrorCounts errors) final {
        BlockWriter rows(types_of(decoder.schema()));
        for (const auto& [row, diff] : std::exchange(changes_, {})) rows.push(decode_row(row), diff);
        return Delta{.blocks = rows.take(), .errors = std::move(errors)};
    }

    void clear() override { changes_.clear(); }

protected:
    void change(const std::string& row, Diff diff) {
        const auto entry = changes_.try_emplace(row, 0).first;
        entry->second += diff;
        if (entry->second == 0) changes_.erase(entry);
    }

private:
    std::map<std::string, Diff> changes_;
};

class UpsertEnvelope : public ChangingEnvelope {
public:
    UpsertEnvelope(RowDecoder decoder, std::vector<std::size_t> key)
        : ChangingEnvelope(std::move(decoder)), key_(std::move(key)) {}

    void apply(const Record& record) override {
        require_key(record);
        if (record.value) {
            const Row row = decoder.row(record);
            is_deletion(row) ? remove(key_of(row)) : put(row);
        } else if (has_own_keys()) {
            remove(encode_key(decoder.key(record)));
        } else {
            throw Error(sqlstate::kDataException,
                        "a tombstone needs a KEY FORMAT to say which row it deletes");
        }
    }

    void clear() final {
        ChangingEnvelope::clear();
        rows_.clear();
    }

    void restore(PositionReader& /*position*/, const Resumption& resumption) final {
        for (const auto& [row, copies] : net_rows(resumption.contents.front()))
            rows_.emplace(key_of(decode_row(row)), row);
    }

protected:
    bool has_own_keys() const { return key_ == decoder.key_columns(); }

    void require_key(const Record& record) const {
        if (has_own_keys() && !record.key) throw Error(sqlstate::kDataException, "the record has no key");
    }

    std::string key_of(const Row& row) const {
        Row key;
        for (const std::size_t column : key_) key.push_back(row[column]);
        return encode_key(std::move(key));
    }

    /// Keys that SQL finds equal are one key, however they are spelled.
    std::string encode_key(Row key) const {
        for (std::size_t i = 0; i < key.size(); ++i) {
            const Type& type = decoder.schema()[key_[i]].type;
            if (!key[i].is_null() && has_many_spellings(type)) key[i] = canonical_value(type, key[i]);
        }
        return encode_row(key);
    }

    void put(const Row& row) {
        std::string& current = rows_[key_of(row)];
        if (!current.empty()) change(current, -1);
        current = encode_row(row);
        change(current, 1);
    }

    void remove(const std::string& key) {
        if (const auto removed = rows_.extract(key)) change(removed.mapped(), -1);
    }

private:
    bool is_deletion(const Row& row) const {
        return state_ < row.size() && row[state_].bytes() == kDeletedState;
    }

    std::vector<std::size_t> key_;
    std::size_t state_ =
        std::ranges::find(decoder.schema(), kStateColumn, &Field::name) - decoder.schema().begin();
    absl::flat_hash_map<std::string, std::string> rows_;
};

/// Borrows from the document.
struct DebeziumChange {
    /// Kafka Connect's JSON converter may wrap the change together with its schema.
    explicit DebeziumChange(Json document) {
        const Json change = document.find("payload").value_or(document);
        if (change.is(Json::Kind::Null)) return;
        const auto operation = present_text(change, "op");
        if (operation == "t") throw unsupported("a truncation in a Debezium stream");
        if (!change.find("before") && !change.find("after"))
            throw Error(sqlstate::kDataException, R"(a Debezium record needs "before" or "after")");
        before = present_member(change, "before");
        after = present_member(change, "after");
        replaces_a_row = !after || operation == "u";
    }

    std::optional<Json> before;
    std::optional<Json> after;
    bool replaces_a_row = false;
};

Error unknown_previous_row() {
    return Error(sqlstate::kDataException,
                 R"(without "before" or a key, the change does not say which row it is to)");
}

/// Each change leaves its key as it says, so changes that are delivered again do no lasting harm.
class KeyedDebeziumEnvelope final : public UpsertEnvelope {
public:
    using UpsertEnvelope::UpsertEnvelope;

    void apply(const Record& record) override {
        require_key(record);
        const std::string document = record.value ? decoder.document(record) : json_null();
        const DebeziumChange change{Json(document)};
        const std::optional<Row> after =
            change.after ? std::optional(decoder.row(record, change.after)) : std::nullopt;
        if (!after && has_own_keys()) {
            remove(encode_key(decoder.key(record)));
        } else if (!after && change.replaces_a_row && !change.before) {
            throw unknown_previous_row();
        } else if (change.before && !has_own_keys()) {
            remove(key_of(decoder.row(record, change.before)));
        }
        if (after) put(*after);
    }
};

class KeylessDebeziumEnvelope final : public ChangingEnvelope {
public:
    using ChangingEnvelope::ChangingEnvelope;

    void apply(const Record& record) override {
        if (!record.value) return;
        const std::string document = decoder.document(record);
        const DebeziumChange change{Json(document)};
        if (change.replaces_a_row && !change.before) throw unknown_previous_row();
        const std::string before = change.before ? encode_row(decoder.row(record, change.before)) : "";
        const std::string after = change.after ? encode_row(decoder.row(record, change.after)) : "";
        if (change.before && !counts_.can_add(before, -1)) {
            throw Error(sqlstate::kDataException,
                        "there is no row {} to change; if changes may be repeated, give the envelope a KEY",
                        describe_row(decoder.schema(), before));
        }
        if (change.before) count(before, -1);
        if (change.after) count(after, 1);
    }

    void clear() override {
        ChangingEnvelope::clear();
        counts_ = {};
    }

    void restore(PositionReader& /*position*/, const Resumption& resumption) override {
        counts_.restore(resumption.contents.front());
    }

private:
    void count(const std::string& row, Diff diff) {
        counts_.add(row, diff);
        change(row, diff);
    }

    RowCounts counts_;
};

}  // namespace

std::unique_ptr<Envelope> make_upsert_envelope(RowDecoder decoder, std::vector<std::size_t> key) {
    return std::make_unique<UpsertEnvelope>(std::move(decoder), std::move(key));
}

std::unique_ptr<Envelope> make_debezium_envelope(RowDecoder decoder, std::vector<std::size_t> key) {
    if (key.empty()) return std::make_unique<KeylessDebeziumEnvelope>(std::move(decoder));
    return std::make_unique<KeyedDebeziumEnvelope>(std::move(decoder), std::move(key));
}

}  // namespace tideline::connectors
