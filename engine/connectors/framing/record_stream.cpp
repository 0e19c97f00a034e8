#include "connectors/framing/record_stream.h"

namespace tideline::connectors {

namespace {

std::unique_ptr<Splitter> make_splitter(const Framing& framing) {
    switch (framing.layout) {
        case Layout::Csv: return make_csv_splitter(framing);
        case Layout::JsonArray:
        case Layout::JsonValues: return make_json_splitter(framing);
        case Layout::AvroContainer: return make_avro_splitter(framing);
        default: return make_line_splitter(framing);
    }
}

}  // namespace

std::string_view Unpacked::read() {
    while (true) {
        if (const std::string_view piece = decompressor_ ? decompressor_->take() : ""; !piece.empty())
            return piece;
        const std::string_view piece = bytes_.read();
        if (piece.empty()) break;
        if (!codec_) codec_ = codec_of(piece);
        if (codec_ == Codec::None) return piece;
        if (!decompressor_) decompressor_ = Decompressor::make(*codec_, max_expansion_);
        decompressor_->give(piece);
    }
    if (decompressor_ && !may_grow_) decompressor_->finish();
    return {};
}

RecordStream::RecordStream(ByteStream& bytes, const Framing& framing, bool may_grow, std::stop_token stop)
    : bytes_(bytes, framing, may_grow),
      splitter_(make_splitter(framing)),
      may_grow_(may_grow),
      stop_(std::move(stop)) {
    if (framing.is_text()) transcoder_.emplace(framing.encoding);
}

Record* RecordStream::next() {
    while (true) {
        if (Record* record = splitter_->next()) return record;
        throw_if_stopped(stop_);
        const std::string_view piece = ended_ ? "" : bytes_.read();
        if (piece.empty() && (may_grow_ || std::exchange(ended_, true))) return nullptr;
        const std::string_view text = transcoder_ ? transcoder_->convert(piece, ended_) : piece;
        appended_ += text.size();
        splitter_->append(text, ended_);
    }
}

double RecordStream::share_given() const {
    const std::size_t pending = std::min(splitter_->pending_bytes(), appended_);
    return pending == 0 ? bytes_.share_unpacked()
                        : bytes_.share_unpacked() * static_cast<double>(appended_ - pending) /
                              static_cast<double>(appended_);
}

}  // namespace tideline::connectors
