#include "connectors/file/file_reader.h"

#include <xxhash.h>

#include "connectors/file/input_file.h"

namespace tideline::connectors {

namespace {

constexpr Time kTailIntervalMs = 25;
constexpr Time kWatchIntervalMs = 1000;

/// Sums up the records read from a file, so that it can be told later whether a file starts with them.
/// Unlike an offset, it does not depend on the file's compression, encoding or line ends.
struct ReadSoFar {
    void add(const Record& record) {
        last = XXH3_64bits(record.value->data(), record.value->size());
        digest = XXH3_64bits_withSeed(&last, sizeof last, digest);
        if (records++ == 0) first = last;
    }

    std::uint64_t records = 0;
    std::uint64_t digest = 0;
    std::uint64_t first = 0;
    std::uint64_t last = 0;
};

struct OpenFile {
    OpenFile(const FileSettings& settings, const std::stop_token& stop)
        : file(settings.path, settings.tail), records(file, settings.framing, settings.tail, stop) {}

    InputFile file;
    RecordStream records;
};

class FileReader final : public RecordReader {
public:
    explicit FileReader(FileSettings settings) : settings_(std::move(settings)) {}

    const Record* next(const std::stop_token& stop) override {
        if (ended_) {
            if (settings_.is_nonvolatile) examine_if_changed(stop);
            return nullptr;
        }
        const bool can_read_on = std::exchange(is_reading_, false) ||
                                 (open_ && (open_->file.refresh() || open_->file.follow_move()));
        if (!can_read_on) {
            const std::uint64_t restarts = restarts_;
            std::unique_ptr<OpenFile> successor = examine_if_changed(stop);
            if (!successor) return nullptr;
            examined_.reset();
            const std::unique_ptr<OpenFile> previous = std::exchange(open_, std::move(successor));
            if (previous && restarts_ != restarts && leaves_half_a_line(*previous)) return &cut_short_;
        }
        Record* record = next_in(*open_);
        if (record == nullptr) {
            ended_ = !settings_.tail;
            if (ended_) open_.reset();
            return nullptr;
        }
        is_reading_ = true;
        record->offset = static_cast<Word>(read_.records);
        read_.add(*record);
        cut_short_.line = record->line + 1;
        return record;
    }

    std::optional<Time> pause() const override {
        if (settings_.tail) return kTailIntervalMs;
        return settings_.is_nonvolatile ? std::optional(kWatchIntervalMs) : std::nullopt;
    }
    bool has_ended() const override { return ended_; }
    std::string subject() const override { return fmt::format("file \"{}\"", settings_.path); }
    std::optional<int> percent_read() const override { return open_ ? open_->file.percent_read() : 100; }
    std::string remark() const override {
        if (restarts_ == 0) return {};
        return fmt::format("the file was rotated or truncated, and read from its start, {} time{}", restarts_,
                           restarts_ == 1 ? "" : "s");
    }

    void save(PositionWriter& position) const override {
        position.number(read_.records).number(read_.digest).number(read_.first).number(read_.last);
        position.number(restarts_).number(ended_ ? 1 : 0);
    }
    void restore(PositionReader& position) override {
        read_ = {position.number(), position.number(), position.number(), position.number()};
        restarts_ = position.number();
        ended_ = position.number() != 0;
    }

private:
    Record* next_in(OpenFile& open) const {
        try {
            return open.records.next();
        } catch (Error& error) {
            error.message.insert(0, subject() + ": ");
            throw;
        }
    }

    bool leaves_half_a_line(const OpenFile& previous) const {
        return settings_.on_rewrite == OnRewrite::Detect && previous.records.splitter().has_partial_record();
    }

    /// Spares a file that cannot be read on from being read through again at every look.
    std::unique_ptr<OpenFile> examine_if_changed(const std::stop_token& stop) {
        const FileVersion version = current_version();
        if (examined_ == version) {
            if (objection_) throw Error(*objection_);
            return nullptr;
        }
        examined_ = version;
        objection_.reset();
        try {
            return examine(stop);
        } catch (const Error& error) {
            objection_ = error;
            throw;
        }
    }

    FileVersion current_version() const {
        try {
            return InputFile(settings_.path, true).version();
        } catch (const Error& error) {
            if (settings_.is_nonvolatile)
                throw broken_promise("was removed or cannot be read", error.message);
            if (settings_.tail || read_.records > 0) throw Outage(error);
            throw;
        }
    }

    /// The file at the path, ready to give the next record. Null if it is too early to say which that is.
    std::unique_ptr<OpenFile> examine(const std::stop_token& stop) {
        auto candidate = std::make_unique<OpenFile>(settings_, stop);
        ReadSoFar seen;
        bool overlaps = false;
        while (seen.records != read_.records || seen.digest != read_.digest) {
            const Record* record = overlaps && seen.records >= read_.records ? nullptr : next_in(*candidate);
            if (record == nullptr) return start_over(seen.records > 0, overlaps, stop);
            seen.add(*record);
            overlaps |= seen.last == read_.first || seen.last == read_.last;
        }
        return candidate;
    }

    std::unique_ptr<OpenFile> start_over(bool has_records, bool overlaps, const std::stop_token& stop) {
        if (settings_.is_nonvolatile) throw broken_promise("was edited or truncated", {});
        const OnRewrite policy = settings_.tail ? settings_.on_rewrite : OnRewrite::Fail;
        // An editor that saves in place empties the file first.
        if (!has_records && policy != OnRewrite::Fail) return nullptr;
        if (policy == OnRewrite::Fail || (policy == OnRewrite::Detect && overlaps)) {
            throw Error(sqlstate::kObjectNotInPrerequisiteState,
                        "{} was truncated or edited, and no longer starts with the records that were read",
                        subject())
                .with_hint("Restore them, or drop the source and create it again.");
        }
        read_ = {};
        ++restarts_;
        return std::make_unique<OpenFile>(settings_, stop);
    }

    Error broken_promise(std::string_view what, std::string detail) const {
        return Error(sqlstate::kObjectNotInPrerequisiteState, "{} is declared nonvolatile, but {}", subject(),
                     what)
            .with_detail(std::move(detail))
            .with_hint("Restore the file, or drop the source and create it again.");
    }

    FileSettings settings_;
    std::unique_ptr<OpenFile> open_;
    ReadSoFar read_;
    std::uint64_t restarts_ = 0;
    bool ended_ = false;
    bool is_reading_ = false;  ///< False once the end, or trouble, calls for a fresh look at the file.
    Record cut_short_{.problem = "it was unfinished when the file was rotated or truncated", .line = 1};
    std::optional<FileVersion> examined_;
    std::optional<Error> objection_;
};

}  // namespace

std::unique_ptr<RecordReader> make_file_reader(FileSettings settings) {
    return std::make_unique<FileReader>(std::move(settings));
}

}  // namespace tideline::connectors
