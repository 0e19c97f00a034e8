#include "storage/file/records.h"

#include <lz4.h>
#include <xxhash.h>

#include "core/zigzag.h"

namespace tideline::storage {
namespace {

constexpr char kRowsRecord = 'R';
constexpr char kErrorsRecord = 'E';
constexpr char kColumnErrorsRecord = 'F';
constexpr char kCompressedRecord = 'Z';
constexpr std::size_t kLeastToCompress = 4096;
constexpr std::size_t kGreatestLz4Ratio = 255;
constexpr Word kHoldsBytes = 1;
constexpr Word kHasNulls = 2;

/// Past the end it gives zeros, and remembers.
class RecordReader {
public:
    explicit RecordReader(std::string_view bytes) : rest_(bytes) {}

    bool has_failed() const { return failed_; }
    bool has_ended() const { return rest_.empty(); }
    std::string_view rest() const { return rest_; }

    std::string_view take(std::size_t size) {
        failed_ |= size > rest_.size();
        const std::string_view taken = rest_.substr(0, size);
        rest_.remove_prefix(taken.size());
        return taken;
    }
    Word number() {
        const std::optional<Word> number = zigzag::take(rest_);
        failed_ |= !number;
        return number.value_or(0);
    }
    /// Of things that each take at least a byte.
    std::size_t count() {
        const auto count = static_cast<std::size_t>(number());
        failed_ |= count > rest_.size();
        return failed_ ? 0 : count;
    }
    std::string_view bytes() { return take(count()); }

private:
    std::string_view rest_;
    bool failed_ = false;
};

Column read_column(RecordReader& in, std::size_t rows) {
    const Word flags = in.number();
    Column column((flags & kHoldsBytes) != 0 ? Physical::Bytes : Physical::Word);
    const std::string_view nulls = in.take((flags & kHasNulls) != 0 ? rows : 0);
    for (std::size_t row = 0; row < rows && !in.has_failed(); ++row) {
        if (!nulls.empty() && nulls[row] != 0) {
            column.push_null();
        } else if (column.physical() == Physical::Word) {
            column.push_word(in.number());
        } else {
            column.push_bytes(in.bytes());
        }
    }
    return column;
}

BlockPtr read_block(RecordReader& in) {
    const std::size_t rows = in.count();
    std::vector<Column> columns(in.count());
    for (Column& column : columns) column = read_column(in, rows);
    auto block = std::make_shared<Block>(std::move(columns));
    for (std::size_t row = 0; row < rows; ++row) block->diffs().push_back(in.number());
    return block;
}

/// Leaves the record as it is unless that makes it smaller.
void compress_record(std::string& record) {
    if (record.size() < kLeastToCompress || record.size() > LZ4_MAX_INPUT_SIZE) return;
    std::string packed(1, kCompressedRecord);
    zigzag::append(std::ssize(record), packed);
    const std::size_t head = packed.size();
    packed.resize(record.size());
    const int size = LZ4_compress_default(record.data(), &packed[head], static_cast<int>(record.size()),
                                          static_cast<int>(packed.size() - head));
    if (size > 0) record.assign(packed, 0, head + size);
}

/// Empty if it is damaged.
std::string expand_record(std::string_view packed) {
    RecordReader in(packed.substr(1));
    const auto size = static_cast<std::size_t>(in.number());
    const std::string_view block = in.rest();
    if (size > LZ4_MAX_INPUT_SIZE || size < block.size() || size > kGreatestLz4Ratio * block.size())
        return {};
    std::string record(size, 0);
    const int expanded = LZ4_decompress_safe(block.data(), record.data(), static_cast<int>(block.size()),
                                             static_cast<int>(size));
    return expanded == std::ssize(record) ? record : std::string();
}

}  // namespace

void encode_record(const Block& block, std::string& out) {
    out = kRowsRecord;
    zigzag::append(static_cast<Word>(block.size()), out);
    zigzag::append(static_cast<Word>(block.width()), out);
    for (const Column* column : block.chunk().columns) {
        const bool holds_bytes = column->physical() == Physical::Bytes;
        zigzag::append((holds_bytes ? kHoldsBytes : 0) | (column->may_have_nulls() ? kHasNulls : 0), out);
        for (std::size_t row = 0; column->may_have_nulls() && row < block.size(); ++row)
            out += static_cast<char>(column->is_null(row));
        for (std::size_t row = 0; row < block.size(); ++row) {
            if (column->is_null(row)) continue;
            holds_bytes ? zigzag::append_bytes(column->bytes(row), out)
                        : zigzag::append(column->word(row), out);
        }
    }
    for (const Diff diff : block.diffs()) zigzag::append(diff, out);
    compress_record(out);
}

void encode_record(const ErrorCounts& errors, std::string& out) {
    const bool has_columns = std::ranges::any_of(
        errors.counts(), [](const auto& count) { return count.first.column.has_value(); });
    out = has_columns ? kColumnErrorsRecord : kErrorsRecord;
    zigzag::append(std::ssize(errors.counts()), out);
    for (const auto& [error, diff] : errors.counts()) {
        zigzag::append_bytes(error.state.code, out);
        for (const std::string* text : {&error.message, &error.detail, &error.hint})
            zigzag::append_bytes(*text, out);
        if (has_columns) zigzag::append(error.column ? Word{*error.column} : -1, out);
        zigzag::append(diff, out);
    }
}

bool decode_record(std::string_view record, Delta& delta) {
    if (record.starts_with(kCompressedRecord)) {
        const std::string rows = expand_record(record);
        return rows.starts_with(kRowsRecord) && decode_record(rows, delta);
    }
    const bool has_columns = record.starts_with(kColumnErrorsRecord);
    if (!record.starts_with(kRowsRecord) && !record.starts_with(kErrorsRecord) && !has_columns) return false;
    RecordReader in(record.substr(1));
    if (record.front() == kRowsRecord) {
        delta.blocks.push_back(read_block(in));
    } else {
        for (std::size_t count = in.count(); count > 0; --count) {
            Error error(sql_state_of(in.bytes()), "");
            for (std::string* text : {&error.message, &error.detail, &error.hint}) *text = in.bytes();
            if (const Word column = has_columns ? in.number() : -1; column >= 0) error.column = column;
            delta.errors.add(error, in.number());
        }
    }
    return in.has_ended() && !in.has_failed();
}

std::uint64_t record_checksum(ObjectId collection, Time time, std::string_view record) {
    return XXH3_64bits_withSeed(record.data(), record.size(),
                                (static_cast<std::uint64_t>(collection) << 48) + time);
}

}  // namespace tideline::storage
