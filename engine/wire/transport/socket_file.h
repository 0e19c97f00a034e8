// The Unix socket's place in the file system.
#pragma once

#include <sys/types.h>

#include <filesystem>

namespace tideline::wire {

/// Creates the socket, and removes it again. Throws if a live server, or any other file, has its name.
class SocketFile {
public:
    /// Binds `descriptor`, which must not listen yet, so that nobody connects before the mode is set.
    SocketFile(int descriptor, std::filesystem::path path);
    SocketFile(const SocketFile&) = delete;
    SocketFile& operator=(const SocketFile&) = delete;
    ~SocketFile();

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
    ino_t inode_ = 0;
};

}  // namespace tideline::wire
