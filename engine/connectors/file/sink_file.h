// A file that one sink adds to, and that nothing else may change.
#pragma once

#include "core/system/descriptor.h"
#include "core/system/file_status.h"

namespace tideline::connectors {

/// Every call throws if it fails, naming the file.
class SinkFile {
public:
    /// Locks it against other sinks, and makes it if it `may_create`.
    SinkFile(std::string path, bool may_create);

    FileStatus status() const { return FileStatus::of(descriptor()); }
    /// Of the file that has the path, which must still be this one.
    std::size_t size() const;
    std::string read_at(std::size_t offset, std::size_t length) const;
    void write_at(std::size_t offset, std::string_view bytes) const;
    void clear() const;
    /// Waits until all is on the disk.
    void sync() const;

    /// The size of the file at `path`, or zero if there is none. Throws if a sink could not write there.
    static std::size_t inspect(const std::string& path);

private:
    int descriptor() const { return handle_.number(); }

    std::string path_;
    Descriptor handle_;
};

}  // namespace tideline::connectors
