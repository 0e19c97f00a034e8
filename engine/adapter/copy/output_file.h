// The file that COPY TO writes.
#pragma once

#include <string>

#include "core/system/descriptor.h"

namespace tideline::adapter {

class OutputFile {
public:
    /// Creates or empties it. Throws for anything but a regular file, since writing to a pipe could block.
    explicit OutputFile(std::string path);

    void write(std::string_view bytes) const;

private:
    std::string path_;
    Descriptor descriptor_;
};

}  // namespace tideline::adapter
