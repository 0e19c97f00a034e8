// The records of one file, and how they compare with those that were read before.
#pragma once

#include "connectors/framing/input_file.h"

namespace tideline::connectors {

class FileRecords {
public:
    FileRecords(std::string path, const Framing& framing, bool may_grow, const std::stop_token& stop)
        : file(std::move(path), may_grow), stream_(file, framing, may_grow, stop) {}

    /// The next record, or null at the end for now. An error names the file.
    const Record* peek();
    /// The record that `peek` has just given.
    Record* take();
    /// Where a record starts that has no end yet.
    std::optional<std::size_t> unfinished_line() const;
    int percent_given() const { return file.percent_read(stream_.share_given()); }

    InputFile file;

private:
    RecordStream stream_;
    Record* peeked_ = nullptr;
    std::size_t last_line_ = 0;
};

/// Sums up the records read from a file, so that it can be told later whether a file starts with them.
/// Unlike an offset, it does not depend on the file's compression, encoding or line ends.
struct ReadSoFar {
    void add(const Record& record);
    bool starts_with(const Record* record) const;

    std::uint64_t records = 0;
    std::uint64_t digest = 0;
    std::uint64_t first = 0;
    std::uint64_t last = 0;
};

struct Comparison {
    std::unique_ptr<FileRecords> rest;  ///< What follows the records that were read, if it starts with them.
    bool overlaps = false;              ///< Whether it holds the first or the last of them.
};

Comparison compare(std::unique_ptr<FileRecords> records, const ReadSoFar& read);
/// Whether `later` has more than half of the records of `earlier`, going by how each begins.
bool keeps_most(FileRecords& later, FileRecords& earlier);

}  // namespace tideline::connectors
