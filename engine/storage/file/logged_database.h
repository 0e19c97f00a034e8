// Keeps a workspace to the one file that its user sees, although commits go first to SQLite's write-ahead
// log.
//
// People copy, rename and restore the file, and know nothing of the log. So the file's header says whether it
// is `whole` without one, and which log is its own: each checkpoint starts a new `epoch`, and a log fits only
// a file of its epoch, or of the previous one while that checkpoint is unfinished. For example:
//
//                               the file       the log
//     it is opened              7, whole       empty
//     before the first commit   8, not whole   8, after 7     a checkpoint, of the header alone
//     commits                   8, not whole   8              a copy made now says that it may lack some
//     it falls quiet            9, not whole   9, after 8     a checkpoint, of the commits
//                               10, whole      empty          and another, once they are safely in
//
// If the program is killed at the third line, and a backup from the first is put back, 7 does not fit 8, and
// the log is set aside. Epochs are really random, so that another workspace's log does not fit either.
#pragma once

#include <functional>

#include "storage/file/locked_file.h"
#include "storage/file/sqlite.h"

namespace tideline::storage {

/// Where the workspace with this id was last seen; empty if that is not known.
using FindWorkspace = std::function<std::string(const std::string& id)>;

/// Every call waits for the disk.
class LoggedDatabase {
public:
    /// Makes the file if there is none, and keeps all other programs out of it.
    /// Throws if it is anything but a sound workspace that this version can read.
    LoggedDatabase(std::string path, std::string vfs, const FindWorkspace& find_workspace);
    LoggedDatabase(const LoggedDatabase&) = delete;
    LoggedDatabase& operator=(const LoggedDatabase&) = delete;
    ~LoggedDatabase();

    /// As it was given, until the file is moved.
    const std::string& path() const { return path_; }
    /// With no symbolic links.
    const std::string& location() const { return location_; }
    FileStatus status() const { return file_ ? file_->status() : FileStatus(); }
    /// What the user should know of how the file was found.
    const std::vector<std::string>& warnings() const { return warnings_; }

    using Work = std::function<void(Sqlite&)>;
    /// Sees the present format, whichever the file has, and changes nothing. A new file has nothing to see.
    void read(const Work& work);
    /// All or nothing, and durable once it returns. If it throws, that is nothing, unless `is_in_doubt`.
    /// Only work that `is_upkeep` may be missing from a file that is whole.
    void write(bool is_upkeep, const Work& work);
    /// Makes the file whole if it can, and never throws.
    void settle();

    /// Whether a write failed in such a way that only opening the file again can tell if it happened.
    bool is_in_doubt() const { return is_in_doubt_; }
    /// Whether the file has been deleted or overwritten, so that all writes fail.
    bool is_lost() const { return is_lost_; }

private:
    struct Header {
        bool fits(const Header& file) const { return file.epoch == epoch || file.epoch == previous_epoch; }

        /// These defaults stand for a file from before there were headers.
        std::int64_t epoch = 1;
        std::int64_t previous_epoch = 0;
        bool is_whole = true;
        bool needs_vacuum = false;
        std::string workspace{};
    };

    static Header read_header(Sqlite& database);
    std::optional<Header> read_header_without_log() const;
    void connect();
    void match_log(const FindWorkspace& find_workspace);
    bool log_fits(const Header& file);
    bool fetch_log(const Header& file, const std::string& near);
    void check_integrity();

    void follow_file();
    void move_to(const std::string& location);
    void start_writing();
    void commit(const Work& work);
    void commit_erasing(const Work& work);
    void checkpoint(bool is_whole);
    void make_whole();

    std::string path_, location_, vfs_;
    std::optional<LockedFile> file_;  ///< Unless a file system of the caller's has it.
    std::optional<Sqlite> database_;
    std::string former_log_;  ///< One that was brought along, and goes once its commits are in the file.
    std::vector<std::string> warnings_;
    std::int64_t version_ = 0;

    Header header_;
    bool is_header_saved_ = true;
    bool may_look_whole_ = true;     ///< By what the file itself says.
    bool is_settled_ = true;         ///< Whether it needs nothing from its log.
    std::uint64_t modified_ = 0;     ///< When this program last changed the file.
    bool is_writing_ = false;        ///< Until then, closing leaves all as it was found.
    bool is_commit_unsure_ = false;  ///< Of the last one that failed.
    bool is_in_doubt_ = false;
    bool is_lost_ = false;
};

}  // namespace tideline::storage
