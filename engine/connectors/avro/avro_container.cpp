// Avro's object container files: a header with the writer's schema, then blocks of data.
// Where a datum ends is known only by decoding it, so each record is given as a jsonb.
#include <map>

#include "connectors/avro/avro_codec.h"
#include "connectors/avro/avro_datum.h"
#include "connectors/framing/splitter.h"

namespace tideline::connectors {

namespace {

constexpr std::string_view kContainerMagic = "Obj\x01";
constexpr std::size_t kSyncBytes = 16;

/// Reads from bytes that may stop short, and then gives zeros and empty strings.
struct PartialInput {
    std::string_view take(Word count) {
        if (count < 0 || std::cmp_greater(count, kMaxAvroBlockBytes))
            throw bad_avro(fmt::format("a length is negative, or over {} MiB", kMaxAvroBlockBytes >> 20));
        is_short |= std::cmp_greater(count, rest.size());
        return is_short ? "" : std::exchange(rest, rest.substr(count)).substr(0, count);
    }

    Word number() {
        const std::optional<Word> value = is_short ? std::nullopt : take_avro_long(rest);
        is_short = !value;
        return value.value_or(0);
    }

    std::string_view rest;
    bool is_short = false;
};

class ContainerSplitter final : public Splitter {
public:
    explicit ContainerSplitter(const Framing& framing) : reader_(framing.avro_reader) {}

    void append(std::string_view bytes, bool last) override {
        input_.erase(0, std::exchange(start_, 0));
        input_ += bytes;
        last_ = last;
    }

    Record* next() override {
        try {
            while (unread_data_ == 0) {
                if (!data_.empty()) throw bad_avro("a block is longer than its count says");
                if (read_section()) {
                    if (!reader_) return give_own_schema();
                    continue;
                }
                if (last_ && has_partial_record()) throw bad_avro("the file is cut short");
                return nullptr;
            }
            json_ = take_avro(data_, writer_->root(), reader_->root());
        } catch (Error& error) {
            error.message.insert(0, fmt::format("element {}: ", record_.element + 1));
            throw;
        }
        --unread_data_;
        ++record_.element;
        record_.value = json_;
        return &record_;
    }

    bool has_partial_record() const override { return start_ < input_.size(); }
    std::size_t pending_bytes() const override { return input_.size() - start_; }

private:
    Record* give_own_schema() {
        reader_ = std::make_shared<AvroSchema>(written_schema_);
        record_.value = written_schema_;
        return &record_;
    }

    /// False unless the header, or the next block, has all arrived.
    bool read_section() {
        PartialInput in{std::string_view(input_).substr(start_)};
        writer_ ? read_block(in) : read_header(in);
        if (in.is_short && input_.size() - start_ > 2 * kMaxAvroBlockBytes)
            throw bad_avro("the header is too long");
        if (!in.is_short) start_ = input_.size() - in.rest.size();
        return !in.is_short;
    }

    void read_header(PartialInput& in) {
        if (in.take(kContainerMagic.size()) != kContainerMagic && !in.is_short)
            throw bad_avro("it is not an object container file");
        std::map<std::string_view, std::string_view> metadata{{"avro.codec", "null"}};
        while (Word count = in.number()) {
            if (count < 0) in.number();
            for (; count != 0 && !in.is_short; count += count < 0 ? 1 : -1) {
                const std::string_view key = in.take(in.number());
                metadata[key] = in.take(in.number());
            }
        }
        sync_ = in.take(kSyncBytes);
        if (in.is_short) return;
        codec_ = avro_codec_named(metadata["avro.codec"]);
        written_schema_ = metadata["avro.schema"];
        writer_.emplace(written_schema_);
    }

    void read_block(PartialInput& in) {
        const Word count = in.number();
        const std::string_view stored = in.take(in.number());
        const std::string_view sync = in.take(kSyncBytes);
        if (in.is_short) return;
        if (sync != sync_ || count < 0 || std::cmp_greater(count, kMaxAvroValues))
            throw bad_avro("a block is damaged");
        block_ = unpack_avro_block(codec_, stored);
        data_ = block_;
        unread_data_ = count;
    }

    std::shared_ptr<const AvroSchema> reader_;
    std::string written_schema_;
    std::optional<AvroSchema> writer_;
    std::string sync_;
    AvroCodec codec_ = AvroCodec::Null;
    std::string input_;
    std::size_t start_ = 0;
    bool last_ = false;
    std::string block_;
    std::string_view data_;  ///< What is left of the block.
    Word unread_data_ = 0;
    std::string json_;
    Record record_;
};

}  // namespace

std::unique_ptr<Splitter> make_avro_splitter(const Framing& framing) {
    return std::make_unique<ContainerSplitter>(framing);
}

}  // namespace tideline::connectors
