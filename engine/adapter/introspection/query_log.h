// The reads that are running, and the latest that have ended.
#pragma once

#include <chrono>
#include <list>

#include "core/time.h"
#include "core/value.h"
#include "tideline/overview.h"

namespace tideline::adapter {

class Coordinator;

class QueryLog {
public:
    struct Running {
        api::Query query;
        std::optional<ObjectId> dataflow;  ///< It has none until it has a time.
        std::string cluster;
        std::chrono::steady_clock::time_point start;
        std::optional<std::chrono::microseconds> duration{};  ///< Once it has ended.
    };

    /// Lists a read as running for as long as it lives.
    class Entry {
    public:
        /// With nothing, it lists nothing.
        Entry(QueryLog& log, std::optional<Running> read);
        Entry(const Entry&) = delete;
        Entry& operator=(const Entry&) = delete;
        ~Entry();

    private:
        QueryLog& log_;
        std::optional<std::list<Running>::iterator> place_;
    };

    std::vector<api::Query> describe(const Coordinator& coordinator) const;
    /// Those of `tideline.queries`.
    std::vector<Row> rows(const Coordinator& coordinator) const;

private:
    std::list<Running> running_;
    std::list<Running> ended_;
};

}  // namespace tideline::adapter
