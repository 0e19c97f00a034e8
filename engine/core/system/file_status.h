// Which file a name leads to, and whether it has changed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tideline {

/// Times are in nanoseconds.
struct FileStatus {
    /// Nothing if there is no such file.
    static std::optional<FileStatus> of(const std::string& path);
    static FileStatus of(int descriptor);

    bool is_same_file(const FileStatus& other) const {
        return device == other.device && inode == other.inode;
    }

    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    /// When it was made, or its inode where that is not recorded. It outlasts a renaming and a new mounting,
    /// and no copy shares it.
    std::uint64_t birth = 0;
    std::uint64_t modified = 0;
    std::uint64_t size = 0;
    bool is_regular = false;
};

}  // namespace tideline
