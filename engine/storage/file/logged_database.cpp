#include "storage/file/logged_database.h"

#include <absl/cleanup/cleanup.h>

#include <filesystem>
#include <random>

#include "storage/file/format.h"

namespace tideline::storage {
namespace {

constexpr int kPagesPerCheckpoint = 1000;
constexpr std::string_view kUnusedSuffix = ".unused";

std::string log_of(const std::string& location) {
    return location + std::string(kLogSuffix);
}

std::int64_t new_epoch() {
    std::random_device random;
    return std::uniform_int_distribution<std::int64_t>(2)(random);
}

/// For work that loses nothing by failing, since the log keeps what it would have moved.
bool attempt(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const std::exception&) {
        return false;
    }
}

/// The log may hold the only copy of another file's commits. Gives its new name.
std::string set_aside(const std::string& log) {
    std::string name = log + std::string(kUnusedSuffix);
    for (int number = 2; FileStatus::of(name); ++number)
        name = fmt::format("{}{}{}", log, kUnusedSuffix, number);
    std::filesystem::rename(log, name);
    return name;
}

/// The logs in the folder of `location` that belong to no file there.
std::vector<std::string> stray_logs_beside(const std::filesystem::path& location) {
    const std::string ending = log_of(location.extension());
    std::vector<std::string> logs;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(location.parent_path(), unreadable)) {
        const std::string name = entry.path();
        const bool is_orphan =
            name.ends_with(ending) && !FileStatus::of(name.substr(0, name.size() - kLogSuffix.size()));
        if (is_orphan || name.find(ending + std::string(kUnusedSuffix)) != std::string::npos)
            logs.push_back(name);
    }
    return logs;
}

}  // namespace

LoggedDatabase::LoggedDatabase(std::string path, std::string vfs, const FindWorkspace& find_workspace)
    : path_(std::move(path)), location_(std::filesystem::absolute(path_)), vfs_(std::move(vfs)) {
    if (vfs_.empty()) location_ = file_.emplace(path_).location();
    connect();
    match_log(find_workspace);
    version_ = format_version(*database_);
    check_integrity();
    modified_ = status().modified;
}

LoggedDatabase::~LoggedDatabase() {
    attempt([this] {
        if (is_writing_) {
            follow_file();
            start_writing();
            make_whole();
        }
        if (database_ && !database_->has_log()) database_->remove_log_on_close();
    });
}

void LoggedDatabase::connect() {
    database_.emplace(path_, vfs_).run_script("PRAGMA locking_mode = EXCLUSIVE");
}

LoggedDatabase::Header LoggedDatabase::read_header(Sqlite& database) {
    if (format_version(database) < 2) return {};
    check_rows(database, kHeaderTable);
    auto row = database.query("SELECT epoch, previous_epoch, whole, needs_vacuum, workspace FROM header");
    if (!row.next()) throw database.damage("it has no header");
    return {row.integer(0), row.integer(1), row.integer(2) != 0, row.integer(3) != 0,
            std::string(row.bytes(4))};
}

/// Nothing for a file that is new or foreign, or that a checkpoint has left unreadable without its log.
std::optional<LoggedDatabase::Header> LoggedDatabase::read_header_without_log() const {
    std::optional<Header> header;
    attempt([&] {
        Sqlite alone(path_, vfs_, Sqlite::View::WithoutLog);
        if (format_version(alone) > 0) header = read_header(alone);
    });
    return header;
}

bool LoggedDatabase::log_fits(const Header& file) {
    connect();
    if (read_header(*database_).fits(file)) return true;
    database_.reset();
    return false;
}

bool LoggedDatabase::fetch_log(const Header& file, const std::string& near) {
    const std::string log = log_of(location_);
    for (const std::string& stray : stray_logs_beside(near)) {
        attempt([&] {
            std::filesystem::copy_file(stray, log, std::filesystem::copy_options::overwrite_existing);
            if (database_->has_log() && log_fits(file)) former_log_ = stray;
        });
        database_.reset();
        std::error_code ignored;
        if (former_log_.empty()) std::filesystem::remove(log, ignored);
        connect();
        if (!former_log_.empty()) return true;
    }
    return false;
}

void LoggedDatabase::match_log(const FindWorkspace& find_workspace) {
    const std::optional<Header> file = read_header_without_log();
    const std::string log = log_of(location_);
    bool has_log = database_->has_log();
    // SQLite would delete a log that it found beside a new file.
    const bool is_new = file_ && status().size == 0;
    if (has_log && (is_new || (file && !log_fits(*file)))) {
        warnings_.push_back(
            fmt::format(R"(the log beside workspace "{}" was left by another {}, and is now "{}")", path_,
                        is_new ? "of that name" : "copy of it", set_aside(log)));
        has_log = false;
        connect();
    }
    const bool needs_log = file && !file->is_whole;
    if (needs_log && !has_log && file_) {
        // The file may have been moved after a crash, and its log left behind.
        has_log = fetch_log(*file, location_);
        const std::string former = find_workspace ? find_workspace(file->workspace) : "";
        if (!has_log && !former.empty()) has_log = fetch_log(*file, former);
    }
    if (needs_log && !has_log) {
        warnings_.push_back(
            fmt::format("workspace \"{}\" may lack its latest commits: it was copied or moved while they "
                        "were still in its {} file",
                        path_, kLogSuffix));
    }
    header_ = read_header(*database_);
    if (file && has_log && format_version(*database_) == 1) {
        warnings_.push_back(
            fmt::format("workspace \"{}\" was given the commits in a log that version 0.1 left beside it. If "
                        "the file is a "
                        "backup that you have just restored, close it and restore it again",
                        path_));
    }
    if (file && file->epoch == header_.epoch) header_.previous_epoch = 0;
    is_header_saved_ = false;
    may_look_whole_ = !needs_log;
    is_settled_ = file && file->is_whole && !header_.needs_vacuum;
}

void LoggedDatabase::check_integrity() {
    Sqlite::Rows verdict = database_->query("PRAGMA integrity_check(1)");
    if (verdict.next() && verdict.bytes(0) != "ok")
        throw database_->damage(verdict.bytes(0).substr(verdict.bytes(0).rfind('\n') + 1));
}

void LoggedDatabase::read(const Work& work) {
    if (version_ == 0) return;
    database_->run("BEGIN");
    const absl::Cleanup undo = [this] { database_->roll_back(); };
    migrate(*database_, version_);
    work(*database_);
}

void LoggedDatabase::write(bool is_upkeep, const Work& work) {
    follow_file();
    start_writing();
    if (!is_upkeep && may_look_whole_) checkpoint(false);
    is_settled_ &= is_upkeep;
    try {
        commit_erasing(work);
    } catch (const std::exception&) {
        is_in_doubt_ = is_commit_unsure_;
        throw;
    }
    if (database_->pages_in_log() >= kPagesPerCheckpoint) attempt([this] { checkpoint(is_settled_); });
}

void LoggedDatabase::settle() {
    attempt([this] {
        follow_file();
        if (is_writing_ && !is_settled_) make_whole();
    });
}

/// Throws if commits would go where nobody could find them.
void LoggedDatabase::follow_file() {
    if (!file_) return;
    const FileStatus own = file_->status();
    const auto leads_here = [&](const std::string& name) {
        const auto named = FileStatus::of(name);
        return named && named->is_same_file(own);
    };
    if (!is_lost_ && !leads_here(location_)) {
        const std::string location = file_->location();
        if (leads_here(location)) attempt([&] { move_to(location); });
        is_lost_ = !leads_here(location) || !database_;
    } else if (!is_lost_ && own.modified != std::exchange(modified_, own.modified)) {
        const std::optional<Header> file = read_header_without_log();
        is_lost_ = !file || !header_.fits(*file);
    }
    if (!is_lost_) return;
    throw Error(sqlstate::kUndefinedFile,
                "the file of workspace \"{}\" was deleted or replaced while it was open", path_)
        .with_hint("Keep what is in memory with CALL tideline.save('NAME.tideline').");
}

/// A log goes by its file's name, so the old one is emptied and another is begun.
void LoggedDatabase::move_to(const std::string& location) {
    start_writing();
    make_whole();
    database_.reset();
    std::error_code ignored;
    if (!FileStatus::of(location_)) std::filesystem::remove(log_of(location_), ignored);
    if (const auto log = FileStatus::of(log_of(location)); log && log->size > 0) set_aside(log_of(location));
    path_ = location_ = location;
    is_writing_ = false;
    connect();
}

void LoggedDatabase::start_writing() {
    if (!is_writing_) {
        database_->run_script(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8388608; "
            "PRAGMA secure_delete = ON");
        modified_ = status().modified;
    }
    is_writing_ = true;
    if (version_ == kFormatVersion) return;
    if (file_) file_->make_private();
    header_.needs_vacuum = version_ > 0;
    is_settled_ = false;
    commit([this](Sqlite& database) { migrate(database, version_); });
    version_ = kFormatVersion;
}

void LoggedDatabase::commit(const Work& work) {
    bool is_committing = false;
    try {
        database_->run("BEGIN");
        work(*database_);
        if (!is_header_saved_) {
            // Every log so has the first page too, which tells of the header even to a file that has none.
            database_->run_script(fmt::format("PRAGMA user_version = {}", kFormatVersion).c_str());
            database_->run("UPDATE header SET epoch = ?, previous_epoch = ?, whole = ?, needs_vacuum = ?",
                           header_.epoch, header_.previous_epoch, std::int64_t{header_.is_whole},
                           std::int64_t{header_.needs_vacuum});
            seal_rows(*database_, kHeaderTable);
        }
        is_committing = true;
        database_->run("COMMIT");
    } catch (const std::exception&) {
        // With a full disk the record that commits was never written. After a failed sync, it may have been.
        is_commit_unsure_ = is_committing && current_error().state != sqlstate::kDiskFull;
        database_->roll_back();
        throw;
    }
    is_header_saved_ = true;
}

/// Overwriting what is deleted takes as much room in the log. On a full disk, that waits for a vacuum.
void LoggedDatabase::commit_erasing(const Work& work) {
    try {
        return commit(work);
    } catch (const Error& error) {
        if (error.state != sqlstate::kDiskFull) throw;
    }
    const std::int64_t free_pages = database_->integer("PRAGMA freelist_count");
    database_->run_script("PRAGMA secure_delete = FAST");
    const absl::Cleanup restore = [this] {
        attempt([this] { database_->run_script("PRAGMA secure_delete = ON"); });
    };
    commit([&](Sqlite& database) {
        work(database);
        if (database.integer("PRAGMA freelist_count") <= free_pages) return;
        header_.needs_vacuum = true;
        is_header_saved_ = false;
    });
}

void LoggedDatabase::checkpoint(bool is_whole) {
    // After a checkpoint that failed, the file may have either of two epochs, and a third would disown one.
    if (header_.previous_epoch == 0) header_.previous_epoch = std::exchange(header_.epoch, new_epoch());
    header_.is_whole = is_whole;
    is_header_saved_ = false;
    commit([](Sqlite&) {});
    may_look_whole_ |= is_whole;
    const absl::Cleanup note_change = [this] { attempt([this] { modified_ = status().modified; }); };
    database_->run_script(is_whole ? "PRAGMA wal_checkpoint(TRUNCATE)" : "PRAGMA wal_checkpoint(RESTART)");
    may_look_whole_ = is_whole;
    header_.previous_epoch = 0;
    is_header_saved_ = false;
    std::error_code ignored;
    if (!former_log_.empty()) std::filesystem::remove(std::exchange(former_log_, {}), ignored);
}

/// The header's page is among the first to be copied, so it says `whole` only in a checkpoint of its own.
void LoggedDatabase::make_whole() {
    ensure(!is_in_doubt_, "a log that is in doubt is left for the next opening");
    if (!is_settled_ || header_.needs_vacuum) checkpoint(false);
    const auto vacuum = [this] {
        commit([](Sqlite&) {});
        database_->run_script("VACUUM");
    };
    if (header_.needs_vacuum && attempt(vacuum)) {
        header_.needs_vacuum = false;
        checkpoint(false);
    }
    checkpoint(true);
    is_settled_ = true;
}

}  // namespace tideline::storage
