#include "wire/messages/binary_copy.h"

#include "core/values/failures.h"
#include "wire/messages/binary_form.h"

namespace tideline::wire {
namespace {

constexpr std::string_view kSignature{"PGCOPY\n\377\r\n\0", 11};
/// The flags that a reader must understand.
constexpr std::uint32_t kCriticalFlags = 0xFFFF'0000;

Writer& begin_data(Writer& out, bool is_first) {
    out.begin('d');
    return is_first ? out.bytes(kSignature).int32(0).int32(0) : out;
}

}  // namespace

bool is_binary_copy(const sql::ast::Options& options) {
    const auto asks = [](const sql::ast::Option& option) {
        return option.name == "format" && option.value == "binary";
    };
    return std::ranges::any_of(options, asks) &&
           std::ranges::all_of(options, [&](const sql::ast::Option& option) {
               return asks(option) || option.name == "freeze";
           });
}

void write_copy_row(Writer& out, const adapter::RowQueue& rows, bool is_first) {
    begin_data(out, is_first).int16(std::ssize(rows.columns()));
    for (std::size_t i = 0; i < rows.columns().size(); ++i) {
        if (const Datum value = rows.front(i); value.null) {
            out.int32(-1);
        } else {
            out.counted([&] { write_binary(out, rows.columns()[i].type, value); });
        }
    }
    out.end();
}

void write_copy_trailer(Writer& out, bool is_first) {
    begin_data(out, is_first).int16(-1).end();
}

void BinaryCopyDecoder::append(std::string_view data) {
    growth_.add(data.size());
    unread_ += data;
    std::string_view rest = unread_;
    while (!rest.empty()) {
        if (has_ended_) throw Error(sqlstate::kBadCopyFormat, "received copy data after EOF marker");
        const std::optional<std::size_t> taken = row_number_ == 0 ? take_header(rest) : take_row(rest);
        if (!taken) break;
        rest.remove_prefix(*taken);
        ++row_number_;
    }
    unread_.erase(0, unread_.size() - rest.size());
}

Blocks BinaryCopyDecoder::finish() {
    if (row_number_ == 0 || !unread_.empty())
        throw Error(sqlstate::kBadCopyFormat, "unexpected EOF in COPY data");
    return rows_.take();
}

std::optional<std::size_t> BinaryCopyDecoder::take_header(std::string_view data) {
    const std::size_t fixed = kSignature.size() + 8;
    if (data.size() < fixed) return std::nullopt;
    if (!data.starts_with(kSignature))
        throw Error(sqlstate::kBadCopyFormat, "COPY file signature not recognized");
    Reader in(data.substr(kSignature.size()));
    if ((in.integer<std::uint32_t>() & kCriticalFlags) != 0)
        throw Error(sqlstate::kBadCopyFormat, "unrecognized critical flags in COPY file header");
    const std::size_t size = fixed + in.integer<std::uint32_t>();
    return size <= data.size() ? std::optional(size) : std::nullopt;
}

std::optional<std::size_t> BinaryCopyDecoder::take_row(std::string_view data) {
    std::size_t at = 2;
    if (data.size() < at) return std::nullopt;
    const auto count = Reader(data).integer<std::int16_t>();
    has_ended_ = count == -1;
    if (has_ended_) return at;
    if (count != std::ssize(columns_))
        throw Error(sqlstate::kBadCopyFormat, "row {} has {} fields, expected {}", row_number_, count,
                    columns_.size());
    std::vector<std::optional<std::string_view>> fields(columns_.size());
    for (auto& field : fields) {
        if (data.size() < at + 4) return std::nullopt;
        const auto size = Reader(data.substr(at)).integer<std::int32_t>();
        at += 4;
        if (size == -1) continue;
        if (size < 0 || std::cmp_greater(size, kMaxValueBytes))
            throw Error(sqlstate::kBadCopyFormat, "invalid field size in row {}", row_number_);
        if (data.size() < at + size) return std::nullopt;
        field = data.substr(at, size);
        at += size;
    }
    push_row(fields);
    return at;
}

void BinaryCopyDecoder::push_row(const std::vector<std::optional<std::string_view>>& fields) {
    Row row;
    for (const auto& [name, type] : columns_) {
        const auto& field = fields[row.size()];
        try {
            row.push_back(field ? read_binary(type, sent_oid(type), *field) : Value());
        } catch (Error& error) {
            error.detail = fmt::format("COPY {}, line {}, column {}", table_, row_number_, name);
            throw;
        }
    }
    rows_.push(row);
}

}  // namespace tideline::wire
