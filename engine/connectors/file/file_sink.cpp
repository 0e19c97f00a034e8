// INTO FILE. The position is the file's length. A batch that is tried again puts the same bytes in the same
// place, so the file holds each once, and a program that follows it never sees it shrink.
#include <filesystem>

#include "connectors/avro/avro_encoder.h"
#include "connectors/definition.h"
#include "connectors/encoded_rows.h"
#include "connectors/file/sink_file.h"
#include "connectors/messages/stream_definition.h"
#include "connectors/position.h"
#include "connectors/record.h"
#include "core/spelling.h"
#include "core/zigzag.h"

namespace tideline::connectors {

namespace {

constexpr std::size_t kWrittenPieceBytes = 256 << 10;

struct FileSinkSettings {
    std::string path;
    std::shared_ptr<const MessageEncoder> encoder;
    bool may_overwrite = false;
};

void check_unused(const FileSinkSettings& settings, std::size_t size) {
    if (size == 0 || settings.may_overwrite) return;
    throw Error(sqlstate::kDuplicateFile, "file \"{}\" already exists, and is not empty", settings.path)
        .with_hint("Choose another name, or have it emptied WITH (overwrite = true).");
}

/// Lines, or the blocks of an Avro object container file.
class FileLayout {
public:
    explicit FileLayout(const MessageEncoder& encoder)
        : is_avro_(encoder.format() == sql::ast::SinkFormat::Kind::Avro) {
        const MessageShape shape = encoder.envelope().value_shape();
        if (encoder.format() == sql::ast::SinkFormat::Kind::Csv) header_ = csv_header(shape) + '\n';
        if (!is_avro_) return;
        const auto [high, low] = fingerprint(shape.avro_schema);
        const auto marker = std::bit_cast<std::array<char, 16>>(std::array{high, low});
        sync_marker_.assign(marker.begin(), marker.end());
        header_ = "Obj\x01";
        zigzag::append(1, header_);
        zigzag::append_bytes("avro.schema", header_);
        zigzag::append_bytes(shape.avro_schema, header_);
        zigzag::append(0, header_);
        header_ += sync_marker_;
    }

    const std::string& header() const { return header_; }
    bool has_whole_piece() const { return piece_.size() >= kWrittenPieceBytes; }

    void add(std::string_view record) {
        piece_.append(record).append(is_avro_ ? "" : "\n");
        ++records_;
    }

    std::string take_piece() {
        const Word records = std::exchange(records_, 0);
        if (!is_avro_ || records == 0) return std::exchange(piece_, {});
        std::string block;
        zigzag::append(records, block);
        zigzag::append_bytes(std::exchange(piece_, {}), block);
        return block + sync_marker_;
    }

private:
    bool is_avro_;
    std::string header_, sync_marker_, piece_;
    Word records_ = 0;
};

class FileWriter final : public StreamWriter {
public:
    FileWriter(FileSinkSettings settings, const StreamStart& start, std::stop_token stop)
        : settings_(std::move(settings)),
          stop_(std::move(stop)),
          length_(start.position ? PositionReader(*start.position).number() : 0),
          file_(settings_.path, length_ == 0),
          layout_(*settings_.encoder) {
        if (start.position) return;
        if (!start.may_overwrite) check_unused(settings_, file_.size());
        file_.clear();
    }

    std::string position() const override { return PositionWriter().number(length_).finish(); }

    void write(const Batch& batch, bool is_retry) override {
        found_ = file_.size();
        if (is_retry ? found_ < length_ : found_ != length_) throw changed_by_another();
        if (length_ == 0) append(layout_.header());
        settings_.encoder->encode(batch, [this](const MessageEncoder::Message& message) {
            layout_.add(*message.value);
            if (layout_.has_whole_piece()) append(layout_.take_piece());
        });
        append(layout_.take_piece());
        if (found_ > length_) throw changed_by_another();
        file_.sync();
    }

private:
    void append(std::string_view bytes) {
        throw_if_stopped(stop_);
        if (length_ < found_) {
            // A power cut can leave zeros where bytes had yet to arrive.
            const auto fits = [](char there, char wanted) { return there == wanted || there == 0; };
            const std::string earlier = file_.read_at(length_, bytes.size());
            if (!std::ranges::equal(earlier, bytes.substr(0, earlier.size()), fits))
                throw changed_by_another();
        }
        file_.write_at(length_, bytes);
        length_ += bytes.size();
    }

    Error changed_by_another() const {
        return Error(sqlstate::kObjectNotInPrerequisiteState,
                     "file \"{}\" was changed by something other than its sink", settings_.path)
            .with_detail(fmt::format("The sink had written {} bytes.", length_))
            .with_hint("Restore the file, or drop the sink and create it again.");
    }

    FileSinkSettings settings_;
    std::stop_token stop_;
    std::size_t length_;
    std::size_t found_ = 0;  ///< The size when the batch began.
    SinkFile file_;
    FileLayout layout_;
};

}  // namespace

PreparedSink prepare_destination(const sql::ast::FileDestination& file, const SinkRequest& request) {
    const sql::ast::SinkFormat& format = request.statement.format;
    if (format.registry) throw unsupported("a schema registry for a file sink").at(format.position);
    const StreamDefinition definition(request, {"overwrite"}, false);
    const FileSinkSettings settings{request.preparation.locate(file.path), definition.encoder,
                                    definition.options.flag("overwrite") == true};
    if (!request.preparation.is_saved) check_unused(settings, SinkFile::inspect(settings.path));
    return definition.finish("FILE " + quote_literal(file.path),
                             [settings](const StreamStart& start, const std::stop_token& stop) {
                                 return std::make_unique<FileWriter>(settings, start, stop);
                             });
}

}  // namespace tideline::connectors
