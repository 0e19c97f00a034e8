// ENVELOPE DEBEZIUM: each record is a change to a row, or empties the table.
// With a key, each change leaves its key as it says, so changes that are delivered again do no lasting harm.
#include "connectors/debezium/connect_values.h"
#include "connectors/debezium/placeholder.h"
#include "connectors/envelopes/envelope.h"
#include "connectors/envelopes/keyed_rows.h"

namespace tideline::connectors {

namespace {

/// Borrows from the document. A tombstone has neither side.
struct DebeziumChange {
    explicit DebeziumChange(Json change)
        : before(present_member(change, "before")),
          after(present_member(change, "after")),
          operation(present_text(change, "op").value_or("")),
          is_tombstone(change.is(Json::Kind::Null)) {
        if (const auto source = change.find("source")) origin = source->bytes();
        if (!is_tombstone && !is_truncation() && !is_message() && !change.find("before") &&
            !change.find("after"))
            throw Error(sqlstate::kDataException, R"(a Debezium record needs "before" or "after")");
    }

    bool is_truncation() const { return operation == "t"; }
    /// One that a program wrote into PostgreSQL's log. It changes no row.
    bool is_message() const { return operation == "m"; }

    std::optional<Json> before;
    std::optional<Json> after;
    std::string_view origin;  ///< Its place in the upstream log.
    std::string operation;
    bool is_tombstone;
};

constexpr std::string_view kKeyRemedy = "name the table's key, as in ENVELOPE DEBEZIUM (KEY (id))";

Error never_read(std::string_view column) {
    return Error(sqlstate::kDataException,
                 "column \"{}\" is sent as unchanged, but its earlier value was never read; with REPLICA "
                 "IDENTITY FULL, PostgreSQL always sends it",
                 column);
}

class DebeziumEnvelope final : public Envelope {
public:
    DebeziumEnvelope(RowDecoder row_decoder, std::vector<std::size_t> key)
        : Envelope(std::move(row_decoder)),
          learns_key_(key.empty()),
          has_own_keys_(!key.empty() && key == decoder.key_columns()) {
        if (!key.empty()) keyed_.emplace(decoder.schema(), std::move(key));
    }

    void apply(const Record& record) override {
        const std::string document = record.value ? decoder.document(record) : json_null();
        const DebeziumChange change{Json(document)};
        if (change.is_message()) return;
        check_order(record, change);
        if (change.is_truncation()) return truncate();
        if (has_own_keys_ && !record.key) throw Error(sqlstate::kDataException, "the record has no key");
        if (learns_key_) learn_key(record);
        if (!keyed_) {
            change_whole_row(record, change);
        } else if (change.after) {
            put(record, change);
        } else {
            remove(record, change);
        }
    }

    std::variant<Delta, Batch> take(ErrorCounts errors) override {
        return changes_.take(decoder.schema(), std::move(errors));
    }

    void clear() override {
        truncate();
        changes_.clear();
    }

    void restore(PositionReader& /*position*/, const Resumption& resumption) override {
        unkeyed_ = net_rows(resumption.contents.front());
        if (!keyed_) return;
        ConnectSchemaCache schemas;
        const std::size_t first = keyed_->columns().front();
        for (const auto& [encoded, copies] : std::exchange(unkeyed_, {})) {
            Row row = decode_row(encoded);
            // A saved workspace may hold a key together with its schema.
            if (has_own_keys_ && decoder.schema()[first].type.is(TypeId::Jsonb) && !row[first].is_null())
                row[first] = Value(Datum::of(unwrap_connect_key(Json(row[first].bytes()), schemas)));
            keyed_->rows.emplace(keyed_->key_of(row), encoded);
        }
    }

private:
    /// A truncation has no key, so nothing orders it among the changes in other partitions.
    void check_order(const Record& record, const DebeziumChange& change) {
        if (!partition_) partition_ = record.partition;
        has_many_partitions_ |= partition_ != record.partition;
        if (has_many_partitions_ && (change.is_truncation() || std::exchange(was_truncated_, false)))
            throw unsupported("a truncation in a topic whose changes are in several partitions");
        was_truncated_ |= change.is_truncation();
    }

    void truncate() {
        for (const auto& [row, copies] : std::exchange(unkeyed_, {})) changes_.add(row, -copies);
        if (!keyed_) return;
        for (const auto& [key, row] : std::exchange(keyed_->rows, {})) changes_.add(row, -1);
        removed_.reset();
    }

    /// Debezium keys each message by its table's primary key, so the key's fields name that key's columns.
    void learn_key(const Record& record) {
        const std::optional<std::string> key = decoder.key_document(record);
        std::vector<std::size_t> columns = key ? decoder.columns_for(Json(*key)) : std::vector<std::size_t>();
        if (columns.empty() || (keyed_ && keyed_->columns() == columns)) return;
        KeyedRows rekeyed(decoder.schema(), std::move(columns));
        const auto add = [&](const std::string& row) {
            if (rekeyed.rows.emplace(rekeyed.key_of(decode_row(row)), row).second) return;
            throw Error(sqlstate::kDataException, "its key's fields do not tell the row {} from another; {}",
                        describe_row(decoder.schema(), row), kKeyRemedy);
        };
        for (const auto& [row, copies] : unkeyed_) add(row);
        if (keyed_) {
            for (const auto& [old_key, row] : keyed_->rows) add(row);
        }
        for (const auto& [row, copies] : std::exchange(unkeyed_, {})) changes_.add(row, 1 - copies);
        keyed_ = std::move(rekeyed);
    }

    /// Nothing if `image` lacks the key. Its other columns are not read, since they may be missing or made
    /// up.
    std::optional<std::string> key_in(const Record& record, Json image) {
        ColumnMask skipped(decoder.schema().size(), true);
        bool has_null = false;
        for (const std::size_t column : keyed_->columns()) {
            skipped[column] = false;
            if (!decoder.is_from_value(column)) continue;
            const std::optional<Json> value = decoder.member_for(image, column);
            if (!value) return std::nullopt;
            has_null |= value->is(Json::Kind::Null);
        }
        std::string key = keyed_->key_of(decoder.row(record, image, skipped));
        return has_null && !keyed_->rows.contains(key) ? std::nullopt : std::optional(std::move(key));
    }

    void remove(const Record& record, const DebeziumChange& change) {
        std::optional<std::string> key;
        if (has_own_keys_) key = keyed_->encode_key(decoder.key(record));
        if (!key && change.before) key = key_in(record, *change.before);
        if (const auto message_key = key ? std::nullopt : decoder.key_document(record))
            key = key_in(record, Json(*message_key));
        if (!key && change.is_tombstone) return;
        if (!key) {
            throw Error(
                sqlstate::kDataException,
                R"(the deletion does not say which row it is to, since "before" lacks the key's columns)");
        }
        if (const auto found = keyed_->rows.find(*key); found != keyed_->rows.end())
            removed_ = {found->second, std::string(change.origin)};
        keyed_->remove(*key, changes_);
    }

    void put(const Record& record, const DebeziumChange& change) {
        const auto old_key = change.before && !has_own_keys_ ? key_in(record, *change.before) : std::nullopt;
        const Row row = complete_row(record, *change.after, [&](const Row& partial) -> std::optional<Row> {
            const auto found = keyed_->rows.find(old_key.value_or(keyed_->key_of(partial)));
            if (found != keyed_->rows.end()) return decode_row(found->second);
            // A change of key comes as a deletion and then a creation, from one place in the log.
            if (change.operation == "c" && removed_ && removed_->origin == change.origin)
                return decode_row(removed_->row);
            return std::nullopt;
        });
        if (old_key) keyed_->remove(*old_key, changes_);
        keyed_->put(keyed_->key_of(row), row, changes_);
        removed_.reset();
    }

    void change_whole_row(const Record& record, const DebeziumChange& change) {
        if (change.is_tombstone) return;
        if (!change.before && (!change.after || change.operation == "u")) {
            throw Error(sqlstate::kDataException,
                        R"(without "before", the change does not say which row it is to; {})", kKeyRemedy);
        }
        std::optional<Row> before =
            change.before ? std::optional(existing_row(record, *change.before)) : std::nullopt;
        if (change.after)
            count(encode_row(complete_row(record, *change.after, [&](const Row&) { return before; })), 1);
        if (before) count(encode_row(*before), -1);
    }

    Row existing_row(const Record& record, Json image) {
        try {
            Row row = decoder.row(record, image);
            const std::string encoded = encode_row(row);
            if (unkeyed_.contains(encoded)) return row;
            throw Error(sqlstate::kDataException, "there is no row {} to change",
                        describe_row(decoder.schema(), encoded));
        } catch (Error& error) {
            error.message +=
                fmt::format(R"(; if changes are repeated, or "before" has only a key, {})", kKeyRemedy);
            throw;
        }
    }

    void count(const std::string& row, Diff diff) {
        Diff& copies = unkeyed_[row];
        copies += diff;
        if (copies == 0) unkeyed_.erase(row);
        changes_.add(row, diff);
    }

    /// The row that `image` gives, with each value that it leaves unchanged taken from `earlier(partial
    /// row)`.
    template <class Earlier>
    Row complete_row(const Record& record, Json image, Earlier earlier) {
        ColumnMask unchanged;
        for (std::size_t i = 0; image.is(Json::Kind::Object) && i < image.size(); ++i) {
            const auto column =
                is_unavailable(image[i]) ? decoder.column_holding(image.key(i)) : std::nullopt;
            if (!column) continue;
            unchanged.resize(decoder.schema().size());
            unchanged[*column] = true;
        }
        Row row = decoder.row(record, image, unchanged);
        if (unchanged.empty()) return row;
        const std::optional<Row> previous = earlier(row);
        for (std::size_t column = 0; column < row.size(); ++column) {
            if (!unchanged[column]) continue;
            const auto& [name, type] = decoder.schema()[column];
            if (!previous) throw never_read(name);
            if (!decoder.unpacks())
                return decoder.row(record, Json(merged(image, to_json(type, (*previous)[column]))));
            row[column] = (*previous)[column];
        }
        return row;
    }

    /// For a row that is one document.
    static std::string merged(Json image, const std::string& earlier) {
        return *with_parts_respelled(image, [&](std::size_t i) -> std::optional<std::string> {
            if (!is_unavailable(image[i])) return std::nullopt;
            const std::optional<Json> kept = Json(earlier).find(image.key(i));
            return kept ? std::string(kept->bytes()) : throw never_read(image.key(i));
        });
    }

    struct RemovedRow {
        std::string row;
        std::string origin;
    };

    bool learns_key_;
    bool has_own_keys_;
    std::optional<KeyedRows> keyed_;
    absl::flat_hash_map<std::string, Diff> unkeyed_;  ///< The rows, until there is a key.
    RowChanges changes_;
    std::optional<RemovedRow> removed_;  ///< By the change before this one.
    std::optional<Word> partition_;
    bool has_many_partitions_ = false;
    bool was_truncated_ = false;
};

}  // namespace

std::unique_ptr<Envelope> make_debezium_envelope(RowDecoder decoder, std::vector<std::size_t> key) {
    return std::make_unique<DebeziumEnvelope>(std::move(decoder), std::move(key));
}

}  // namespace tideline::connectors
