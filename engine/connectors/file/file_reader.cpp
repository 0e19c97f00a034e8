#include "connectors/file/file_reader.h"

#include "connectors/file/file_records.h"
#include "connectors/file/rotation.h"
#include "connectors/file/saving.h"

namespace tideline::connectors {

namespace {

constexpr Time kTailIntervalMs = 25;
constexpr Time kWatchIntervalMs = 1000;
/// A log that stays empty for longer than a save takes was truncated. A table gets more time.
constexpr std::chrono::milliseconds kEmptyLogTime{100};
constexpr std::chrono::milliseconds kEmptyTableTime{2000};

class FileReader final : public RecordReader {
public:
    explicit FileReader(FileSettings settings) : settings_(std::move(settings)) {}

    const Record* next(const std::stop_token& stop) override {
        if (std::exchange(is_corrected_, false)) return replace(stop);
        if (ended_) return settings_.is_nonvolatile ? examine_if_changed(stop) : nullptr;
        if (std::exchange(is_reading_, false)) {
            if (open_->peek() != nullptr) return take();
            // A save that began during the reading may have mixed two versions.
            if (!settings_.tail || (!is_catching_up() && !open_->file.is_overwritten())) return reach_end();
        }
        if (open_ && (open_->file.refresh() || open_->file.follow_move())) {
            if (open_->peek() != nullptr) return take();
            if (!is_catching_up()) return reach_end();
        }
        return examine_if_changed(stop);
    }

    bool look_for_correction(const std::stop_token& stop) override {
        try {
            if (InputFile(settings_.path, true).version() == version_read_) return false;
        } catch (const Error&) {
            return false;
        }
        return is_corrected_ = await_save(settings_.path, kEmptyTableTime, stop) == SaveOutcome::Saved;
    }

    std::optional<Time> pause() const override {
        if (settings_.tail) return kTailIntervalMs;
        return settings_.is_nonvolatile ? std::optional(kWatchIntervalMs) : std::nullopt;
    }
    bool has_ended() const override { return ended_; }
    bool is_finite() const override { return !settings_.tail; }
    std::string subject() const override { return fmt::format("file \"{}\"", settings_.path); }
    std::optional<int> percent_read() const override {
        if (open_) return open_->percent_given();
        return ended_ ? 100 : 0;
    }
    std::string remark() const override {
        if (restarts_ == 0)
            return awaits_successor_ ? "the file was rotated or truncated, and its rows stay" : "";
        return fmt::format("the file was rotated or truncated, and read from its start, {} time{}", restarts_,
                           restarts_ == 1 ? "" : "s");
    }

    void save(PositionWriter& position) const override {
        position.version(1).number(read_.records).number(read_.digest).number(read_.first).number(read_.last);
        position.number(restarts_).number(ended_ ? 1 : 0).number(awaits_successor_ ? 1 : 0).number(modified_);
    }
    void restore(PositionReader& position) override {
        const std::uint64_t version = position.version();
        read_ = {position.number(), position.number(), position.number(), position.number()};
        restarts_ = position.number();
        ended_ = position.number() != 0;
        if (version == 0) return;
        awaits_successor_ = position.number() != 0;
        modified_ = static_cast<std::int64_t>(position.number());
    }

private:
    using Records = std::unique_ptr<FileRecords>;

    Records open(const std::string& path, const std::stop_token& stop) const {
        return std::make_unique<FileRecords>(path, settings_.framing, settings_.tail, stop);
    }

    /// Whether it is reading a file that the log was rotated to.
    bool is_catching_up() const { return open_->file.path() != settings_.path; }

    /// A header, or a document around the records, is written once and for all of them.
    bool is_table() const {
        const Layout layout = settings_.framing.layout;
        return layout == Layout::Csv ? settings_.framing.has_header
                                     : layout == Layout::JsonArray || layout == Layout::AvroContainer;
    }

    const Record* take() {
        Record* record = open_->take();
        record->offset = static_cast<Word>(read_.records);
        read_.add(*record);
        modified_ = open_->file.modified();
        is_reading_ = true;
        return record;
    }

    const Record* reach_end() {
        ended_ = !settings_.tail;
        if (ended_) open_.reset();
        return nullptr;
    }

    void switch_to(Records records) {
        open_ = std::move(records);
        version_read_ = open_->file.version();
        modified_ = open_->file.modified();
        examined_.reset();
        awaits_successor_ = false;
        is_reading_ = true;
    }

    const Record* read_on_in(Records records) {
        switch_to(std::move(records));
        is_reading_ = false;
        return open_->peek() != nullptr ? take() : reach_end();
    }

    /// Spares a file that cannot be read on from being read through again at every look.
    const Record* examine_if_changed(const std::stop_token& stop) {
        const FileVersion version = current_version();
        if (examined_ == version) {
            if (objection_) throw Error(*objection_);
            return nullptr;
        }
        examined_ = version;
        objection_.reset();
        try {
            return examine(stop);
        } catch (const Gap&) {
            throw;
        } catch (const Error& error) {
            if (error.state == sqlstate::kUndefinedFile) throw Outage(error);
            version_read_ = version;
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

    /// Works out what has become of the records that were read, and gives what `next` should.
    const Record* examine(const std::stop_token& stop) {
        const OnRewrite policy =
            settings_.tail && !settings_.is_nonvolatile ? settings_.on_rewrite : OnRewrite::Fail;
        const bool may_rotate = policy == OnRewrite::Detect || policy == OnRewrite::Restart;
        if (may_rotate && !open_ && read_.records == 0) {
            if (Records missed = first_with_records(rotated_unseen(), stop))
                return start_next(std::move(missed), nullptr);
        }
        Comparison found = compare(open(settings_.path, stop), read_);
        if (found.rest) return ended_ ? nullptr : read_on_in(std::move(found.rest));
        if (settings_.is_nonvolatile) throw broken_promise("was edited or truncated", {});
        if (policy == OnRewrite::Fail)
            throw edited("was truncated or edited, and no longer starts with the records that were read");
        if (may_rotate) {
            const bool may_be_edit = found.overlaps && policy == OnRewrite::Detect;
            if (const auto step = follow_rotation(rotated_paths(), may_be_edit, stop)) return *step;
            if (policy == OnRewrite::Restart || (is_log() && !found.overlaps)) return go_on_as_log(stop);
        }
        return examine_once_saved(stop);
    }

    bool is_log() const {
        return (restarts_ > 0 && !is_table()) || awaits_successor_ || (!open_ && !rotated_unseen().empty());
    }

    const Record* examine_once_saved(const std::stop_token& stop) {
        const bool detects = settings_.on_rewrite == OnRewrite::Detect;
        const bool may_be_log = detects && !is_table();
        const SaveOutcome outcome =
            await_save(settings_.path, may_be_log ? kEmptyLogTime : kEmptyTableTime, stop);
        Comparison found = compare(open(settings_.path, stop), read_);
        if (found.rest) return read_on_in(std::move(found.rest));
        // An editor too may move the old file away, but by now it has removed that or called it a backup.
        const std::string moved = open_ ? open_->file.present_name() : "";
        const std::string kept = moved.empty() && may_be_log ? settings_.path + ".old" : moved;
        if (detects && !kept.empty() && !is_backup_name(kept)) {
            if (const auto step = follow_rotation({kept}, found.overlaps, stop)) return *step;
        }
        if (may_be_log && !found.overlaps && outcome != SaveOutcome::Saved) {
            awaits_successor_ = outcome == SaveOutcome::Emptied;
            return go_on_as_log(stop);
        }
        if (restarts_ > 0)
            throw edited("was edited, and its rows cannot be told from those of the files rotated before it");
        return replace(stop);
    }

    std::vector<std::string> rotated_paths() const {
        std::vector<std::string> paths;
        for (const RotatedFile& file : rotated_files(settings_.path)) paths.push_back(file.path);
        return paths;
    }

    /// The rotated files that were written after the last record that was read.
    std::vector<std::string> rotated_unseen() const {
        std::vector<std::string> paths;
        for (const RotatedFile& file : rotated_files(settings_.path)) {
            if (file.extends_name && modified_ != 0 && file.modified > modified_) paths.push_back(file.path);
        }
        return paths;
    }

    /// Nothing unless one of `paths`, which are oldest first, starts with the records that were read.
    std::optional<const Record*> follow_rotation(std::vector<std::string> paths, bool may_be_edit,
                                                 const std::stop_token& stop) {
        std::vector<std::string> later{settings_.path};
        for (; !paths.empty(); later.insert(later.begin(), paths.back()), paths.pop_back()) {
            Records rest = rest_of_rotated(paths.back(), stop);
            if (!rest) continue;
            // It is then a copy that was put aside before an edit.
            if (may_be_edit && keeps_most(*open(settings_.path, stop), *open(paths.back(), stop))) return {};
            if (rest->peek() != nullptr) return read_on_in(std::move(rest));
            if (Records successor = first_with_records(later, stop))
                return start_next(std::move(successor), rest.get());
            // Its writer may not have moved on yet.
            if (!open_) open_ = std::move(rest);
            awaits_successor_ = true;
            return nullptr;
        }
        return {};
    }

    Records rest_of_rotated(const std::string& path, const std::stop_token& stop) const {
        try {
            Records records = open(path, stop);
            return read_.starts_with(records->peek()) ? compare(std::move(records), read_).rest : nullptr;
        } catch (const Error&) {
            throw_if_stopped(stop);
            return nullptr;
        }
    }

    Records first_with_records(const std::vector<std::string>& paths, const std::stop_token& stop) const {
        for (const std::string& path : paths) {
            if (Records records = open(path, stop); records->peek() != nullptr) return records;
        }
        return nullptr;
    }

    /// For a log whose earlier file is nowhere to be found.
    const Record* go_on_as_log(const std::stop_token& stop) {
        const bool is_gap = !open_ && !awaits_successor_ && settings_.on_rewrite == OnRewrite::Detect;
        std::vector<std::string> paths = open_ ? std::vector<std::string>() : rotated_unseen();
        paths.push_back(settings_.path);
        Records successor = first_with_records(paths, stop);
        if (!successor) return nullptr;
        if (!is_gap) return start_next(std::move(successor), open_.get());
        restart_in(std::move(successor));
        throw Gap(
            fmt::format("{} was rotated or truncated while Tideline was closed, and any records that were "
                        "added before that are gone",
                        subject()));
    }

    const Record* start_next(Records successor, const FileRecords* previous) {
        const std::optional<std::size_t> cut =
            previous != nullptr ? previous->unfinished_line() : std::nullopt;
        restart_in(std::move(successor));
        if (!cut || settings_.on_rewrite != OnRewrite::Detect) return take();
        cut_short_.line = *cut;
        return &cut_short_;
    }

    void restart_in(Records successor) {
        switch_to(std::move(successor));
        read_ = {};
        ++restarts_;
    }

    const Record* replace(const std::stop_token& stop) {
        switch_to(open(settings_.path, stop));
        read_ = {};
        ended_ = false;
        return &fresh_start;
    }

    Error edited(std::string_view how) const {
        return Error(sqlstate::kObjectNotInPrerequisiteState, "{} {}", subject(), how)
            .with_hint("Restore its records, or drop the source and create it again.");
    }

    Error broken_promise(std::string_view what, std::string detail) const {
        return Error(sqlstate::kObjectNotInPrerequisiteState, "{} is declared nonvolatile, but {}", subject(),
                     what)
            .with_detail(std::move(detail))
            .with_hint("Restore the file, or drop the source and create it again.");
    }

    FileSettings settings_;
    Records open_;  ///< Null until a file has been read in this run.
    ReadSoFar read_;
    std::int64_t modified_ = 0;  ///< The file's time of change, when it was last read; zero if not known.
    std::uint64_t restarts_ = 0;
    bool awaits_successor_ = false;  ///< Whether it was rotated or truncated, and has had no record since.
    bool ended_ = false;
    bool is_reading_ = false;  ///< False once the end, or trouble, calls for a fresh look at the file.
    bool is_corrected_ = false;
    Record cut_short_{.problem = "it was unfinished when the file was rotated or truncated"};
    std::optional<FileVersion> version_read_, examined_;
    std::optional<Error> objection_;
};

}  // namespace

std::unique_ptr<RecordReader> make_file_reader(FileSettings settings) {
    return std::make_unique<FileReader>(std::move(settings));
}

}  // namespace tideline::connectors
