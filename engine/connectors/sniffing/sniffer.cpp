#include "connectors/sniffing/sniffer.h"

#include "core/values/utf8.h"

namespace tideline::connectors {

namespace {

constexpr std::size_t kLongestCharacterBytes = 4;
constexpr std::size_t kSampledBytes = std::size_t{256} << 10;

void refuse_other_containers(std::string_view start) {
    const bool is_bzip2 =
        start.size() > 4 && start.starts_with("BZh") && start.substr(4).starts_with("1AY&SY");
    constexpr std::array<std::string_view, 5> kSignatures{"PK\x03\x04", "\xD0\xCF\x11\xE0",
                                                          "\xFD"
                                                          "7zXZ",
                                                          "\x04\x22\x4D\x18", "PAR1\x15"};
    const auto starts = [&](std::string_view signature) { return start.starts_with(signature); };
    if (is_bzip2 || codec_of(start) != Codec::None || std::ranges::any_of(kSignatures, starts)) {
        throw Error(sqlstate::kBadCopyFormat, "the file is an archive, a spreadsheet or Parquet")
            .with_hint("Unpack it, or save it as CSV. Only gzip and zstd are unpacked here.");
    }
}

std::size_t line_ends_in(std::string_view text) {
    const char end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
    std::size_t count = 0;
    for (std::size_t at = text.find(end); at != std::string_view::npos; at = text.find(end, at + 1)) ++count;
    return count;
}

Error not_utf8(std::size_t line) {
    return Error(sqlstate::kCharacterNotInRepertoire,
                 "line {} is not UTF-8; the option encoding says what the file is in", line)
        .with_hint(
            "Add WITH (encoding = 'windows-1252') for Western Europe and the Americas, or another name, such "
            "as 'windows-1251', 'shift_jis' or 'utf-16le'. With 'utf-8', such a line is a bad record.");
}

/// Has a byte-order mark settle the encoding.
TextSample take_sample(Sniffer& sniffer, ByteStream& bytes) {
    Unpacked unpacked(bytes, sniffer.framing, sniffer.may_grow);
    std::string start;
    bool has_ended = false;
    while (!has_ended && start.size() <= kSampledBytes) {
        const std::string_view piece = unpacked.read();
        start += piece;
        has_ended = piece.empty();
    }
    refuse_other_containers(start);
    TextSample sample{.is_whole = has_ended && !sniffer.may_grow};
    Transcoder transcoder(sniffer.framing.encoding);
    sample.text = transcoder.convert(start, sample.is_whole);
    if (transcoder.encoding() != kUtf8) sniffer.options.settle("encoding", transcoder.encoding());
    return sample;
}

/// Before anything is made of the sample, since text in another encoding would mislead.
void check_sample(const Sniffer& sniffer, const TextSample& sample) {
    const std::string_view text = sample.text;
    // UTF-16 without a mark is valid UTF-8 but for its NULs.
    if (sniffer.options.find("encoding") == nullptr &&
        text.substr(0, text.find_first_of("\r\n")).find('\0') != std::string_view::npos)
        throw not_utf8(1);
    sniffer.check_encoding(
        {.value = sample.is_whole ? text : text.substr(0, text.find_last_of("\r\n") + 1), .line = 1});
}

/// For a format whose records need no sniffing of their own.
void check_whole_text(const Sniffer& sniffer) {
    if (sniffer.options.find("encoding") != nullptr) return;
    const auto bytes = sniffer.open();
    Unpacked unpacked(*bytes, sniffer.framing, sniffer.may_grow);
    std::string text;
    std::size_t line = 1;
    for (std::string_view piece; !(piece = unpacked.read()).empty();) {
        throw_if_stopped(sniffer.stop);
        text += piece;
        // The end of the piece may have cut its last character short.
        std::string_view whole = utf8::clip(text, text.size() - 1);
        if (text.size() - whole.size() > kLongestCharacterBytes) whole = text;
        sniffer.check_encoding({.value = whole, .line = line});
        line += line_ends_in(whole);
        text.erase(0, whole.size());
    }
    if (!sniffer.may_grow) sniffer.check_encoding({.value = text, .line = line});
}

void take_in_avro_schema(Sniffer& sniffer, ByteStream& bytes) {
    RecordStream records(bytes, sniffer.framing, sniffer.may_grow, sniffer.stop);
    const Record* schema = records.next();
    if (schema == nullptr) {
        throw Error(sqlstate::kBadCopyFormat, "the file has no Avro header to take a schema from")
            .with_hint("Give one, with FORMAT AVRO USING SCHEMA.");
    }
    sniffer.format.kind = sql::ast::Format::Kind::AvroSchema;
    sniffer.format.argument = *schema->value;
}

}  // namespace

void Sniffer::run() {
    using enum sql::ast::Format::Kind;
    const auto bytes = open();
    if (format.kind == AvroOwnSchema) take_in_avro_schema(*this, *bytes);
    if (!framing.is_text()) return;
    const TextSample sample = take_sample(*this, *bytes);
    check_sample(*this, sample);
    if (format.kind == Csv) return sniff_csv(*this, sample);
    if (format.kind == Json) settle_json_layout(*this, sample);
    if (format.kind == Json && options.flag("unpack") != false) return sniff_json(*this);
    check_whole_text(*this);
}

void Sniffer::check_encoding(const Record& record) const {
    const std::string_view text = *record.value;
    std::size_t at = plain_ascii_prefix(text);
    // A NUL says nothing about the encoding.
    for (;; ++at) {
        const std::size_t valid = utf8::find_invalid(text.substr(at));
        if (valid == std::string_view::npos) return;
        at += valid;
        if (text[at] != '\0') break;
    }
    if (options.find("encoding") == nullptr) throw not_utf8(record.line + line_ends_in(text.substr(0, at)));
}

void note_unfinished_record(Sniffer& sniffer, const RecordStream& records) {
    if (records.splitter().has_partial_record())
        sniffer.notices.emplace_back(
            "the last record is unfinished, and will be read once it has its line end");
}

}  // namespace tideline::connectors
