#include "connectors/file/sink_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "core/error.h"

namespace tideline::connectors {

namespace {

void check_written(bool succeeded, const std::string& path) {
    if (succeeded) return;
    const int number = errno;
    SqlState state = number == ENOENT ? sqlstate::kUndefinedFile : sqlstate::kIoError;
    if (number == EACCES) state = sqlstate::kInsufficientPrivilege;
    throw Error(
        state, "could not write file \"{}\": {}", path,
        number == EWOULDBLOCK ? "another sink is writing it" : std::generic_category().message(number));
}

std::string folder_of(const std::string& path) {
    return std::filesystem::path(path).parent_path();
}

/// Without this, a new file's name could be lost to a power cut.
void sync_folder_of(const std::string& path) {
    const Descriptor folder(open(folder_of(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (folder.is_open()) fsync(folder.number());
}

}  // namespace

SinkFile::SinkFile(std::string path, bool may_create) : path_(std::move(path)) {
    inspect(path_);
    const int opened =
        open(path_.c_str(), O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | (may_create ? O_CREAT : 0), 0666);
    check_written(opened >= 0, path_);
    handle_ = Descriptor(opened);
    check_written(flock(opened, LOCK_EX | LOCK_NB) == 0, path_);
    if (may_create) sync_folder_of(path_);
}

std::size_t SinkFile::size() const {
    const FileStatus own = status();
    const std::optional<FileStatus> named = FileStatus::of(path_);
    check_written(named.has_value(), path_);
    if (!named->is_same_file(own))
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "file \"{}\" was replaced by another", path_);
    return own.size;
}

std::string SinkFile::read_at(std::size_t offset, std::size_t length) const {
    std::string bytes(length, '\0');
    const ssize_t count = pread(descriptor(), bytes.data(), length, static_cast<off_t>(offset));
    check_written(count >= 0, path_);
    bytes.resize(count);
    return bytes;
}

void SinkFile::write_at(std::size_t offset, std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t written = pwrite(descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
        check_written(written >= 0, path_);
        bytes.remove_prefix(written);
        offset += written;
    }
}

void SinkFile::clear() const {
    check_written(ftruncate(descriptor(), 0) == 0, path_);
    sync();
}

void SinkFile::sync() const {
    check_written(fdatasync(descriptor()) == 0, path_);
}

std::size_t SinkFile::inspect(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
        check_written(errno == ENOENT && access(folder_of(path).c_str(), W_OK) == 0, path);
        return 0;
    }
    if (!S_ISREG(status.st_mode))
        throw Error(sqlstate::kWrongObjectType, "\"{}\" is not a regular file", path);
    check_written(access(path.c_str(), W_OK) == 0, path);
    return status.st_size;
}

}  // namespace tideline::connectors
