// What Linux says of this process's memory, and of the limits on it.
#pragma once

#include "core/system/descriptor.h"
#include "core/system/runtime.h"

namespace tideline {

class ProcessMemory {
public:
    ProcessMemory();

    /// It takes a few microseconds, on any thread.
    MemoryUse measure() const;

private:
    Descriptor statistics_;
    std::size_t capacity_;
    std::size_t address_space_;
};

}  // namespace tideline
