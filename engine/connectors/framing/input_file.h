// A regular file that is read once from its start, and may grow or be rewritten meanwhile.
#pragma once

#include <sys/stat.h>

#include <chrono>
#include <cstdio>

#include "connectors/framing/record_stream.h"

namespace tideline::connectors {

/// Differs whenever a file has been changed or replaced.
using FileVersion = std::array<std::int64_t, 7>;

class InputFile : public ByteStream {
public:
    /// Throws unless `path` is a regular file that can be read.
    /// Unless it `may_change`, shrinking while it is read is an error.
    explicit InputFile(std::string path, bool may_change = false);

    /// The next piece of the file as it stood when opened or refreshed; empty at its end.
    std::string_view read() override;
    /// Counts only that share of the bytes read.
    int percent_read(double share = 1) const;
    const std::string& path() const { return path_; }
    bool is_empty() const { return file_.status.st_size == 0; }
    /// In Unix nanoseconds.
    std::int64_t modified() const;
    FileVersion version() const { return version_of(file_); }
    /// Looks for growth, in whichever file now has the path. False if there is none that starts with
    /// the bytes already read, and then nothing changes, so it may be tried again.
    bool refresh();
    /// Whether this file has lost the path to another or to none, and has grown under its new name.
    bool follow_move();
    /// Whether this file still has the path, but no longer the bytes that were read.
    bool is_overwritten();
    /// Where it was moved to. Empty if it was not, or has been removed.
    std::string present_name() const;
    /// Whether any program has it open for writing. False where the system will not say.
    bool has_writer() const;

private:
    struct Opened {
        std::unique_ptr<std::FILE, int (*)(std::FILE*)> handle{nullptr, nullptr};
        struct stat status{};
        /// Whether it had changed so lately that another change could leave its times the same.
        bool is_fresh = false;
    };

    static FileVersion version_of(const Opened& file);
    Opened open() const;
    std::string_view read_at(const Opened& file, std::size_t offset, std::size_t length);
    bool has_path() const;
    bool starts_with_bytes_read(const Opened& file);
    std::size_t affordable_pieces();

    std::string path_;
    bool may_change_;
    Opened file_;
    std::size_t offset_ = 0;
    std::string buffer_;
    std::vector<std::size_t> piece_hashes_;  ///< Of each whole piece read.
    std::string last_piece_;                 ///< What was read after those.
    std::size_t next_check_ = 0;
    std::size_t unchecked_ = 0;  ///< The pieces still to be compared since the file last changed.
    std::chrono::steady_clock::time_point checks_paid_until_;
    std::optional<FileVersion> rejected_;
};

}  // namespace tideline::connectors
