#include "core/rows/block.h"
#include <array>

namespace tideline {

Block::Block(std::vector<Column> columns) : columns_(std::move(columns)) {
    refs_.reserve(columns_.size());
    for (const Column& column : columns_) refs_.push_back(&column);
}

Block::Block(std::vector<SavedColumn> saved) {
    for (const SavedColumn& column : saved) columns_.emplace_back(column.physical);
    for (const Column& column : columns_) refs_.push_back(&column);
    saved_ = std::make_unique<Saved>(std::move(saved));
}

Block::Block(const Block& other) : diffs_(other.diffs_) {
    columns_.reserve(other.width());
    for (const Column* column : other.chunk().columns) refs_.push_back(&columns_.emplace_back(*column));
}

void Block::load(std::size_t index) const {
    const std::scoped_lock lock(saved_->mutex);
    if (saved_->is_loaded[index]) return;
    // An attempt that ran out of memory may have left some of it.
    columns_[index].clear();
    saved_->columns[index].load(columns_[index]);
    columns_[index].seal();
    saved_->columns[index].load = {};
    saved_->is_loaded[index] = true;
}

void Block::load_all() const {
    for (std::size_t index = 0; index < width(); ++index) column(index);
}

std::size_t Block::memory() const {
    std::size_t total = sizeof(Block) + diffs_.memory();
    for (std::size_t i = 0; i < width(); ++i)
        total += sizeof(Column) + (saved_ ? saved_->columns[i].memory : columns_[i].memory());
    return total;
}

Row Block::row(std::size_t index) const {
    Row row;
    row.reserve(width());
    for (const Column* column : chunk().columns) row.emplace_back(column->datum(index));
    return row;
}

void Block::push(const Row& row, Diff diff) {
    for (std::size_t i = 0; i < width(); ++i) columns_[i].push(row[i]);
    diffs_.push_back(diff);
}

void Block::append(Chunk chunk) {
    for (std::size_t i = 0; i < width(); ++i) columns_[i].append(*chunk.columns[i]);
    diffs_.append(chunk.diffs);
}

void Block::append(Chunk chunk, Selection rows) {
    for (std::size_t i = 0; i < width(); ++i) columns_[i].append(*chunk.columns[i], rows);
    Diff* diffs = diffs_.extend(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) diffs[i] = chunk.diffs[rows[i]];
}

void Block::clear() {
    for (Column& column : columns_) column.clear();
    diffs_.clear();
}

/// Most stored rows have just one copy, so their blocks share their diffs.
void Block::seal() {
    static std::array<Diff, 2 * kBlockRows> ones = [] {
        std::array<Diff, 2 * kBlockRows> all{};
        all.fill(1);
        return all;
    }();
    for (Column& column : columns_) column.seal();
    if (size() <= ones.size() && std::equal(diffs_.begin(), diffs_.end(), ones.begin()))
        diffs_ = Buffer<Diff>::borrowing({ones.data(), size()});
    diffs_.shrink();
}

Block& BlockWriter::next() {
    if (!open_ || open_->full()) {
        const std::shared_ptr<Block> full = std::exchange(open_, std::make_shared<Block>(types_));
        if (full) {
            full->seal();
            for (std::size_t i = 0; i < types_.size(); ++i) open_->column(i).reserve_like(full->column(i));
            open_->diffs().reserve(full->size());
        }
        blocks_.push_back(open_);
    }
    return *open_;
}

/// Each block is filled exactly, and so never outgrows the room that was made for it.
void BlockWriter::append(Chunk chunk, Selection rows) {
    while (!rows.empty()) {
        Block& block = next();
        const std::size_t count = std::min(rows.size(), kBlockRows - block.size());
        block.append(chunk, rows.first(count));
        rows = rows.subspan(count);
    }
}

Blocks BlockWriter::take() {
    if (open_ && open_->empty()) blocks_.pop_back();
    if (open_ && blocks_.size() > 1) open_->seal();
    open_.reset();
    return std::exchange(blocks_, {});
}

}  // namespace tideline
