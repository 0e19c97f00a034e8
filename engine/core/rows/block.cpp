#include "core/rows/block.h"

namespace tideline {

Block::Block(std::vector<Column> columns) : columns_(std::move(columns)) {
    refs_.reserve(columns_.size());
    for (const Column& column : columns_) refs_.push_back(&column);
}

Block::Block(const Block& other) : Block(other.columns_) {
    diffs_ = other.diffs_;
}

std::size_t Block::memory() const {
    std::size_t total = sizeof(Block) + diffs_.memory();
    for (const Column& column : columns_) total += sizeof(Column) + column.memory();
    return total;
}

Row Block::row(std::size_t index) const {
    Row row;
    row.reserve(width());
    for (const Column& column : columns_) row.emplace_back(column.datum(index));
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

Block& BlockWriter::next() {
    if (!open_ || open_->full()) {
        open_ = std::make_shared<Block>(types_);
        blocks_.push_back(open_);
    }
    return *open_;
}

Blocks BlockWriter::take() {
    if (open_ && open_->empty()) blocks_.pop_back();
    open_.reset();
    return std::exchange(blocks_, {});
}

}  // namespace tideline
