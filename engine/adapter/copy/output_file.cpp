#include "adapter/copy/output_file.h"

#include <fcntl.h>
#include <sys/file.h>

#include "core/error.h"
#include "core/system/file_status.h"

namespace tideline::adapter {
namespace {

Error cannot_write(const std::string& path) {
    const int cause = errno;
    SqlState state = cause == ENOENT ? sqlstate::kUndefinedFile : sqlstate::kIoError;
    if (cause == EACCES) state = sqlstate::kInsufficientPrivilege;
    return Error(state, "could not write file \"{}\": {}", path, std::generic_category().message(cause));
}

}  // namespace

OutputFile::OutputFile(std::string path)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666)) {
    if (!descriptor_.is_open()) throw cannot_write(path_);
    if (!FileStatus::of(descriptor_.number()).is_regular)
        throw Error(sqlstate::kWrongObjectType, "\"{}\" is not a regular file", path_);
    if (flock(descriptor_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw Error(sqlstate::kObjectInUse,
                    "could not write file \"{}\": a sink or another COPY is writing it", path_);
    if (ftruncate(descriptor_.number(), 0) != 0) throw cannot_write(path_);
}

void OutputFile::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor_.number(), bytes.data(), bytes.size());
        if (written < 0) throw cannot_write(path_);
        bytes.remove_prefix(written);
    }
}

}  // namespace tideline::adapter
