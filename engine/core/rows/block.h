// Updates at one time, as columns: the unit that operators work on and layers share.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "core/rows/column.h"
#include "core/time.h"

namespace tideline {

/// How many rows producers aim to put in a block: enough to amortise a call, few enough to stay in cache.
inline constexpr std::size_t kBlockRows = 1024;

using ColumnRefs = std::span<const Column* const>;

/// Borrowed columns and their diffs. Projecting one copies nothing.
struct Chunk {
    std::size_t size() const { return diffs.size(); }
    bool empty() const { return diffs.empty(); }

    ColumnRefs columns;
    std::span<const Diff> diffs;
};

/// A column that is still as a file had it.
struct SavedColumn {
    Physical physical;
    std::size_t memory;  ///< That it will take.
    std::function<void(Column&)> load;
};

/// Owns what a Chunk borrows.
class Block {
public:
    explicit Block(std::span<const Type> types) : Block(make_columns(types)) {}
    explicit Block(std::vector<Column> columns = {});
    /// Each column is loaded by the first thread to read it. Only the diffs may be changed.
    explicit Block(std::vector<SavedColumn> saved);
    Block(const Block& other);
    Block(Block&&) = default;
    Block& operator=(const Block&) = delete;
    Block& operator=(Block&&) = default;
    ~Block() = default;

    std::size_t size() const { return diffs_.size(); }
    bool empty() const { return diffs_.empty(); }
    bool full() const { return size() >= kBlockRows; }
    std::size_t width() const { return columns_.size(); }
    std::size_t memory() const;

    Column& column(std::size_t index) { return columns_[index]; }
    const Column& column(std::size_t index) const {
        if (saved_ && !saved_->is_loaded[index].load(std::memory_order_acquire)) load(index);
        return columns_[index];
    }
    Physical physical(std::size_t column) const { return columns_[column].physical(); }
    std::span<Column> columns() { return columns_; }
    Buffer<Diff>& diffs() { return diffs_; }
    const Buffer<Diff>& diffs() const { return diffs_; }
    Chunk chunk() const {
        if (saved_) load_all();
        return {refs_, diffs_};
    }
    Row row(std::size_t index) const;

    void push(const Row& row, Diff diff);
    void append(Chunk chunk);
    void append(Chunk chunk, Selection rows);
    /// Keeps the memory, for reuse.
    void clear();
    /// Gives back the memory that it does not need. Nothing may change it afterwards.
    void seal();

private:
    struct Saved {
        explicit Saved(std::vector<SavedColumn> saved)
            : columns(std::move(saved)), is_loaded(columns.size()) {}

        std::vector<SavedColumn> columns;
        std::vector<std::atomic<bool>> is_loaded;
        std::mutex mutex;
    };

    void load(std::size_t index) const;
    void load_all() const;

    std::unique_ptr<Saved> saved_;
    mutable std::vector<Column> columns_;
    std::vector<const Column*> refs_;
    Buffer<Diff> diffs_;
};

/// Once shared, a block never changes, so any thread may read it.
using BlockPtr = std::shared_ptr<const Block>;
using Blocks = std::vector<BlockPtr>;

/// Gathers rows into shared blocks of the usual size.
class BlockWriter {
public:
    explicit BlockWriter(std::vector<Type> types) : types_(std::move(types)) {}

    /// The block that the next row belongs in.
    Block& next();
    void push(const Row& row, Diff diff = 1) { next().push(row, diff); }
    void append(Chunk chunk, Selection rows);
    Blocks take();

private:
    std::vector<Type> types_;
    Blocks blocks_;
    std::shared_ptr<Block> open_;
};

}  // namespace tideline
