// A workspace's file as the operating system sees it: who else may use it, and what has become of its name.
#pragma once

#include "core/system/descriptor.h"
#include "core/system/file_status.h"

namespace tideline::storage {

class LockedFile {
public:
    /// Makes it, for its owner alone, if there is none. Throws if it cannot be written, or is in use.
    explicit LockedFile(const std::string& path);

    FileStatus status() const { return FileStatus::of(descriptor_.number()); }
    /// Where it is now, with no symbolic links.
    std::string location() const;
    void make_private() const;

private:
    Descriptor descriptor_;
};

/// Throws if `path` is any workspace's file or its log, which must not be treated as data.
void check_not_a_workspace(const std::string& path);

}  // namespace tideline::storage
