// Flink, keeping views over a stream of events that it holds in memory, at parallelism 2 in one process.
#pragma once

#include <QProcess>
#include <QTemporaryDir>

#include <optional>

#include "core/rows/block.h"

namespace tideline::bench {

class Flink {
public:
    static bool is_installed();

    /// The events are the relation `event`, which the `views` read. It returns once they are loaded.
    Flink(const Schema& columns, const Blocks& events, const std::string& watermark,
          const std::string& views);
    Flink(const Flink&) = delete;
    Flink& operator=(const Flink&) = delete;
    ~Flink();

    /// The answer to a query that has one row, over the first events. Nothing if Flink has no plan for it.
    std::optional<std::vector<std::string>> last_row(const std::string& query, std::size_t events);
    /// Events a second, into a sink that discards.
    double rate(const std::string& query);

private:
    void send(std::string_view command, const std::string& query);
    QString await_reply();

    QTemporaryDir folder_;
    QProcess java_;
};

}  // namespace tideline::bench
