#include "core/system/file_status.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <system_error>

#include "core/error.h"

namespace tideline {
namespace {

std::uint64_t nanoseconds_of(statx_timestamp time) {
    return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
}

std::optional<FileStatus> look_up_file(int descriptor, const char* path, int flags) {
    struct statx found{};
    if (statx(descriptor, path, flags, STATX_BASIC_STATS | STATX_BTIME, &found) != 0) return {};
    const bool knows_birth = (found.stx_mask & STATX_BTIME) != 0 && found.stx_btime.tv_sec > 0;
    return FileStatus{.device = makedev(found.stx_dev_major, found.stx_dev_minor),
                      .inode = found.stx_ino,
                      .birth = knows_birth ? nanoseconds_of(found.stx_btime) : found.stx_ino,
                      .modified = nanoseconds_of(found.stx_mtime),
                      .size = found.stx_size,
                      .is_regular = S_ISREG(found.stx_mode)};
}

}  // namespace

std::optional<FileStatus> FileStatus::of(const std::string& path) {
    return look_up_file(AT_FDCWD, path.c_str(), 0);
}

FileStatus FileStatus::of(int descriptor) {
    if (const auto status = look_up_file(descriptor, "", AT_EMPTY_PATH)) return *status;
    throw Error(sqlstate::kIoError, "could not examine an open file: {}",
                std::generic_category().message(errno));
}

}  // namespace tideline
