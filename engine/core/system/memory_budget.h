// One bound on the memory of the whole process, so that the system never has to end it.
//
// What counts is what the system says is in use. Whatever can grow without limit asks before it goes on: a
// source then waits, and a statement or a dataflow fails.
#pragma once

#include <atomic>
#include <optional>

#include "core/error.h"
#include "core/system/runtime.h"

namespace tideline {

/// Any thread may use it.
class MemoryBudget {
public:
    explicit MemoryBudget(const Runtime& runtime) : runtime_(runtime) {}

    std::size_t used() const { return runtime_.memory().used; }
    std::size_t limit() const { return limit_given(runtime_.memory(), 100); }
    /// Nothing stands for the default, which is a share of what the machine has.
    std::optional<std::size_t> choice() const;
    void choose(std::optional<std::size_t> bytes) { chosen_ = bytes.value_or(0); }

    bool has_room(std::size_t bytes = 0) const { return fits(bytes, 100); }
    /// Sources stop short of the limit, to leave room for queries over what they have read.
    bool has_room_for_sources(std::size_t bytes = 0) const { return fits(bytes, 90); }
    /// Throws unless a write may add this much. A small one may pass the limit by a little, so that a table
    /// stays usable beside whatever has taken the memory.
    void check_write(std::size_t bytes) const;

    /// For whatever was refused, as in "the query".
    Error exhausted(std::string_view subject) const;

private:
    std::size_t limit_given(const MemoryUse& use, std::size_t percent) const;
    bool fits(std::size_t bytes, std::size_t percent) const;

    const Runtime& runtime_;
    std::atomic<std::size_t> chosen_ = 0;
    mutable std::atomic<Time> next_trim_ = 0;
};

/// A write whose rows come a little at a time, as those of a COPY do.
class GrowingWrite {
public:
    explicit GrowingWrite(const MemoryBudget& budget) : budget_(budget) {}

    /// Checks the budget now and then, and throws if it has no room.
    void add(std::size_t bytes);

private:
    const MemoryBudget& budget_;
    std::size_t unchecked_bytes_ = 0;
};

/// It is no Error, since the code that it passes through keeps those as the data of the row in hand.
struct MemoryRefusal : std::bad_alloc {
    explicit MemoryRefusal(Error cause) : cause(std::move(cause)) {}

    Error cause;
};

/// While one lives, its thread reports the growth of buffers, about once for each mebibyte. So work that is
/// one long call can still be stopped or held up.
class GrowthWatch {
public:
    /// It is given the bytes that are about to be taken, and may wait, or throw MemoryRefusal.
    using Listener = std::function<void(std::size_t bytes)>;

    explicit GrowthWatch(Listener listener);
    GrowthWatch(const GrowthWatch&) = delete;
    GrowthWatch& operator=(const GrowthWatch&) = delete;
    ~GrowthWatch();

    /// Buffers call it. So should a loop that fills some other kind of container.
    static void note(std::size_t bytes);
    /// For an entry of a map, with a string of this length.
    static void note_entry(std::size_t length) { note(length + kEntryOverhead); }

private:
    static constexpr std::size_t kEntryOverhead = 80;

    Listener listener_;
    GrowthWatch* outer_;
};

}  // namespace tideline
