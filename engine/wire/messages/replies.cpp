#include "wire/messages/replies.h"

#include "core/values/text_form.h"
#include "core/values/times/local_zone.h"
#include "core/values/utf8.h"
#include "wire/messages/binary_form.h"

namespace tideline::wire {

Formats::Formats(Reader& in) : codes_(in.integer<std::uint16_t>()) {
    for (std::int16_t& code : codes_) code = in.integer<std::int16_t>();
}

void Formats::check(std::size_t values, std::string_view what) const {
    if (codes_.size() > 1 && codes_.size() != values) {
        throw Error(sqlstate::kProtocolViolation, "bind message has {} formats for {} {}", codes_.size(),
                    values, what);
    }
    for (const std::int16_t code : codes_) {
        if (code != 0 && code != 1)
            throw Error(sqlstate::kInvalidParameterValue, "unsupported format code: {}", code);
    }
}

namespace reply {
namespace {

void write_text(Writer& out, const Type& type, Datum value) {
    if (type.is_string()) {
        out.bytes(value.bytes);
    } else {
        out.bytes(format_value(type, value));
    }
}

/// Errors quote what clients sent, which may not be text that their drivers can decode.
void write_field(Writer& out, char code, std::string_view text) {
    if (text.empty()) return;
    out.int8(code);
    for (std::size_t bad = 0; (bad = utf8::find_invalid(text)) != std::string_view::npos;
         text.remove_prefix(bad + 1))
        out.bytes(text.substr(0, bad)).int8('?');
    out.string(text);
}

void write_report(Writer& out, char type, std::string_view severity, const Error& error,
                  std::string_view text) {
    out.begin(type);
    write_field(out, 'S', severity);
    write_field(out, 'V', severity);
    write_field(out, 'C', error.state.code);
    write_field(out, 'M', error.message);
    write_field(out, 'D', error.detail);
    write_field(out, 'H', error.hint);
    if (error.position && !text.empty() && *error.position <= text.size())
        write_field(out, 'P', fmt::to_string(utf8::length(text.substr(0, *error.position)) + 1));
    out.int8(0).end();
}

}  // namespace

void bare(Writer& out, Bare message) {
    out.begin(static_cast<char>(message)).end();
}

void authentication(Writer& out, Authentication step, std::string_view data) {
    out.begin('R').int32(static_cast<int>(step)).bytes(data).end();
}

void parameter_status(Writer& out, std::string_view name, std::string_view value) {
    out.begin('S').string(name).string(value).end();
}

void ready_for_query(Writer& out, adapter::TransactionStatus status) {
    out.begin('Z');
    switch (status) {
        case adapter::TransactionStatus::Idle: out.int8('I'); break;
        case adapter::TransactionStatus::Open: out.int8('T'); break;
        case adapter::TransactionStatus::Failed: out.int8('E'); break;
    }
    out.end();
}

void command_complete(Writer& out, std::string_view tag) {
    out.begin('C').string(tag).end();
}

void parameter_description(Writer& out, const std::vector<Oid>& types) {
    out.begin('t').int16(std::ssize(types));
    for (const Oid type : types) out.int32(type);
    out.end();
}

void row_description(Writer& out, const Schema& columns, const Formats& formats) {
    if (columns.size() > INT16_MAX)
        throw Error(sqlstate::kTooManyColumns, "the result has too many columns to send");
    out.begin('T').int16(std::ssize(columns));
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const Type& type = columns[i].type;
        out.string(columns[i].name).int32(0).int16(0);  // Not traced to a table and its column.
        out.int32(sent_oid(type))
            .int16(type.array || type.id == TypeId::Opaque ? -1 : pg_type_of(type).length)
            .int32(packed_modifiers(type));
        out.int16(formats.is_binary(i) ? 1 : 0);
    }
    out.end();
}

void data_row(Writer& out, const adapter::RowQueue& rows, const Formats& formats) {
    const Schema& columns = rows.columns();
    const LocalZone zone(rows.time_zone());
    out.begin('D').int16(std::ssize(columns));
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const Datum value = rows.front(i);
        if (value.null) {
            out.int32(-1);
        } else {
            out.counted(
                [&] { (formats.is_binary(i) ? write_binary : write_text)(out, columns[i].type, value); });
        }
    }
    out.end();
}

void copy_response(Writer& out, Copy direction, std::size_t columns, bool is_binary) {
    out.begin(static_cast<char>(direction)).int8(is_binary).int16(static_cast<std::int64_t>(columns));
    for (std::size_t i = 0; i < columns; ++i) out.int16(is_binary);
    out.end();
}

void copy_data(Writer& out, std::string_view line) {
    out.begin('d').bytes(line).end();
}

void error(Writer& out, const Error& error, std::string_view text) {
    write_report(out, 'E', "ERROR", error, text);
}

void fatal(Writer& out, const Error& error) {
    write_report(out, 'E', "FATAL", error, {});
}

void notice(Writer& out, std::string_view message) {
    write_report(out, 'N', "NOTICE", Error(sqlstate::kSuccessfulCompletion, "{}", message), {});
}

}  // namespace reply
}  // namespace tideline::wire
