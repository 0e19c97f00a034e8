#include "core/system/process_memory.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace tideline {
namespace {

/// Enough for the stack and the heap of one more thread, which dropping a source needs.
constexpr std::size_t kSpareAddressSpace = std::size_t{512} << 20;

/// The least limit on any control group that the process is in, in either version of their interface.
std::size_t control_group_limit() {
    std::size_t least = SIZE_MAX;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const bool is_unified = line.starts_with("0::");
        if (!is_unified && line.find(":memory:") == std::string::npos) continue;
        const std::filesystem::path root = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
        const char* file = is_unified ? "memory.max" : "memory.limit_in_bytes";
        for (std::filesystem::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
            if (std::size_t limit = 0; std::ifstream(root / group / file) >> limit)
                least = std::min(least, limit);
            if (!group.has_relative_path()) break;
        }
    }
    return least;
}

std::size_t bytes_in_pages(std::size_t pages) {
    return pages * static_cast<std::size_t>(getpagesize());
}

std::size_t address_space_limit() {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    return limit.rlim_cur;
}

}  // namespace

ProcessMemory::ProcessMemory()
    : statistics_(open("/proc/self/statm", O_RDONLY | O_CLOEXEC)),
      capacity_(std::min(bytes_in_pages(sysconf(_SC_PHYS_PAGES)), control_group_limit())),
      address_space_(address_space_limit()) {}

MemoryUse ProcessMemory::measure() const {
    std::array<char, 128> text{};
    if (pread(statistics_.number(), text.data(), text.size() - 1, 0) < 0) return {0, capacity_};
    char* rest = text.data();
    const std::size_t mapped = bytes_in_pages(std::strtoull(rest, &rest, 10));
    const std::size_t resident = bytes_in_pages(std::strtoull(rest, &rest, 10));
    const std::size_t used = resident - bytes_in_pages(std::strtoull(rest, &rest, 10));  // Less the files'.
    const std::size_t unavailable = mapped - used + kSpareAddressSpace;
    return {used, capacity_, address_space_ - std::min(address_space_, unavailable)};
}

}  // namespace tideline
