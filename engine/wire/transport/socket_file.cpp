#include "wire/transport/socket_file.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/error.h"

namespace tideline::wire {
namespace {

constexpr mode_t kOwnerOnly = S_IRUSR | S_IWUSR;

Error cannot_listen(const std::filesystem::path& path, std::string_view reason) {
    return Error(sqlstate::kIoError, "cannot listen on {}: {}", path.string(), reason);
}

/// Only an outright refusal shows that the socket's server has gone.
bool is_abandoned(const sockaddr_un& address) {
    const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (probe < 0) return false;
    const bool refused = connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
                         errno == ECONNREFUSED;
    close(probe);
    return refused;
}

}  // namespace

SocketFile::SocketFile(int descriptor, std::filesystem::path path) : path_(std::move(path)) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path_.native().size() >= sizeof address.sun_path)
        throw cannot_listen(path_, "the path is too long for a socket");
    std::ranges::copy(path_.native(), address.sun_path);

    struct stat status{};
    if (lstat(path_.c_str(), &status) == 0) {
        if (!S_ISSOCK(status.st_mode))
            throw cannot_listen(path_, "a file that is not a socket has that name");
        if (!is_abandoned(address)) throw cannot_listen(path_, "another server is using it");
        unlink(path_.c_str());
    }
    // Linux gives the file the descriptor's mode, so it is private from the moment that it exists.
    if (fchmod(descriptor, kOwnerOnly) != 0 ||
        bind(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        lstat(path_.c_str(), &status) != 0) {
        throw cannot_listen(path_, std::generic_category().message(errno));
    }
    if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
        unlink(path_.c_str());
        throw cannot_listen(path_, "the file system cannot keep it private");
    }
    inode_ = status.st_ino;
}

SocketFile::~SocketFile() {
    struct stat status{};
    if (lstat(path_.c_str(), &status) == 0 && status.st_ino == inode_) unlink(path_.c_str());
}

}  // namespace tideline::wire
