#include "core/buffer.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

#include "core/system/memory_budget.h"

namespace tideline {

/// A large table is read at random, so with small pages nearly every probe would miss the TLB too.
void* reallocate(void* memory, std::size_t bytes) {
    constexpr std::size_t kHugePage = std::size_t{2} << 20;
    GrowthWatch::note(bytes - std::min(bytes, malloc_usable_size(memory)));
    char* grown = static_cast<char*>(std::realloc(memory, bytes));
    if (grown == nullptr) throw std::bad_alloc();
    if (bytes >= kHugePage) {
        // The advice must cover the whole mapping, or else that is split and can no longer grow in place.
        const std::size_t lead = reinterpret_cast<std::uintptr_t>(grown) % getpagesize();
        madvise(grown - lead, lead + malloc_usable_size(grown), MADV_HUGEPAGE);
    }
    return grown;
}

}  // namespace tideline
