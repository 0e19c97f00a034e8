#include "storage/file/locked_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <filesystem>

#include "core/error.h"
#include "storage/file/format.h"

namespace tideline::storage {
namespace {

/// The bytes that SQLite locks, so that its other users are kept out too.
constexpr off_t kLockedOffset = 0x40000000;
constexpr off_t kLockedLength = 512;

Error cannot_open(const std::string& path, int cause) {
    if ((cause == EACCES || cause == EROFS) && access(path.c_str(), R_OK) == 0)
        return Error(sqlstate::kInsufficientPrivilege, "workspace \"{}\" is read-only", path)
            .with_hint("Open a copy.");
    return Error(sqlstate::kIoError, "could not use workspace \"{}\": {}", path,
                 std::generic_category().message(cause));
}

bool starts_as_a_workspace(const std::string& path) {
    constexpr std::string_view kSignature = "SQLite format 3";
    constexpr std::size_t kApplicationIdOffset = 68;
    if (!FileStatus::of(path).value_or(FileStatus()).is_regular) return false;
    const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    std::array<char, kApplicationIdOffset + kApplicationName.size()> header{};
    if (read(file.number(), header.data(), header.size()) != std::ssize(header)) return false;
    const std::string_view start(header.data(), header.size());
    return start.starts_with(kSignature) && start.ends_with(kApplicationName);
}

}  // namespace

LockedFile::LockedFile(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0600)) {
    if (!descriptor_.is_open()) throw cannot_open(path, errno);
    if (!status().is_regular) throw not_a_workspace(path);
    // SQLite's own kind of lock is lost when the process closes any descriptor of the file. This kind is not.
    const struct flock lock{
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = kLockedOffset, .l_len = kLockedLength};
    if (fcntl(descriptor_.number(), F_OFD_SETLK, &lock) == 0) return;
    if (errno != EAGAIN && errno != EACCES) throw cannot_open(path, errno);
    throw Error(sqlstate::kObjectInUse, "workspace \"{}\" is open in another program", path)
        .with_hint("Close it there first. To share one, serve it with tideline-cli and connect to that.");
}

std::string LockedFile::location() const {
    return std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", descriptor_.number()));
}

void LockedFile::make_private() const {
    // It fails only for someone else's file, or where there are no permissions to set.
    fchmod(descriptor_.number(), 0600);
}

void check_not_a_workspace(const std::string& path) {
    std::error_code unresolved;
    const std::string target = std::filesystem::weakly_canonical(path, unresolved);
    const bool is_log = target.ends_with(kLogSuffix) &&
                        starts_as_a_workspace(target.substr(0, target.size() - kLogSuffix.size()));
    if (!is_log && !starts_as_a_workspace(path)) return;
    throw Error(sqlstate::kWrongObjectType, "\"{}\" is {}a Tideline workspace, and not a data file", path,
                is_log ? "part of " : "")
        .with_hint("Choose another file.");
}

}  // namespace tideline::storage
