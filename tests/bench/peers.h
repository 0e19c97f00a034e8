// Other databases, which recompute the same queries over the same rows: to time them, and to check answers.
#pragma once

#include <QTemporaryDir>

#include "bench/live_engine.h"

namespace tideline::bench {

struct Answer {
    double seconds = 0;
    TextRows rows;
};

/// As CREATE TABLE lists them.
std::string column_list(const Schema& columns);

/// A copy of some of an engine's relations, as they stand.
class Snapshot {
public:
    struct Table {
        std::string name;
        std::string columns;  ///< As CREATE TABLE lists them.
        std::string file;     ///< CSV, with no header.
    };

    Snapshot(LiveEngine& engine, const std::vector<std::string>& relations);

    std::string path_of(const std::string& name) const {
        return folder_.filePath(name.c_str()).toStdString();
    }

    std::vector<Table> tables;

private:
    QTemporaryDir folder_;
};

/// Each one's answer to each query, by its name.
using Peers = std::map<std::string, std::vector<Answer>>;

/// Asks those that are installed, on one thread and with warm caches. Only PostgreSQL is given the `tuning`.
Peers ask_peers(const Snapshot& snapshot, const std::vector<std::string>& queries, const std::string& views,
                const std::string& tuning = "");
/// Checks that each gave these rows for a query, and lists their times.
std::string compare_with(const Peers& peers, std::size_t query, const TextRows& rows);

/// Of a file that is built in.
std::vector<std::string> read_paragraphs(const char* resource);

/// In any order, and with numbers equal to nine digits, since DuckDB divides in floating point.
bool are_same_rows(TextRows a, TextRows b);

}  // namespace tideline::bench
