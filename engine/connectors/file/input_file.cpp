#include "connectors/file/input_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

#include "core/error.h"

namespace tideline::connectors {

namespace {

constexpr std::size_t kPieceBytes = std::size_t{256} << 10;
/// How much of a file is compared when it has merely grown, so that an append has a bounded cost.
constexpr std::size_t kSpotCheckedPieces = 16;

Error file_failure(const std::string& path, int number) {
    const SqlState other = number == EACCES ? sqlstate::kInsufficientPrivilege : sqlstate::kIoError;
    return Error(number == ENOENT ? sqlstate::kUndefinedFile : other, "could not read file \"{}\": {}", path,
                 std::generic_category().message(number));
}

bool same_file(const struct stat& a, const struct stat& b) {
    return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

}  // namespace

InputFile::InputFile(std::string path, bool may_change)
    : path_(std::move(path)), may_change_(may_change), file_(open()) {}

FileVersion InputFile::version_of(const Opened& file) {
    const struct stat& status = file.status;
    return {static_cast<std::int64_t>(status.st_dev),
            static_cast<std::int64_t>(status.st_ino),
            status.st_size,
            status.st_mtim.tv_sec,
            status.st_mtim.tv_nsec,
            status.st_ctim.tv_sec,
            status.st_ctim.tv_nsec};
}

InputFile::Opened InputFile::open() const {
    // Without O_NONBLOCK, opening a FIFO would wait for a writer.
    const int descriptor = ::open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) throw file_failure(path_, errno);
    Opened file{{fdopen(descriptor, "rb"), &std::fclose}};
    if (fstat(descriptor, &file.status) != 0) throw file_failure(path_, errno);
    if (!S_ISREG(file.status.st_mode)) {
        throw Error(sqlstate::kWrongObjectType, "\"{}\" is {}, not a regular file", path_,
                    S_ISDIR(file.status.st_mode) ? "a directory" : "a pipe or a device");
    }
    return file;
}

std::string_view InputFile::read_at(const Opened& file, std::size_t offset, std::size_t length) {
    buffer_.resize(length);
    const ssize_t count =
        pread(fileno(file.handle.get()), buffer_.data(), length, static_cast<off_t>(offset));
    if (count < 0) throw file_failure(path_, errno);
    return std::string_view(buffer_).substr(0, count);
}

std::string_view InputFile::read() {
    const std::size_t wanted =
        std::min(kPieceBytes - last_piece_.size(), static_cast<std::size_t>(file_.status.st_size) - offset_);
    if (wanted == 0) return {};
    const std::string_view bytes = read_at(file_, offset_, wanted);
    if (bytes.empty() && !may_change_)
        throw Error(sqlstate::kIoError, "the file was truncated while it was being read");
    offset_ += bytes.size();
    last_piece_ += bytes;
    if (last_piece_.size() == kPieceBytes) {
        piece_hashes_.push_back(std::hash<std::string_view>{}(last_piece_));
        last_piece_.clear();
    }
    return bytes;
}

int InputFile::percent_read() const {
    return file_.status.st_size == 0 ? 100 : static_cast<int>(100 * offset_ / file_.status.st_size);
}

bool InputFile::refresh() {
    Opened current;
    try {
        current = open();
    } catch (const Error&) {
        return false;
    }
    if (version_of(current) == version()) return true;
    if (version_of(current) == rejected_) return false;
    if (static_cast<std::size_t>(current.status.st_size) < offset_ || !starts_with_bytes_read(current)) {
        rejected_ = version_of(current);
        return false;
    }
    file_ = std::move(current);
    return true;
}

bool InputFile::follow_move() {
    struct stat own{};
    struct stat named{};
    if (fstat(fileno(file_.handle.get()), &own) != 0 || own.st_size <= file_.status.st_size) return false;
    if (stat(path_.c_str(), &named) == 0 && same_file(own, named)) return false;
    file_.status = own;
    return true;
}

bool InputFile::starts_with_bytes_read(const Opened& file) {
    const std::size_t pieces = piece_hashes_.size();
    if (read_at(file, pieces * kPieceBytes, last_piece_.size()) != last_piece_) return false;
    const bool grew = same_file(file.status, file_.status) && file.status.st_size > file_.status.st_size;
    for (std::size_t left = grew ? std::min(pieces, kSpotCheckedPieces) : pieces; left > 0; --left) {
        const std::size_t piece = next_spot_check_ % pieces;
        if (std::hash<std::string_view>{}(read_at(file, piece * kPieceBytes, kPieceBytes)) !=
            piece_hashes_[piece])
            return false;
        ++next_spot_check_;
    }
    return true;
}

}  // namespace tideline::connectors
