// A regular file that is read once from its start, and may grow or be rewritten meanwhile.
#pragma once

#include <sys/stat.h>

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
    int percent_read() const;
    FileVersion version() const { return version_of(file_); }
    /// Looks for growth, in whichever file now has the path. False if there is none that starts with
    /// the bytes already read, and then nothing changes, so it may be tried again.
    bool refresh();
    /// Whether this file has lost the path to another or to none, and has grown under its new name.
    bool follow_move();

private:
    struct Opened {
        std::unique_ptr<std::FILE, int (*)(std::FILE*)> handle{nullptr, nullptr};
        struct stat status{};
    };

    static FileVersion version_of(const Opened& file);
    Opened open() const;
    std::string_view read_at(const Opened& file, std::size_t offset, std::size_t length);
    bool starts_with_bytes_read(const Opened& file);

    std::string path_;
    bool may_change_;
    Opened file_;
    std::size_t offset_ = 0;
    std::string buffer_;
    std::vector<std::size_t> piece_hashes_;  ///< Of each whole piece read.
    std::string last_piece_;                 ///< What was read after those.
    std::size_t next_spot_check_ = 0;
    std::optional<FileVersion> rejected_;
};

}  // namespace tideline::connectors
