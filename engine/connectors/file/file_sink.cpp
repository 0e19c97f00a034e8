// INTO FILE. A batch that is tried again puts the same bytes in the same place, so the file holds each once,
// and a program that follows it never sees it shrink.
#include <xxhash.h>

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
constexpr std::size_t kTailBytes = 4096;

struct FileSinkSettings {
    std::string path;
    std::shared_ptr<const MessageEncoder> encoder;
    bool may_overwrite = false;
    std::string workspace_id;
    bool is_inherited = false;
};

/// Enough to tell a sink's own file from any other at that path. Version 1 saved only the length.
struct FilePosition {
    static FilePosition decode(std::string_view saved) {
        PositionReader in(saved);
        const std::size_t length = in.number();
        if (in.at_end()) return {length};
        return {length, in.number(), in.text(), in.number(), in.number()};
    }

    std::string encode() const {
        return PositionWriter()
            .number(length)
            .number(*tail_hash)
            .text(workspace_id)
            .number(inode)
            .number(birth)
            .finish();
    }

    /// Whether it was saved by a workspace that this one is a copy of.
    bool is_inherited(const FileSinkSettings& settings) const {
        return settings.is_inherited && workspace_id != settings.workspace_id;
    }

    std::size_t length = 0;
    std::optional<std::uint64_t> tail_hash{};  ///< Of the last bytes before that.
    std::string workspace_id{};
    std::uint64_t inode = 0, birth = 0;
};

Error belongs_to_original(const FileSinkSettings& settings) {
    return Error(sqlstate::kObjectInUse, "file \"{}\" is written by the workspace that this one is a copy of",
                 settings.path)
        .with_hint("Create the sink again, with another file.");
}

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
    FileWriter(FileSinkSettings settings, const std::optional<FilePosition>& start, std::stop_token stop)
        : settings_(std::move(settings)),
          stop_(std::move(stop)),
          length_(start ? start->length : 0),
          file_(settings_.path, length_ == 0),
          layout_(*settings_.encoder) {
        if (!start) {
            check_unused(settings_, file_.size());
            file_.clear();
        } else if (start->tail_hash && start->tail_hash != tail_hash()) {
            throw changed_by_another();
        }
    }

    std::string position() const override {
        const FileStatus status = file_.status();
        return FilePosition{length_, tail_hash(), settings_.workspace_id, status.inode, status.birth}
            .encode();
    }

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
    std::uint64_t tail_hash() const {
        const std::size_t size = std::min(length_, kTailBytes);
        const std::string tail = file_.read_at(length_ - size, size);
        return XXH3_64bits(tail.data(), tail.size());
    }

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

/// A copy of the whole folder has a copy of the file too, and goes on with that.
std::unique_ptr<StreamWriter> open_file_writer(const FileSinkSettings& settings, const StreamStart& start,
                                               const std::stop_token& stop) {
    const auto position =
        start.position ? std::optional(FilePosition::decode(*start.position)) : std::nullopt;
    if (const auto file = FileStatus::of(settings.path);
        file && position && position->is_inherited(settings)) {
        const bool is_another =
            position->tail_hash && (file->inode != position->inode || file->birth != position->birth);
        if (!is_another) throw belongs_to_original(settings);
    }
    return std::make_unique<FileWriter>(settings, position, stop);
}

}  // namespace

PreparedSink prepare_destination(const sql::ast::FileDestination& file, const SinkRequest& request) {
    const sql::ast::SinkFormat& format = request.statement.format;
    if (format.registry) throw unsupported("a schema registry for a file sink").at(format.position);
    const StreamDefinition definition(request, {"overwrite"}, false);
    const Preparation& preparation = request.preparation;
    // The user agreed to lose the file that was there when the sink was created, and no later one.
    const FileSinkSettings settings{preparation.locate(file.path), definition.encoder,
                                    definition.options.flag("overwrite") == true && !preparation.is_saved,
                                    preparation.workspace_id, preparation.is_inherited};
    if (!preparation.is_saved) check_unused(settings, SinkFile::inspect(settings.path));
    PreparedSink prepared =
        definition.finish("FILE " + quote_literal(file.path), std::bind_front(open_file_writer, settings));
    std::get<StreamOutput>(prepared.output).is_left_behind = [settings](const std::string& position) {
        return FilePosition::decode(position).is_inherited(settings) && !FileStatus::of(settings.path);
    };
    return prepared;
}

}  // namespace tideline::connectors
